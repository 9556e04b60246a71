// Direct light for the texels that are due. Each chooses one source, resamples among its own and
// its neighbours' choices, and casts one shadow ray.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lights.glsl"
#include "due.glsl"

layout(local_size_x = DUE_LANES) in;

const uint CANDIDATES = 8;
const float SOFTENING = 0.15;

shared Source sources[DUE_LANES];
shared vec3 origins[DUE_LANES];
shared uint normals[DUE_LANES]; // 0 in a lane that has no texel.

// Each neighbour's choice stands for all sources, so their mean does. Those on other surfaces are
// left out, since they chose for other needs.
Source resample(vec3 origin, vec3 normal) {
    Reservoir reservoir = empty_reservoir();
    uint spacing = uint(random_share() * DUE_LANES) | 1;
    float reach = 1 + GROUP_HEIGHT * texel_voxels(length(origin));
    float count = 0;
    [[dont_unroll]] for (uint i = 0; i < CANDIDATES; i++) {
        uint other = (gl_LocalInvocationIndex + i * spacing) % DUE_LANES;
        if (i == 0 || (normals[other] != 0 && distance(origins[other], origin) < reach &&
                       dot(unpackSnorm4x8(normals[other]).xyz, normal) > 0.3)) {
            offer(reservoir, sources[other], source_promise(sources[other], origin, normal, 0));
            count++;
        }
    }
    return winner(reservoir, 1 / count);
}

void main() {
    uint lane = gl_LocalInvocationIndex;
    uvec2 texel;
    Surface surface;
    bool is_due = find_due_texel(texel) && find_texel_surface(texel, surface);
    vec3 origin = surface.origin, normal = surface.geometric_normal;
    seed_random(light_index(texel), frame.number);
    normals[lane] = is_due ? packSnorm4x8(vec4(normal, 1)) : 0;
    if (is_due) {
        origins[lane] = origin;
        sources[lane] = choose_source(origin, normal, even_share(texel, frame.number));
    }
    barrier();
    if (!is_due) {
        return;
    }
    Shadow shadow = aim_at_source(resample(origin, normal), origin, normal, SOFTENING);
    uint way = pack_normal(is_worth_tracing(shadow) ? shadow.direction : normal, 8);
    if (is_worth_tracing(shadow)) {
        shadow.light *= trace_shadow(origin, shadow.direction, shadow.reach);
    }
    uvec2 halves = pack_halves(sound(vec4(shadow.light, 0)));
    Samples(frame.light.samples).samples[light_index(texel)].red_green = halves.x;
    Samples(frame.light.samples).samples[light_index(texel)].blue_way = halves.y | way << 16;
}
