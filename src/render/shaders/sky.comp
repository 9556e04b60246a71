// Measures how much of the sky the eye can see. That scales the sky's light and the haze, so that a
// cave stays dark and a shadow in the open does not.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "mirror.glsl"
#include "march.glsl"

const uint RAYS = 128;
const float GOLDEN_ANGLE = 2.39996323;
const float REACH_METRES = 60;

layout(local_size_x = RAYS) in;

shared uint escaped;

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0) {
        escaped = 0;
    }
    barrier();
    // A sunflower on the unit disc, lifted to the hemisphere, is spread as the cosine.
    float radius = sqrt((float(lane) + 0.5) / RAYS);
    float angle = float(lane) * GOLDEN_ANGLE;
    vec3 direction = vec3(radius * cos(angle), sqrt(1 - radius * radius), radius * sin(angle));
    if (!is_blocked(ray_from_eye(direction), REACH_METRES / frame.voxel_metres)) {
        atomicAdd(escaped, 1);
    }
    barrier();
    if (lane == 0) {
        Openness(frame.openness).share = float(escaped) / RAYS;
    }
}
