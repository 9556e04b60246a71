// The reference: one path a pixel and a frame, with no probes, sharing or filter. It keeps the
// mean of all that the shading pass does not trace itself, as radiance.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lights.glsl"
#include "gloss.glsl"
#include "path.glsl"

layout(local_size_x = LIGHT_TILE, local_size_y = LIGHT_TILE) in;

// Paths end by Russian roulette. Only walls that reflect nearly everything let one get this far.
const uint BOUNCES = 32;
const uint CANDIDATES = 6;

// The best of several, whose random shares are spread evenly.
Source resample(vec3 origin, vec3 normal) {
    Reservoir reservoir = empty_reservoir();
    [[dont_unroll]] for (uint i = 0; i < CANDIDATES; i++) {
        float share = min((i + random_share()) / CANDIDATES, BELOW_ONE);
        Source source = choose_source(origin, normal, share);
        offer(reservoir, source, source_promise(source, origin, normal, 0));
    }
    return winner(reservoir, 1.0 / CANDIDATES);
}

vec3 sample_radiance(Surface surface, vec3 direction) {
    vec3 normal = surface.geometric_normal;
    Source source = resample(surface.origin, surface.normal);
    Shadow shadow = aim_at_source(source, surface.origin, surface.normal, 0);
    if (is_worth_tracing(shadow)) {
        shadow.light *= shadow_of(trace(surface.origin, shadow.direction, shadow.reach));
    }
    Errand everything = Errand(true, true, 0, BOUNCES);
    Gathered bounced = gather_along(surface.origin, scattered(normal), NEVER, everything, 0);
    float width = highlight_width(surface.roughness);
    return surface.albedo * (shadow.light + bounced.light) +
           shadow.light * gloss(surface.normal, -direction, shadow.direction, width);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_image(pixel)) {
        return;
    }
    seed_random(pixel_index(pixel), frame.light.age);
    uvec4 seen = load_texel(pixel_index(pixel));
    // The mean, and the number of its samples.
    vec4 mean = frame.light.has_history != 0
                    ? uintBitsToFloat(LightTexels(frame.light.filtered).texels[pixel_index(pixel)])
                    : vec4(0);
    if (has_lit_surface(seen)) {
        vec3 direction = normalize(ray_through(vec2(pixel) + 0.5));
        vec3 radiance = sample_radiance(unpack_surface(seen, direction), direction);
        mean += vec4((sound(vec4(radiance, 0)).rgb - mean.rgb) / (mean.a + 1), 1);
    }
    LightTexels(frame.light.filtered).texels[pixel_index(pixel)] = floatBitsToUint(mean);
}
