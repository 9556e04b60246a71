// Turns the G-buffer into radiance. The headlamp and the sun are traced here, at every pixel, so
// their shadows are sharp and have no history. All other light comes from the light image.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lights.glsl"
#include "gloss.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

ARGUMENTS(uint); // SHADE_*.

// What a ray that meets nothing shows. Space that is not loaded is sky only from outdoors.
vec3 background(vec3 direction, bool is_open) {
    return mix(MURK_COLOUR, sky_colour(direction), is_open ? 1 : outdoors());
}

vec3 mirrored_light(vec3 direction) {
    return background(direction, false);
}

#include "radiance.glsl"
#include "layers.glsl"

// The shadow rays take turns in one loop, since the walk is most of this shader, and a second copy
// of it would double the time to compile.
vec3 traced_radiance(Surface surface, vec3 direction) {
    vec3 radiance = vec3(0);
    uint rays = frame.daylight > 0 ? 2 : 1;
    [[dont_unroll]] for (uint i = frame.lamp_brightness > 0 ? 0 : 1; i < rays; i++) {
        Shadow shadow = i == 0 ? aim_at_lamp(surface.origin, surface.normal) : aim_at_sun(surface.normal);
        vec3 shown = shadow.light * (surface.albedo + gloss(surface.normal, -direction, shadow.direction,
                                                            highlight_width(surface.roughness)));
        if (is_worth_tracing(shadow)) {
            radiance += shown * shadow_of(trace(surface.origin, shadow.direction, shadow.reach));
        }
    }
    return radiance;
}

// Blends the four texels around a pixel, by how like its surface theirs are. `normal` receives the
// one that the light was found for.
LightSum enlarged_light(uvec2 pixel, Surface surface, out vec3 normal) {
    uint taps = frame.light.shift > 0 ? 4 : 1;
    vec2 place = vec2(pixel) / (1 << frame.light.shift);
    float tolerance = 0.3 + 0.5 * texel_voxels(surface.depth);
    LightSum sum = NO_LIGHT;
    normal = vec3(0);
    for (uint i = 0; i < taps; i++) {
        uvec2 at = min(uvec2(place) + uvec2(i & 1, i >> 1),
                       uvec2(frame.light.width, frame.light.height) - 1);
        LightTexel tap = unpack_light(LightTexels(frame.light.filtered).texels[light_index(at)]);
        vec3 offset = ray_through(vec2(traced_pixel(at)) + 0.5) * tap.ahead - surface.position;
        vec2 shares = 1.05 - abs(place - vec2(at));
        // This falls slowly at last, so that the best of four poor matches still serves.
        float unlike = 1 + unlikeness(surface.geometric_normal, tap, offset, tolerance);
        float weight = shares.x * shares.y / (unlike * unlike * unlike);
        add_light(sum, tap.light, tap.lean, weight);
        normal += tap.normal * weight;
    }
    normal /= max(sum.weight, 1e-30);
    return sum;
}

// The light's mean direction brings back the fine relief, and gives the highlight.
vec3 sampled_radiance(uvec2 pixel, Surface surface, vec3 direction) {
    vec3 lit_normal;
    LightSum sum = enlarged_light(pixel, surface, lit_normal);
    vec3 lean = mean_lean(sum);
    float focus = min(length(lean), 1);
    vec3 to_light = lean / max(focus, 1e-3);
    float relief = dot(surface.normal - lit_normal, lean) / max(dot(lit_normal, to_light), 0.3);
    float width = min(highlight_width(surface.roughness) + 0.5 * (1 - focus), 1);
    return mean_light(sum) * max(1 + relief, 0) *
           (surface.albedo + focus * gloss(surface.normal, -direction, to_light, width));
}

vec3 surface_radiance(uvec2 pixel, Surface surface, vec3 direction) {
    float facing = 0.6 - 0.4 * dot(surface.normal, direction);
    vec3 radiance = surface.emission * facing;
    if (arguments == SHADE_FILTERED) {
        radiance += sampled_radiance(pixel, surface, direction);
    } else if (arguments == SHADE_REFERENCE) {
        radiance += uintBitsToFloat(LightTexels(frame.light.filtered).texels[pixel_index(pixel)].rgb);
    } else {
        radiance += surface.albedo * ambient_light(surface.normal, surface.depth);
    }
    return through_fog(radiance + traced_radiance(surface, direction), direction, surface.depth);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_image(pixel)) {
        return;
    }
    uvec4 texel = load_texel(pixel_index(pixel));
    vec3 direction = normalize(ray_through(vec2(pixel) + 0.5));
    Surface surface = unpack_surface(texel, direction);
    vec3 radiance = 0.005 * surface.albedo; // From inside a voxel.
    if (has_lit_surface(texel)) {
        radiance = surface_radiance(pixel, surface, direction);
    } else if (texel_outcome(texel) != OUTCOME_HIT) {
        radiance = background(direction, texel_outcome(texel) == OUTCOME_MISSED);
    }
    vec3 ambient = ambient_light(vec3(0, 1, 0), 0);
    store_radiance(pixel, seen_through(pixel, texel, direction, radiance, ambient));
}
