// The material table.
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL
#include "colour.glsl"

layout(buffer_reference, std430, buffer_reference_align = 4) restrict readonly buffer Materials {
    material_constants materials[];
};

// sRGB and alpha.
vec4 material_colour(uint material) {
    return unpackUnorm4x8(Materials(frame.materials).materials[material].colour);
}

vec3 material_albedo(uint material) {
    return from_srgb(material_colour(material).rgb);
}

// As a multiple of the albedo.
float material_emission(uint material) {
    return Materials(frame.materials).materials[material].emission;
}

float material_roughness(uint material) {
    return unpackUnorm2x16(Materials(frame.materials).materials[material].finish).x;
}

// It costs nothing while the mirror holds no such voxel.
bool is_translucent(uint material) {
    return TRANSLUCENT &&
           (Materials(frame.materials).materials[material].finish & FINISH_TRANSLUCENT) != 0;
}

bool is_liquid(uint material) {
    return LIQUIDS && (Materials(frame.materials).materials[material].finish & FINISH_LIQUID) != 0;
}

// Whether it is no part of the ground, which goes on behind it.
bool is_medium(uint material) {
    return is_translucent(material) || is_liquid(material);
}

uint material_tile(uint material, uint face) {
    return Materials(frame.materials).materials[material].tiles[face / 2] >> face % 2 * 16 & 0xFFFF;
}

// The light that passes through a layer. Its first voxel tints it half as strongly as the colour
// and the alpha say, so that a pane shows, and each two metres add that strength once more.
vec3 layer_transmittance(uint material, float voxels) {
    vec4 colour = material_colour(material);
    vec3 tint = max(mix(vec3(1), colour.rgb * colour.rgb, colour.a), 1e-4);
    return pow(tint, vec3(0.5 * (min(voxels, 1) + voxels * frame.voxel_metres)));
}

#endif
