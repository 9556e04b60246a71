// Measures how much of the sky the eye can see. That scales the sky's light and the haze, so that a
// cave stays dark and a shadow in the open does not.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "mirror.glsl"
#include "march.glsl"

const uint PIECES = 32;
const float GOLDEN_ANGLE = 2.39996323;
const float REACH_METRES = 60;

// A workgroup takes one ray, in pieces: so few whole rays would leave the GPU waiting on them.
layout(local_size_x = PIECES) in;

shared uint blocked;

void main() {
    uint piece = gl_LocalInvocationIndex;
    if (piece == 0) {
        blocked = 0;
    }
    barrier();
    // A sunflower on the unit disc, lifted to the hemisphere, is spread as the cosine.
    float radius = sqrt((float(gl_WorkGroupID.x) + 0.5) / SKY_RAYS);
    float angle = float(gl_WorkGroupID.x) * GOLDEN_ANGLE;
    vec3 direction = vec3(radius * cos(angle), sqrt(1 - radius * radius), radius * sin(angle));
    Ray ray = ray_from_eye(direction);
    float span = REACH_METRES / PIECES / frame.voxel_metres;
    catch_up(ray, float(piece) * span);
    // Few rays run here, so the walk that is tuned for level 0 would not repay its compiling.
    Hit hit;
    if (march(ray, false, float(piece + 1) * span, hit) && hit.outcome == OUTCOME_HIT) {
        atomicOr(blocked, 1);
    }
    barrier();
    if (piece == 0 && blocked == 0) {
        atomicAdd(Openness(frame.openness).escaped, 1);
    }
}
