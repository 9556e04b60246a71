// One pass of the à-trous filter, after Schied and others' "Spatiotemporal Variance-Guided
// Filtering": 3 × 3 taps a stride apart, which count less the more their surface differs, and the
// more their light differs beyond what noise explains.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "colour.glsl"
#include "sampling.glsl"
#include "light_image.glsl"

layout(local_size_x = 2 * LIGHT_TILE, local_size_y = LIGHT_TILE) in;

ARGUMENTS(filter_arguments);

const float DEVIATIONS = 2;

vec3 position_of(uvec2 texel, float ahead) {
    return ray_through(vec2(traced_pixel(texel)) + 0.5) * ahead;
}

LightTexel filtered(uvec2 texel, LightTexel centre) {
    vec3 position = position_of(texel, centre.ahead);
    float tolerance = 0.3 + 0.5 * texel_voxels(centre.ahead) * arguments.stride;
    LightSum sum = NO_LIGHT;
    add_light(sum, centre.light, centre.lean, 1);
    float own_variance = centre.deviation * centre.deviation;
    float variance = own_variance;
    [[unroll]] for (uint i = 0; i < 8; i++) {
        uint around = i < 4 ? i : i + 1;
        uvec2 at = texel + (uvec2(around % 3, around / 3) - 1) * arguments.stride;
        bool is_inside = is_in_light_image(at);
        LightTexel tap =
            unpack_light(LightTexels(arguments.source).texels[light_index(is_inside ? at : texel)]);
        // Both deviations count, so that a bright sample gives as much as it takes.
        float noise = own_variance + tap.deviation * tap.deviation + 1e-20;
        float contrast = abs(luminance(tap.light - centre.light)) * inversesqrt(noise) / DEVIATIONS;
        float unlike =
            unlikeness(centre.normal, tap, position_of(at, tap.ahead) - position, tolerance);
        float weight = is_inside ? (around % 2 == 1 ? 0.6 : 0.36) * exp(-unlike - contrast) : 0;
        add_light(sum, tap.light, tap.lean, weight);
        variance += weight * weight * tap.deviation * tap.deviation;
    }
    centre.light = mean_light(sum);
    centre.lean = mean_lean(sum);
    centre.deviation = sqrt(variance) / sum.weight;
    return centre;
}

void main() {
    uvec2 texel = gl_GlobalInvocationID.xy;
    if (!is_in_light_image(texel)) {
        return;
    }
    uvec4 words = LightTexels(arguments.source).texels[light_index(texel)];
    if (words.w != 0) {
        words.xyz = pack_light(filtered(texel, unpack_light(words))).xyz;
    }
    LightTexels(arguments.target).texels[light_index(texel)] = words;
}
