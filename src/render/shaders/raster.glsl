// What the raster programs share: the records, and the fragment that each pixel is drawn as.
#ifndef RASTER_GLSL
#define RASTER_GLSL
#include "frame.glsl"
#include "gbuffer.glsl"
#include "render/raster_shared.h"

layout(buffer_reference, std430, buffer_reference_align = 16) restrict readonly buffer Meshes {
    mesh_record meshes[];
};
layout(buffer_reference, std430, buffer_reference_align = 4) restrict buffer Depths {
    float depths[];
};

// A fragment's words are
//
//   x  the distance along the view's axis, as a float
//   y  the geometric normal (16 bits) and the material (16)
//   z  the shading normal (24), the level (4), the kind (2) and WIRE. A cube has its face instead
//   w  a cube's plane, from the eye, as a float; or else a tint
//
// That of a translucent face has the first two words of the way out, and then of the way in. The
// draw keeps the pair that it is not about.
const uint KIND_NONE = 0, KIND_CUBE = 1, KIND_GROUND = 2, KIND_OBJECT = 3;
const uint WIRE = 1 << 30;

const uint WHOLLY_SHOWN = FADE_STEPS << 16;
const uint UNTINTED = 0xFFFFFF;

uint pack_sort(uint kind, uint level) {
    return level << 24 | kind << 28;
}

uint fragment_kind(uvec4 fragment) {
    return fragment.z >> 28 & 3;
}

uint fragment_level(uvec4 fragment) {
    return fragment.z >> 24 & 15;
}

// A voxel of the world, from the eye's voxel. It is exact wherever a float could tell.
vec3 from_eye_voxel(ivec3 voxel) {
    return vec3(voxel - frame.origin - frame.eye_voxel);
}

// The voxels by which faces in a plane overlap, to cover the pinholes at their T-junctions.
float overlap_at(vec3 position, float plane, uint level) {
    const float PIXELS = 1.0 / 64;
    float reach = length(position);
    float slant = max(abs(plane) / max(reach, 1e-6), 0.1);
    return min(PIXELS * length(frame.up) * reach / slant, 0.05 * float(1 << level));
}

float apply_plane(clip_plane plane, vec3 position) {
    precise float value = dot(plane.normal, position) + plane.offset;
    return value;
}

vec4 project(raster_lens lens, vec3 position) {
    return vec4(apply_plane(lens.x, position), apply_plane(lens.y, position),
                apply_plane(lens.z, position), apply_plane(lens.w, position));
}

// Jimenez's interleaved gradient noise, from 0 to 1.
float pixel_noise(vec2 pixel) {
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))));
}

// A pixel shows a mesh if its own step of a fade is at least the low half of these and below the high.
uint steps_of(uint fades, uint clock) {
    uvec2 times = uvec2(fades & 0xFFFF, fades >> 16);
    uvec2 steps = mix(min(clock - times & IS_FADING - 1, FADE_STEPS), uvec2(0, FADE_STEPS),
                      equal(times, uvec2(0)));
    return steps.x | steps.y << 16;
}

// Each pixel lags behind the changes of level by its own share of a fade. So it shows the meshes
// of one moment, and those have no gaps.
bool is_faded_out(uint steps, vec2 pixel) {
    uint own = uint(pixel_noise(pixel + 5.588238 * float(frame.number % 64)) * (FADE_STEPS - 1));
    return own < (steps & 0xFFFF) || own >= steps >> 16;
}

// What a vertex passes on of its material to be interpolated: a point, its square, and a checksum.
vec4 material_moments(uint material) {
    vec2 point = vec2(material & 255, material >> 8);
    return vec4(point, dot(point, point), material * 0x9E3779B1u >> 24);
}

// A triangle knows only its first vertex's material. If it has one other, the moments tell which,
// and its share, so that each pixel can take the nearer. Three materials fail the checksum.
uint nearest_material(uint first, vec4 moments) {
    vec4 own = material_moments(first), change = moments - own;
    float share = dot(change.xy, change.xy) / max(change.z - 2 * dot(own.xy, change.xy), 0.25);
    vec4 other = own + change / max(share, 0.5);
    uvec2 bytes = uvec2(clamp(other.xy + 0.5, 0, 255));
    uint second = bytes.x | bytes.y << 8;
    bool is_sound = all(lessThan(abs(other - material_moments(second)).xyw, vec3(0.1, 0.1, 2)));
    return share > 0.5 && is_sound ? second : first;
}

uvec2 pyramid_size(uint level) {
    return (uvec2(frame.width, frame.height) - 1 >> PYRAMID_SHIFT(level)) + 1;
}

uint pyramid_index(uint level, uvec2 tile) {
    uint first = 0;
    for (uint finer = 0; finer < level; finer++) {
        first += pyramid_size(finer).x * pyramid_size(finer).y;
    }
    return first + tile.y * pyramid_size(level).x + tile.x;
}

#endif
