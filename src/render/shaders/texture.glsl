// What is laid over a surface: detail noise, and the atlas's tiles.
#ifndef TEXTURE_GLSL
#define TEXTURE_GLSL
#include "gbuffer.glsl"
#include "hits.glsl"
#include "lattice.glsl"

layout(buffer_reference, std430, buffer_reference_align = 4) restrict readonly buffer Atlas {
    uint texels[];
};

const int PERIOD = 1024; // The patterns repeat after so many cells, so floats hold them anywhere.

// From -1 to 1, for each of four keys.
vec4 scatter(uvec4 keys) {
    keys *= 0x9E3779B1u;
    keys = (keys ^ keys >> 15) * 0x85EBCA77u;
    return uintBitsToFloat(keys >> 9 | 0x40000000) - 3;
}

// Value noise that repeats after `period`: its gradient, and its value.
vec4 noise(vec3 point, uint period) {
    uvec3 low = (uvec3(point) & period - 1) << uvec3(0, 10, 20);
    uvec3 high = (uvec3(point) + 1 & period - 1) << uvec3(0, 10, 20);
    uvec4 square = uvec4(low.y, high.y, low.y, high.y) + uvec4(low.zz, high.zz) + period;
    Patch corners = Patch(scatter(square + low.x), scatter(square + high.x));
    vec3 along = fract(point);
    vec3 eased = along * along * (3 - 2 * along);
    return vec4(patch_gradient(corners, eased) * 6 * along * (1 - along),
                patch_value(corners, eased));
}

// Bumps and stains, as noise() gives them. An octave fades as its grain shrinks to a few pixels.
vec4 detail_at(Spot spot, float pixels_a_voxel) {
    vec3 point = vec3(spot.corner + frame.origin & PERIOD - 1) + spot.within * (1 << spot.size);
    vec4 sum = vec4(0);
    float grain = 8;
    [[dont_unroll]] for (uint octave = 0; octave < 3 && grain * pixels_a_voxel > 2; octave++) {
        float fade = smoothstep(2, 6, grain * pixels_a_voxel);
        sum += fade * noise(point / grain + 0.37, min(uint(PERIOD / grain), PERIOD));
        grain /= 4;
    }
    return sum;
}

// A shade of its own for each cube, from -1 to 1, so that flat walls show their scale.
float cube_grain(Spot spot) {
    uvec3 cell = uvec3(spot.corner + frame.origin) >> spot.size & PERIOD - 1;
    return scatter(uvec4(cell.x + (cell.y << 10) + (cell.z << 20))).x;
}

// Tiles stand upright on the four sides, and lie as the meshers have them on the other two.
vec3 sample_tile(uint material, uint face, vec3 within, uint mip) {
    uint tile = material_tile(material, face);
    if (tile >= frame.look.tile_count) {
        return vec3(1);
    }
    vec2 place = vec2(face < 2 ? within.z : within.x,
                      face == 3 ? within.z : 1 - (face == 2 ? within.z : within.y));
    place.x = face == 1 || face == 4 ? 1 - place.x : place.x;
    uint whole = 1u << frame.look.tile_shift;
    uint edge = whole >> mip;
    uvec2 texel = min(uvec2(place * edge), edge - 1);
    uint first = tile * (4 * whole * whole / 3) + 4 * (whole * whole - edge * edge) / 3;
    return unpackUnorm4x8(Atlas(frame.look.atlas).texels[first + texel.x + edge * texel.y]).rgb;
}

// A tile covers a cell's face. A slanted surface blends those of the three faces that it leans to.
vec3 tile_colour(Spot spot, vec3 normal, float pixels_a_cell) {
    float texels = frame.look.tile_shift - log2(pixels_a_cell);
    uint mip = uint(clamp(texels + 0.5, 0, frame.look.tile_shift));
    vec3 weights = max(normal * normal - 0.2, 0);
    vec3 sum = vec3(0);
    [[dont_unroll]] for (uint axis = 0; axis < 3; axis++) {
        if (weights[axis] > 0) {
            uint face = 2 * axis + uint(normal[axis] > 0);
            sum += weights[axis] * sample_tile(spot.material, face, spot.within, mip);
        }
    }
    return sum / dot(weights, vec3(1));
}

float pixels_a_voxel_at(float depth) {
    return 1 / max(depth * length(frame.up), 1e-6);
}

// Gives a surface whose normal is set its material, its roughness, its albedo and its bumps.
void paint_surface(Spot spot, const bool tiled, float shade, vec3 direction, inout Surface surface) {
    float pixels_a_voxel = pixels_a_voxel_at(spot.depth);
    surface.material = spot.material;
    surface.roughness = material_roughness(spot.material);
    vec3 colour = material_colour(spot.material).rgb;
    if (tiled) {
        float slant = max(abs(dot(surface.normal, direction)), 0.1);
        colour *= tile_colour(spot, surface.normal, pixels_a_voxel * (1 << spot.size) * sqrt(slant));
    }
    if (frame.look.detail > 0) {
        vec4 detail = frame.look.detail * detail_at(spot, pixels_a_voxel);
        vec3 bump = detail.xyz - surface.normal * dot(detail.xyz, surface.normal);
        surface.normal = normalize(surface.normal - bump * surface.roughness);
        shade *= max(1 + detail.w, 0);
    }
    surface.albedo = from_srgb(colour) * (spot.face == FACE_NONE ? 0.05 : shade);
}

#endif
