// Smooth normals: from the cells around a cube, or from the lattices around a patch.
#ifndef NORMALS_GLSL
#define NORMALS_GLSL
#include "hits.glsl"
#include "lattice.glsl"

// Bit x + width * y of slice z is set if that cell of the cube around one is solid. `width` is 3 or
// 5, and the cells lie in up to eight bricks.
void load_slices(ivec3 corner, uint level, const int width, out uint slices[5]) {
    ivec3 low = (corner >> level) - width / 2;
    ivec3 spills = ivec3(greaterThan(low & 7, ivec3(8 - width)));
    uint axes = spills.x + 2 * spills.y + 4 * spills.z;
    uint row = (1u << width) - 1;
    slices = uint[](0, 0, 0, 0, 0);
    uint part = 0;
    [[dont_unroll]] do {
        ivec3 brick = (low & ~7) + (ivec3(part << 3, part << 2, part << 1) & 8);
        uint slot = load_slot(load_entry(brick << level, level), place_of(uvec3(brick)));
        ivec3 first = low - brick;
        uvec3 held = uvec3(0xFF0) >> first + 4 & row; // Which along each axis lie in this brick.
        uint square = 0;
        [[unroll]] for (int y = 0; y < width; y++) {
            square |= has_bit(held.y, y) ? held.x << width * y : 0;
        }
        uint shift = first.x + 8 * first.y & 63;
        [[unroll]] for (int z = 0; z < width; z++) {
            uint pair = BRICK_SOLID_OFFSET / 8 + (first.z + z & 7);
            uvec2 rows = is_pointer(slot) ? load_pair(slot, pair) : uvec2(slot != 0 ? ~0u : 0);
            rows = shift < 32 ? rows : rows.yx;
            rows = rows >> (shift & 31) | rows.yx << 1 << (~shift & 31);
            uint bits = 0;
            [[unroll]] for (int y = 0; y < width; y++) {
                bits |= (rows[y / 4] >> y % 4 * 8 & row) << width * y;
            }
            slices[z] |= has_bit(held.z, z) ? bits & square : 0;
        }
        part = part - axes & axes;
    } while (part != 0);
}

// Bit x + 3y + 9z.
uint load_neighbours(ivec3 corner, uint level) {
    uint slices[5];
    load_slices(corner, level, 3, slices);
    return slices[0] | slices[1] << 9 | slices[2] << 18;
}

// Away from the centre of mass of the solid cells in a ball. It is wide enough to hide most stairs.
vec3 wide_normal(ivec3 corner, uint level) {
    const uint BALL[5] = {0x00739C0, 0x0EFFFEE, 0x0EFFFEE, 0x0EFFFEE, 0x00739C0};
    const uint COLUMN = 0x108421, ROW = 31;
    uint slices[5];
    load_slices(corner, level, 5, slices);
    ivec3 moment = ivec3(0);
    [[unroll]] for (int z = 0; z < 5; z++) {
        uint solid = slices[z] & BALL[z];
        [[unroll]] for (int i = 0; i < 5; i++) {
            moment.xy += (i - 2) * bitCount(solid & uvec2(COLUMN << i, ROW << 5 * i));
        }
        moment.z += (z - 2) * bitCount(solid);
    }
    return vec3(-moment);
}

// The slope of the blend of the eight cells nearest to a point.
vec3 trilinear_normal(uint neighbours, vec3 within) {
    uvec3 first = uvec3(greaterThanEqual(within, vec3(0.5)));
    uvec4 rows = uvec4(~neighbours >> first.x + 3 * first.y + 9 * first.z) >> uvec4(0, 3, 9, 12);
    return patch_gradient(Patch(vec4(rows & 1), vec4(rows >> 1 & 1)), within + 0.5 - vec3(first));
}

// Sobel's sum over one side of the neighbours, of which `middle` is the middle row.
int weigh_side(uint neighbours, uint side, uint middle, uint other_middle) {
    uint solid = neighbours & side;
    return bitCount(solid) + bitCount(solid & middle) + bitCount(solid & other_middle) +
           bitCount(solid & middle & other_middle);
}

vec3 gradient_normal(uint neighbours) {
    const uvec3 LOW = uvec3(0x1249249, 0x01C0E07, 0x00001FF);
    const uvec3 MIDDLE = LOW << uvec3(1, 3, 9);
    const uvec3 HIGH = LOW << uvec3(2, 6, 18);
    vec3 normal;
    [[unroll]] for (int axis = 0; axis < 3; axis++) {
        uint middle = MIDDLE[(axis + 1) % 3], other = MIDDLE[(axis + 2) % 3];
        normal[axis] = weigh_side(neighbours, LOW[axis], middle, other) -
                       weigh_side(neighbours, HIGH[axis], middle, other);
    }
    return normal;
}

// The light that the three cells around a face's nearest corner leave, from 0.4 to 1.
float corner_light(uint neighbours, vec3 normal, vec3 within) {
    const vec3 STRIDES = vec3(1, 3, 9);
    vec3 off_centre = within - 0.5;
    vec3 outward = mix(-STRIDES, STRIDES, greaterThan(off_centre, vec3(0)));
    int front = 13 + int(dot(normal, STRIDES));
    int u = int(dot(abs(normal.yzx), outward)), v = int(dot(abs(normal.zxy), outward));
    vec3 solid = vec3(uvec3(neighbours) >> front + ivec3(u, v, u + v) & 1);
    float a = abs(dot(off_centre, normal.yzx)), b = abs(dot(off_centre, normal.zxy));
    return 1 - 0.8 * (solid.x * a * (1 - b) + solid.y * b * (1 - a) +
                      max(solid.z, solid.x * solid.y) * a * b);
}

// A patch's own slope jumps from cell to cell. Differences across a tetrahedron do not.
vec3 smooth_slope(Spot spot, uint slot, Patch own) {
    const float REACH = 0.5;
    ivec3 home = spot.corner >> spot.size;
    vec3 slope = vec3(0);
    [[unroll]] for (uint i = 0; i < 4; i++) {
        vec3 way = vec3(uvec3(9, 10, 12) >> i & 1) * 2 - 1;
        vec3 point = spot.within + REACH * way;
        ivec3 cell = home + ivec3(floor(point));
        uint place = place_of(uvec3(cell));
        uint there = cell >> BRICK_SHIFT == home >> BRICK_SHIFT
                         ? slot
                         : load_slot(load_drawn_entry(cell << spot.size, spot.size), place);
        slope += way * (has_lattice(there) ? patch_value(load_patch(there, place), fract(point))
                                           : patch_value(own, point));
    }
    return slope;
}

#endif
