// Turns the G-buffer into radiance, with the shadows and the light image that earlier passes made.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lights.glsl"
#include "gloss.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

ARGUMENTS(uint); // SHADE_*.

vec3 mirrored_light(vec3 direction) {
    return mix(MURK_COLOUR, sky_colour(direction), outdoors());
}

// What a ray that meets nothing shows. From a cave, space that is not loaded is sky only overhead.
vec3 background(vec3 direction, bool is_open) {
    float open = is_open ? 1 : max(outdoors(), smoothstep(0.1, 0.3, direction.y));
    return mix(MURK_COLOUR, sky_colour(direction), open);
}

#include "radiance.glsl"
#include "layers.glsl"

vec3 reflected_light(Surface surface, vec3 direction, Shadow ray, uint hidden) {
    float width = highlight_width(surface.roughness);
    return ray.light * unpack_passed(hidden) *
           (surface.albedo + gloss(surface.normal, -direction, ray.direction, width));
}

vec3 sharp_radiance(uvec2 pixel, Surface surface, vec3 direction) {
    uint hidden = Words(frame.light.shadows).words[pixel_index(pixel)];
    Shadow lamp = aim_at_lamp(surface.origin, surface.normal);
    return reflected_light(surface, direction, lamp, hidden) +
           reflected_light(surface, direction, aim_at_sun(surface.normal), hidden >> 16);
}

// The light image at a pixel.
struct Enlarged {
    vec3 light, lean;
    vec3 normal; // The one that the light was found for.
    float shaft;
};

// Blends the four texels around a pixel, by how like its surface theirs are.
Enlarged enlarge(uvec2 pixel, Surface surface) {
    vec2 place = vec2(pixel) / (1 << frame.light.shift);
    float tolerance = 0.3 + 0.5 * texel_voxels(surface.depth);
    LightSum sum = NO_LIGHT;
    vec4 others = vec4(0);
    [[unroll]] for (uint i = 0; i < 4; i++) {
        uvec2 at = min(uvec2(place) + uvec2(i & 1, i >> 1) * min(frame.light.shift, 1),
                       uvec2(frame.light.width, frame.light.height) - 1);
        LightTexel tap = unpack_light(LightTexels(frame.light.filtered).texels[light_index(at)]);
        vec3 offset = ray_through(vec2(traced_pixel(at)) + 0.5) * tap.ahead - surface.position;
        vec2 shares = 1.05 - abs(place - vec2(at));
        // This falls slowly at last, so that the best of four poor matches still serves.
        float unlike = 1 + unlikeness(surface.geometric_normal, tap, offset, tolerance);
        float weight = shares.x * shares.y / (unlike * unlike * unlike);
        add_light(sum, tap.light, tap.lean, weight);
        float shaft =
            dusty_length(1) > 0 ? load_slow_light(frame.light.slow, light_index(at)).a : 0;
        others += vec4(tap.normal, shaft) * weight;
    }
    others /= max(sum.weight, 1e-30);
    return Enlarged(mean_light(sum), mean_lean(sum), others.xyz, others.w);
}

// The light's mean direction brings back the fine relief, and gives the highlight.
vec3 sampled_radiance(Enlarged sampled, Surface surface, vec3 direction) {
    float focus = min(length(sampled.lean), 1);
    vec3 to_light = sampled.lean / max(focus, 1e-3);
    float relief = dot(surface.normal - sampled.normal, sampled.lean) /
                   max(dot(sampled.normal, to_light), 0.3);
    float width = min(highlight_width(surface.roughness) + 0.5 * (1 - focus), 1);
    return sampled.light * max(1 + relief, 0) *
           (surface.albedo + focus * gloss(surface.normal, -direction, to_light, width));
}

// `ambient` is raised to the light that falls on the surface, where that is known.
vec3 surface_radiance(uvec2 pixel, Surface surface, vec3 direction, inout vec3 ambient) {
    float facing = 0.6 - 0.4 * dot(surface.normal, direction);
    vec3 radiance = surface.emission * facing + sharp_radiance(pixel, surface, direction);
    vec3 scattered = vec3(0);
    if (arguments == SHADE_FILTERED) {
        Enlarged sampled = enlarge(pixel, surface);
        radiance += sampled_radiance(sampled, surface, direction);
        scattered = shaft_radiance(sampled.shaft, direction);
        ambient = max(ambient, sampled.light);
    } else if (arguments == SHADE_REFERENCE) {
        uvec4 mean = LightTexels(frame.light.filtered).texels[pixel_index(pixel)];
        radiance += uintBitsToFloat(mean.rgb);
    } else {
        bool is_occluded = frame.light.occlusion != uvec2(0);
        uint index = pixel_index(pixel);
        float share = is_occluded ? uintBitsToFloat(Words(frame.light.occlusion).words[index]) : 1;
        radiance += surface.albedo * share * ambient_light(surface.normal, surface.depth);
    }
    return surface.cut_away ? radiance
                            : through_fog(radiance, direction, surface.depth) + scattered;
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_image(pixel)) {
        return;
    }
    uvec4 texel = load_texel(pixel_index(pixel));
    vec3 direction = normalize(ray_through(vec2(pixel) + 0.5));
    Surface surface = unpack_surface(texel, direction);
    vec3 ambient = ambient_light(vec3(0, 1, 0), 0);
    vec3 radiance = 0.005 * surface.albedo; // From inside a voxel.
    if (has_lit_surface(texel)) {
        radiance = surface_radiance(pixel, surface, direction, ambient);
    } else if (texel_outcome(texel) != OUTCOME_HIT) {
        radiance = background(direction, texel_outcome(texel) == OUTCOME_MISSED);
    }
    store_radiance(pixel, seen_through(pixel, texel, direction, radiance, ambient));
}
