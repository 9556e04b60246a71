// The sun's shadows from its cascades of depth maps, in the form that shadow.comp gives them.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster.glsl"
#include "sampling.glsl"
#include "light_image.glsl"
#include "daylight.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

ARGUMENTS(sun_arguments);

layout(constant_id = 3) const bool ADDS = false; // To the world's shadows, which are there already.

// Its columns are the map's x, y and depth. As in cascades.c.
mat3 axes_of(vec3 sun) {
    float level = length(sun.xz);
    vec3 across = level > 1e-3 ? vec3(sun.z, 0, -sun.x) / level : vec3(1, 0, 0);
    return mat3(across, cross(across, sun), sun);
}

// Nine comparisons, weighted as a box two texels wide. Each is with the surface's own plane there.
float filter_map(uint map, vec2 place, float depth, vec2 slope) {
    float passed = 0;
    for (int i = 0; i < 9; i++) {
        vec2 tap = floor(place) + vec2(i % 3, i / 3) - 0.5;
        vec2 weights = clamp(1.5 - abs(tap - place), 0, 1) / 2;
        uint index = (map * arguments.size + uint(tap.y)) * arguments.size + uint(tap.x);
        float own = depth + max(dot(slope, tap - place), 0);
        passed += Depths(arguments.maps).depths[index] <= own ? weights.x * weights.y : 0;
    }
    return passed;
}

float sunlit_share(Surface surface, vec2 pixel) {
    float radius = NEAREST_CASCADE;
    // The change from one cascade to the next is spread over its outer tenth.
    float usable = 1 - 8.0 / arguments.size - 0.1 * pixel_noise(pixel);
    [[unroll]] for (uint nth = 0; nth < 4; nth++, radius *= CASCADE_GROWTH) {
        cascade_place cascade = arguments.cascades[nth];
        mat3 axes = axes_of(vec3(cascade.sun_x, cascade.sun_y, cascade.sun_z));
        float texel = 2 * radius / arguments.size;
        vec3 offset = surface.position * axes - vec3(cascade.x, cascade.y, cascade.z);
        vec3 reach = abs(offset) * vec3(1, 1, nth < NEAR_CASCADES);
        if (nth < arguments.count && greatest(reach) < usable * radius) {
            vec3 normal = surface.geometric_normal * axes;
            offset += normal * texel * 0.75;
            vec2 slope = -normal.xy / max(normal.z, 0.25) * texel;
            return filter_map(cascade.map, offset.xy / texel + arguments.size / 2.0,
                              0.5 + offset.z / (2 * SUN_REACH), slope / (2 * SUN_REACH));
        }
    }
    return ADDS ? 1 : outdoors();
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_image(pixel)) {
        return;
    }
    uvec4 texel = load_texel(pixel_index(pixel));
    if (texel_outcome(texel) != OUTCOME_HIT) {
        return;
    }
    Surface surface = unpack_surface(texel, normalize(ray_through(vec2(pixel) + 0.5)));
    float share = dot(surface.normal, frame.sun) > 0 ? sunlit_share(surface, vec2(pixel)) : 0;
    uint hidden = ADDS ? Words(frame.light.shadows).words[pixel_index(pixel)] : 0;
    Words(frame.light.shadows).words[pixel_index(pixel)] =
        hidden & 0xFFFF | pack_hidden(unpack_passed(hidden >> 16) * share) << 16;
}
