// Primary visibility: walks each ray through the runs of its tile's beam, and fills the G-buffer.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "mirror.glsl"
#include "march.glsl"
#include "texel.glsl"
#include "radiance.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

// Dark blue, through red at 16 steps and yellow at 64, to white at 256.
vec3 heat(uint steps) {
    float level = log2(float(steps + 1)) / 8;
    vec3 warm = clamp(vec3(2, 4, 4) * level - vec3(0, 2, 3), 0, 1);
    return warm + vec3(0, 0, max(0.4 - abs(1.6 * level - 0.3), 0));
}

// Walks through level 0. The last run has no end, so the ray always stops.
Hit follow_beam(inout Ray ray, uint tile) {
    bool use_beam = !INSPECTING || (frame.skips & SKIP_BEAMS) != 0;
    Hit hit;
    for (uint i = 0; i < BEAM_RUNS; i++) {
        float end = NEVER;
        if (use_beam) {
            vec4 axis = Beams(frame.beams).beams[tile].axis;
            vec2 run = Beams(frame.beams).beams[tile].runs[i];
            float pace = dot(ray.pace, axis.xyz);
            precise vec3 first_of_run = (ray.first + (run.x + 1 - ray.ahead)) * axis.xyz;
            ray.voxel = max(ray.voxel, first_of_run);
            catch_up(ray, run.x * pace);
            end = run.y * pace;
        }
        if (march(ray, true, end, hit)) {
            break;
        }
    }
    return hit;
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_image(pixel)) {
        return;
    }
    vec3 direction = ray_through(vec2(pixel) + 0.5);
    float span = length(direction);
    Ray ray = ray_from_eye(direction);
    Hit hit = follow_beam(ray, pixel.y / TILE_SIZE * frame.tiles_across + pixel.x / TILE_SIZE);
    if (hit.outcome == OUTCOME_UNLOADED) {
        march(ray, false, NEVER, hit);
    }
    Texels(frame.texels).texels[pixel_index(pixel)] =
        hit.outcome == OUTCOME_HIT ? pack_hit(hit, walker_voxel(ray), hit.time * span)
                                   : pack_miss(hit.outcome);
    if (INSPECTING && frame.show_steps != 0) {
        store_radiance(pixel, heat(ray.steps));
    }
}
