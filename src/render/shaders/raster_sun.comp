// The sun's shadows from its cascades of depth maps, in the form that shadow.comp gives them.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster.glsl"
#include "sampling.glsl"
#include "light_image.glsl"
#include "daylight.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

ARGUMENTS(sun_arguments);

layout(constant_id = 3) const bool OVER_RAYS = false; // It adds to the shadows that were traced.

vec3 in_sun_axes(vec3 position) {
    return vec3(dot(position, arguments.across), -dot(position, arguments.up), dot(position, frame.sun));
}

// Nine comparisons, weighted as a box two texels wide. Each is with the surface's own plane there.
float filter_map(uint cascade, vec2 place, float depth, vec2 slope) {
    float passed = 0;
    for (int i = 0; i < 9; i++) {
        vec2 tap = floor(place) + vec2(i % 3, i / 3) - 0.5;
        vec2 weights = clamp(1.5 - abs(tap - place), 0, 1) / 2;
        uint index = (cascade * arguments.size + uint(tap.y)) * arguments.size + uint(tap.x);
        float own = depth + max(dot(slope, tap - place), 0);
        passed += Depths(arguments.maps).depths[index] <= own ? weights.x * weights.y : 0;
    }
    return passed;
}

float sunlit_share(Surface surface, vec2 pixel) {
    vec3 point = in_sun_axes(surface.position), normal = in_sun_axes(surface.geometric_normal);
    // The change from one cascade to the next is spread over its outer tenth.
    float usable = 1 - 8.0 / arguments.size - 0.1 * pixel_noise(pixel);
    [[unroll]] for (uint nth = 0; nth < 4; nth++) {
        cascade_place cascade = arguments.cascades[nth];
        float texel = 2 * cascade.radius / arguments.size;
        vec3 offset = point - cascade.centre;
        if (nth < arguments.count && greatest(abs(offset)) < usable * cascade.radius) {
            offset += normal * texel * 0.75;
            vec2 slope = -normal.xy / max(normal.z, 0.25) * texel;
            return filter_map(nth, offset.xy / texel + arguments.size / 2.0,
                              0.5 + offset.z / (2 * SUN_REACH), slope / (2 * SUN_REACH));
        }
    }
    return OVER_RAYS ? 1 : outdoors();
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
    uint hidden = OVER_RAYS ? Words(frame.light.shadows).words[pixel_index(pixel)] : 0;
    Words(frame.light.shadows).words[pixel_index(pixel)] =
        hidden & 0xFFFF | pack_hidden(unpack_passed(hidden >> 16) * share) << 16;
}
