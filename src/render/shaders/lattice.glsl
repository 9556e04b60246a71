// Reading lattices, whose layout is in render/look_shared.h. The surface lies where the trilinear
// blend of a cell's corners is 0. Neighbours share corners, so it has no cracks.
#ifndef LATTICE_GLSL
#define LATTICE_GLSL
#include "material.glsl"
#include "mirror.glsl"

// A cell's corners on its low and high x faces, in the order y + 2z.
struct Patch {
    vec4 low, high;
};

bool has_lattice(uint slot) {
    return CONTOURS && slot >= (POINTER | LATTICE);
}

uint load_lattice_flags(uint slot) {
    return load_word(slot, LATTICE_FLAGS_OFFSET / 4);
}

// A translucent or liquid material in the brick or near it, or 0.
uint load_lattice_medium(uint slot) {
    return load_word(slot, LATTICE_MEDIUM_OFFSET / 4);
}

// The first of the four words that hold a cell's corners.
uint lattice_word(uvec3 cell) {
    return LATTICE_ROWS_OFFSET / 4 + 4 * (cell.y + LATTICE_EDGE * cell.z) + cell.x / 2;
}

bool is_wet(uint slot, uint place) {
    uvec3 cell = uvec3(place, place >> 10, place >> 20) & 7;
    return has_bit(load_word(slot, lattice_word(cell)), LATTICE_WET_SHIFT + cell.x % 2);
}

Patch load_patch(uint slot, uint place) {
    uvec3 cell = uvec3(place, place >> 10, place >> 20) & 7;
    PoolWords row = pool_words_at(slot, lattice_word(cell));
    uvec4 fields = uvec4(row.words[0], row.words[4], row.words[4 * LATTICE_EDGE],
                         row.words[4 * LATTICE_EDGE + 4]) >>
                   10 * (cell.x & 1);
    // Under the right exponent a field is a float where it lies, and GPUs convert slowly.
    return Patch(uintBitsToFloat(fields & 0x3FF | 0x4B000000) - float((1 << 23) + LATTICE_ZERO),
                 uintBitsToFloat(fields & 0xFFC00 | 0x46000000) - float((1 << 13) + LATTICE_ZERO));
}

float patch_value(Patch corners, vec3 within) {
    vec4 square = mix(corners.low, corners.high, within.x);
    vec2 line = mix(square.xz, square.yw, within.y);
    return mix(line.x, line.y, within.z);
}

vec3 patch_gradient(Patch corners, vec3 within) {
    vec4 square = mix(corners.low, corners.high, within.x);
    vec4 rises = corners.high - corners.low;
    vec2 along_x = mix(rises.xz, rises.yw, within.y);
    vec2 along_y = square.yw - square.xz;
    vec2 line = mix(square.xz, square.yw, within.y);
    return vec3(mix(along_x.x, along_x.y, within.z), mix(along_y.x, along_y.y, within.z),
                line.y - line.x);
}

float least_corner(Patch corners) {
    vec4 square = min(corners.low, corners.high);
    return min(min(square.x, square.y), min(square.z, square.w));
}

// Whether all of one of the cell's faces is on or under the surface, as a cube's is.
bool is_face_whole(Patch corners, uint face) {
    vec4 square = face == 0   ? corners.low
                  : face == 1 ? corners.high
                              : max(corners.low, corners.high);
    vec2 line = face < 2 ? max(square.xz, square.yw)
                : face < 4 ? (face == 2 ? square.xz : square.yw)
                           : (face == 4 ? square.xy : square.zw);
    return max(line.x, line.y) <= 0;
}

// The value at `start + s * span`, for s from 0 to 1, as x + y s + z s². The blend is a cubic along
// a line, and this parabola has its two ends and its middle.
vec3 patch_along(Patch corners, vec3 start, vec3 span) {
    vec4 rises = corners.high - corners.low;
    vec4 square = corners.low + rises * start.x;
    vec4 square_slope = rises * span.x;
    vec2 gap = square.yw - square.xz;
    vec2 gap_slope = square_slope.yw - square_slope.xz;
    vec2 constant = square.xz + gap * start.y;
    vec2 linear = square_slope.xz + gap * span.y + gap_slope * start.y;
    vec2 quadratic = gap_slope * span.y;
    vec3 near = vec3(constant.x, linear.x, quadratic.x);
    vec3 across = vec3(constant.y, linear.y, quadratic.y) - near;
    return near + across * start.z +
           span.z * vec3(0, across.x - 0.5 * across.z, across.y + 1.5 * across.z);
}

vec3 unit_or(vec3 vector, vec3 otherwise) {
    float square = dot(vector, vector);
    return square > 1e-8 ? vector * inversesqrt(square) : otherwise;
}

// The material of the opaque cell that holds a voxel, or 0.
uint load_opaque(ivec3 voxel, uint level) {
    uint material = load_voxel(voxel, level);
    return is_medium(material) ? 0 : material;
}

// A patch may lie in a cell of air. This moves `corner` to the opaque cell under a point of it.
uint find_material(uint slot, inout ivec3 corner, uint level, vec3 within, vec3 normal) {
    vec3 down = -normal / greatest(abs(normal));
    ivec3 below = corner;
    [[dont_unroll]] for (uint tries = 1; tries <= 3; tries++) {
        uint material = load_opaque(below, level);
        if (material != 0) {
            corner = below;
            return material;
        }
        vec3 offset = tries == 1 ? trunc(down * 1.001) : clamp(floor(within + down), -1, 1);
        below = corner + (ivec3(offset) << level);
    }
    return load_lattice_flags(slot) & 0xFFFF;
}

#endif
