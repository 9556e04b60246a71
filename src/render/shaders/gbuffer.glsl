// The G-buffer: all that lighting knows of a pixel, whatever drew it. A texel's words are
//
//   x  the distance along the ray, as a float; infinite unless something was hit
//   y  the shading normal (24 bits), the roughness (6) and the ray's outcome (2)
//   z  the square root of the albedo (24), the lift (5), and whether the view is cut away (1)
//   w  the geometric normal (16) and the material (16)
#ifndef GBUFFER_GLSL
#define GBUFFER_GLSL
#include "material.glsl"
#include "octahedral.glsl"

// Secondary rays start LEAST_LIFT * 2^lift voxels from a surface, along its geometric normal.
const float LEAST_LIFT = 0.9 / 512;

struct Surface {
    vec3 position; // From the eye, in voxels.
    float depth;
    vec3 normal;           // For shading: smoothed, and with the detail's bumps.
    vec3 geometric_normal; // Secondary rays leave on this side.
    vec3 origin;           // Where they start, from the eye.
    vec3 albedo;
    float roughness;
    vec3 emission;
    uint material;
    uint lift;
    bool cut_away; // It is seen through solid.
};

uvec4 load_texel(uint index) {
    return Texels(frame.texels).texels[index];
}

float texel_depth(uvec4 texel) {
    return uintBitsToFloat(texel.x);
}

uint texel_outcome(uvec4 texel) {
    return texel.y >> 30;
}

vec3 texel_normal(uvec4 texel) {
    return unpack_normal(texel.y, 12);
}

vec3 texel_geometric_normal(uvec4 texel) {
    return unpack_normal(texel.w, 8);
}

// For a miss, whether the ray met only solid.
bool texel_is_cut_away(uvec4 texel) {
    return bitfieldExtract(texel.z, 29, 1) != 0;
}

uvec4 pack_background(uint outcome, bool cut_away) {
    return uvec4(INFINITY_BITS, outcome << 30, uint(cut_away) << 29, 0);
}

// The position, the origin and the emission follow from the rest.
uvec4 pack_surface(Surface surface) {
    return uvec4(floatBitsToUint(surface.depth),
                 pack_normal(surface.normal, 12) | uint(surface.roughness * 63 + 0.5) << 24 |
                     OUTCOME_HIT << 30,
                 packUnorm4x8(vec4(sqrt(surface.albedo), 0)) | surface.lift << 24 |
                     uint(surface.cut_away) << 29,
                 pack_normal(surface.geometric_normal, 8) | surface.material << 16);
}

// `direction` is the pixel's ray, normalised.
Surface unpack_surface(uvec4 texel, vec3 direction) {
    Surface surface;
    surface.depth = texel_depth(texel);
    surface.position = direction * surface.depth;
    surface.normal = texel_normal(texel);
    surface.geometric_normal = texel_geometric_normal(texel);
    vec3 root = unpackUnorm4x8(texel.z).rgb;
    surface.albedo = root * root;
    surface.roughness = float(bitfieldExtract(texel.y, 24, 6)) / 63;
    surface.material = texel.w >> 16;
    surface.emission = surface.albedo * material_emission(surface.material);
    surface.lift = bitfieldExtract(texel.z, 24, 5);
    surface.cut_away = texel_is_cut_away(texel);
    // The step back along the ray, which is known to be free, keeps it out of an inside corner.
    float rounding = surface.depth * 2e-6;
    surface.origin = surface.position - direction * (LEAST_LIFT + rounding) +
                     surface.geometric_normal * (LEAST_LIFT * float(1 << surface.lift) + rounding);
    return surface;
}

#endif
