// Finishes the light image. A texel that was due adds its source's light to its history, and reads
// the probes anew. The sum of the two goes on to the filter.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lights.glsl"
#include "history.glsl"
#include "probes.glsl"
#include "indirect.glsl"
#include "due.glsl"

layout(local_size_x = LIGHT_TILE, local_size_y = LIGHT_TILE) in;

const float SHAFT_FRAMES = 11; // Few, since the dust moves with the eye and the surface does not.

// The history's luminance and its deviation, or -1 if there is none; and the new sample's.
shared vec3 luminances[LIGHT_TILE * LIGHT_TILE];

// The mean of the texels around that are about as far. Its tent weighs all ninths of the dust
// alike.
float blurred_shaft(uvec2 texel, float depth) {
    vec2 sum = vec2(0, 1e-6);
    for (int i = 0; i < 25; i++) {
        ivec2 step = ivec2(i % 5, i / 5) - 2;
        uint index = light_index(is_in_light_image(texel + step) ? texel + step : texel);
        vec2 lengths = unpackHalf2x16(Samples(frame.light.samples).samples[index].dust);
        bool is_alike = abs(lengths.y - min(depth, MAX_LIGHT)) < 0.2 * depth;
        sum += is_alike ? vec2(lengths.x, 1) * (3 - abs(step.x)) * (3 - abs(step.y)) : vec2(0);
    }
    return sum.x / sum.y;
}

float follow_shaft(uvec2 texel, float depth, float past_shaft, float age) {
    age = min(age, frame.light.is_stirred != 0 ? 1 : min(frame.light.steady_limit, SHAFT_FRAMES));
    return dusty_length(1) > 0 ? mix(past_shaft, blurred_shaft(texel, depth), 1 / (age + 1)) : 0;
}

// Compares the new samples with the history over the nearest 5 × 5 texels of the tile. If nothing
// has changed, both are as noisy, so the calmer one says how much noise explains.
float trusted_age(vec3 position) {
    uvec2 low = clamp(gl_LocalInvocationID.xy, 2, LIGHT_TILE - 3) - 2;
    vec2 means = vec2(0), squares = vec2(0);
    float count = 1e-6;
    [[dont_unroll]] for (uint i = 0; i < 25; i++) {
        vec3 texel = luminances[(low.y + i / 5) * LIGHT_TILE + low.x + i % 5];
        if (texel.x >= 0) {
            means += texel.xz;
            squares += texel.yz * texel.yz;
            count++;
        }
    }
    means /= count;
    vec2 variances = max(squares / count - vec2(0, means.y * means.y), 0);
    float noise = sqrt(min(variances.x, variances.y) / count);
    bool is_near = is_near_stir(position);
    return min(frames_to_trust(means.x, means.y, (is_near ? 2 : 3) * noise),
               is_near ? FRAMES_NEAR_STIR : NEVER);
}

vec3 bounced_light(uvec2 texel, Surface surface, uint anchor) {
    if (anchor >= NO_ANCHOR) {
        return anchor == NO_ANCHOR ? vec3(0)
                                   : ambient_light(surface.geometric_normal, surface.depth);
    }
    vec3 within;
    Cell cell = cell_around(surface.position, level_dither(texel), within);
    return blend_probes(cell, within, anchor, surface.origin, surface.geometric_normal);
}

uvec4 pack_sum(LightTexel direct, vec3 bounced) {
    LightSum sum = NO_LIGHT;
    add_light(sum, direct.light, direct.lean, 1);
    add_light(sum, bounced, vec3(0), 1);
    // The probes' share lets the filter smooth the dither between their levels.
    float deviation = direct.deviation * inversesqrt(direct.age) + 0.3 * luminance(bounced);
    return pack_light(
        LightTexel(sum.light, deviation, mean_lean(sum), 1, direct.normal, direct.ahead));
}

void main() {
    uvec2 texel = min(gl_GlobalInvocationID.xy, uvec2(frame.light.width, frame.light.height) - 1);
    uint index = light_index(texel);
    bool is_inside = texel == gl_GlobalInvocationID.xy;
    Surface surface;
    bool is_lit = find_texel_surface(texel, surface) && is_inside;
    LightTexel direct = unpack_light(LightTexels(frame.light.history).texels[index]);
    vec4 slow = load_slow_light(frame.light.slow, index);
    Sample fresh = Samples(frame.light.samples).samples[index];
    vec3 light = vec3(unpackHalf2x16(fresh.red_green), unpackHalf2x16(fresh.blue_way).x);

    // All texels are due while the light is stirred.
    if (frame.light.is_stirred != 0) {
        luminances[gl_LocalInvocationIndex] =
            is_lit && direct.age > 0
                ? vec3(luminance(direct.light), direct.deviation, luminance(light))
                : vec3(-1);
        barrier();
        direct.age = is_lit ? min(direct.age, trusted_age(surface.position)) : 0;
    }
    if (is_lit) {
        slow.a = follow_shaft(texel, surface.depth, slow.a, direct.age);
        if (is_texel_due(texel)) {
            slow.rgb = sound(vec4(bounced_light(texel, surface, fresh.anchor), 0)).rgb;
            direct = accumulate(direct, light, unpack_normal(fresh.blue_way >> 16, 8));
            LightTexels(frame.light.history).texels[index] = pack_light(direct);
        }
        store_slow_light(index, slow);
    }
    if (is_inside) {
        LightTexels(frame.light.unfiltered).texels[index] =
            is_lit ? pack_sum(direct, slow.rgb) : uvec4(0);
    }
}
