// Primary visibility: walks each ray through the runs of its tile's beam, and notes its hit.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "march.glsl"
#include "hits.glsl"
#include "radiance.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

layout(constant_id = 3) const bool CUTS_AWAY = false;

// A second run, for the rays that gave up at a liquid's surface. The code that shapes one takes so
// many registers that it would slow the rays that meet none.
layout(constant_id = 4) const bool RETRIES = false;
const uint OUTCOME_GAVE_UP = 3;

// Dark blue, through red at 16 steps and yellow at 64, to white at 256.
vec3 heat(uint steps) {
    float level = log2(float(steps + 1)) / 8;
    vec3 warm = clamp(vec3(2, 4, 4) * level - vec3(0, 2, 3), 0, 1);
    return warm + vec3(0, 0, max(0.4 - abs(1.6 * level - 0.3), 0));
}

// Walks through level 0, from the beam's nth run on. The last has no end, so the ray always stops.
Hit follow_beam(inout Ray ray, uint tile, inout uint nth) {
    bool use_beam = !INSPECTING || (frame.skips & SKIP_BEAMS) != 0;
    Hit hit;
    for (; nth < BEAM_RUNS; nth++) {
        float end = NEVER;
        if (use_beam) {
            vec4 axis = Beams(frame.beams).beams[tile].axis;
            vec2 run = Beams(frame.beams).beams[tile].runs[nth];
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

Hit walk(inout Ray ray, uint tile) {
    Hit hit;
    uint nth = 0;
    bool is_near = true;
    do {
        if (is_near) {
            hit = follow_beam(ray, tile, nth);
            is_near = hit.outcome != OUTCOME_UNLOADED;
        }
        if (!is_near) {
            march(ray, false, NEVER, hit);
        }
    } while (RETRIES && hit.is_paused && !meet_swell(ray, hit));
    return hit;
}

// The surface pass finds the material under a patch, which may be another cell's.
uvec2 find_hit(inout Ray ray, uint tile, float span, out float end) {
    Hit hit;
    bool is_cut = false;
    end = NEVER;
    if (CUTS_AWAY && !find_air(ray, hit.outcome, is_cut)) {
        return pack_miss(hit.outcome) | uvec2(0, is_cut ? HIT_CUT_AWAY : 0);
    }
    hit = walk(ray, tile);
    if (hit.outcome != OUTCOME_HIT || hit.is_paused) {
        return pack_miss(hit.is_paused ? OUTCOME_GAVE_UP : hit.outcome);
    }
    end = hit.time;
    uint material = is_on_liquid(hit)       ? hit.liquid
                    : has_lattice(hit.slot) ? 0
                                            : load_material(hit.slot, hit.place);
    return pack_hit(hit.time * span, walker_voxel(ray), hit.size, hit.face, material) |
           uvec2(0, is_cut ? HIT_CUT_AWAY : 0);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_image(pixel) || (RETRIES && hit_outcome(load_hit(pixel)) != OUTCOME_GAVE_UP)) {
        return;
    }
    vec3 direction = ray_through(vec2(pixel) + 0.5);
    Ray ray = ray_from_eye(direction);
    ray.pixel = pixel_index(pixel);
    ray.pauses = true;
    uint tile = pixel.y / TILE_SIZE * frame.tiles_across + pixel.x / TILE_SIZE;
    float end;
    store_hit(pixel, find_hit(ray, tile, length(direction), end));
    if (TRANSLUCENT) {
        close_layer(ray, end);
        if (ray.layer_count < MAX_LAYERS) {
            store_layer(ray.pixel, ray.layer_count, Layer(0, FACE_NONE, 0, 0));
        }
    }
    if (INSPECTING && frame.show_steps != 0) {
        store_radiance(pixel, heat(ray.steps));
    }
}
