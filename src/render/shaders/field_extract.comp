// Marching Cubes for one block, in one dispatch. A thread classifies a whole row of samples by its
// sign bits, the rows' counts are scanned, the block reserves its part of the mesh, and then the
// threads share out its vertices and triangles evenly. mesh/cell.h numbers the corners and edges.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "field.glsl"
#include "octahedral.glsl"

const uint GROUP = 96;
const uint SIDE = FIELD_BLOCK + 1, ROWS = SIDE * SIDE; // Row y + SIDE * z runs along x.
const float LEAST_SHARE = 1.0 / 1024; // Of an edge, so that every triangle has an area.

layout(local_size_x = GROUP) in;

layout(buffer_reference, std430, buffer_reference_align = 8) restrict readonly buffer Pairs {
    uvec2 pairs[];
};
layout(buffer_reference, std430, buffer_reference_align = 4) restrict readonly buffer Values {
    float values[];
};
layout(buffer_reference, std430, buffer_reference_align = 16) restrict writeonly buffer Vertices {
    uvec4 vertices[]; // A field_vertex in one store.
};

shared uint signs[ROWS];   // Bit x: that sample is solid.
shared uint crossed[ROWS]; // Bit SIDE * axis + x: the edge that starts at that sample has a vertex.
shared uint loads[ROWS];   // Four bits for each cell: its triangles.
// These count vertices in their low halves, and triangles in their high ones.
shared uint row_sizes[ROWS], slice_sizes[SIDE], starts[ROWS];
shared uint first_vertex, first_triangle;

ivec3 corner; // The block's first sample.
ivec3 cells;  // Fewer than a whole block's at the grid's far sides.

uint solid_bits(uint materials) {
    uint tops = ((materials & 0x7F7F7F7Fu) + 0x7F7F7F7Fu | materials) & 0x80808080u;
    return tops * 0x00204081u >> 28;
}

uint read_signs(ivec2 row) {
    if (any(greaterThan(row, cells.yz))) {
        return 0;
    }
    int index = sample_index(corner + ivec3(0, row));
    uvec2 eight = Pairs(field.materials).pairs[index / 8];
    uint ninth = cells.x == FIELD_BLOCK ? Words(field.materials).words[index / 4 + 2] & 0xFF : 0;
    return solid_bits(eight.x) | solid_bits(eight.y) << 4 | uint(ninth != 0) << 8;
}

uvec4 signs_around(uint row) {
    return uvec4(signs[row], signs[row + 1], signs[row + SIDE], signs[row + SIDE + 1]);
}

uvec2 triangles_of(uvec4 around, uint x) {
    uvec4 corners = (around >> x & 3) << uvec4(0, 2, 4, 6);
    return Pairs(field.cases).pairs[corners.x | corners.y | corners.z | corners.w];
}

// Returns the row's size.
uint classify(uint row, ivec2 place) {
    uint own = signs[row], samples = (2u << cells.x) - 1, edges = 0, load = 0, triangles = 0;
    if (all(lessThanEqual(place, cells.yz))) {
        edges = (own ^ own >> 1) & samples >> 1;
        edges |= place.x < cells.y ? ((own ^ signs[row + 1]) & samples) << SIDE : 0;
        edges |= place.y < cells.z ? ((own ^ signs[row + SIDE]) & samples) << 2 * SIDE : 0;
    }
    if (all(lessThan(place, cells.yz))) {
        uvec4 around = signs_around(row);
        uint some = around.x | around.y | around.z | around.w;
        uint every = around.x & around.y & around.z & around.w;
        uint mixed = (some | some >> 1) & ~(every & every >> 1) & samples >> 1;
        for (; mixed != 0; mixed &= mixed - 1) {
            uint x = findLSB(mixed), count = (triangles_of(around, x).y >> 28) / 3;
            load |= count << 4 * x;
            triangles += count;
        }
    }
    crossed[row] = edges;
    loads[row] = load;
    return bitCount(edges) | triangles << 16;
}

void reserve(uint size) {
    uint triangles = size >> 16;
    uint vertex = atomicAdd(Counts(field.counts).counts.vertices, size & 0xFFFF);
    uint triangle = atomicAdd(Counts(field.counts).counts.triangles, triangles);
    first_vertex = vertex;
    first_triangle = triangle;
    uint end = min(triangle + triangles, field.triangle_capacity);
    const uint ROW = MESHLETS_ACROSS * MESHLET_TRIANGLES;
    atomicMax(Counts(field.counts).counts.indices, 3 * end);
    if ((triangle + ROW - 1) / ROW < (end + ROW - 1) / ROW) {
        atomicMax(Counts(field.counts).counts.meshlet_rows, (end + ROW - 1) / ROW);
    }
}

// Gives the row of the block's nth vertex or triangle, and makes n count from that row's first.
uint find_row(inout uint n, int shift) {
    uint row = 0;
    [[unroll]] for (uint stride = 64; stride > 0; stride /= 2) {
        uint later = min(row + stride, ROWS - 1);
        row = bitfieldExtract(starts[later], shift, 16) <= n ? later : row;
    }
    n -= bitfieldExtract(starts[row], shift, 16);
    return row;
}

// At the grid's sides the differences are one-sided.
vec3 slope_at(ivec3 at, int index) {
    ivec3 back = min(at, 1), ahead = min(field.samples - 1 - at, 1), strides = sample_strides();
    vec3 rises;
    [[unroll]] for (int axis = 0; axis < 3; axis++) {
        rises[axis] = Values(field.values).values[index + ahead[axis] * strides[axis]] -
                      Values(field.values).values[index - back[axis] * strides[axis]];
    }
    return rises * vec3(3 - back - ahead);
}

uvec4 make_vertex(uint n) {
    uint row = find_row(n, 0), edges = crossed[row];
    for (; n > 0; n--) {
        edges &= edges - 1;
    }
    uint edge = findLSB(edges), x = edge % SIDE;
    ivec3 along = ivec3(equal(uvec3(edge / SIDE), uvec3(0, 1, 2)));
    ivec3 start = corner + ivec3(x, row % SIDE, row / SIDE);
    int low = sample_index(start), high = sample_index(start + along);
    bool starts_solid = (signs[row] >> x & 1) != 0;
    int solid = starts_solid ? low : high;
    uint material = Words(field.materials).words[solid / 4] >> 8 * (solid % 4) & 0xFF;
    float before = Values(field.values).values[low], after = Values(field.values).values[high];
    float share = clamp(before / (before - after), LEAST_SHARE, 1 - LEAST_SHARE);
    vec3 slope = mix(slope_at(start, low), slope_at(start + along, high), share);
    // In a thin wall or gap, slopes see past the far side; the edge does not.
    bool agrees = dot(slope, vec3(starts_solid ? along : -along)) > 0;
    vec3 normal = agrees ? slope : mix(slope, vec3(after - before), bvec3(along));
    return uvec4(floatBitsToUint(vec3(start) + 0.5 + share * vec3(along)),
                 pack_normal(normal, 12) | material << 24);
}

// The number within the block of the vertex on a cell's edge.
uint vertex_on(uint row, uint x, uint edge) {
    uint axis = edge / 4, u = edge & 1, v = edge >> 1 & 1;
    row += axis == 0 ? u + SIDE * v : axis == 1 ? SIDE * v : v;
    uint bit = SIDE * axis + x + (axis == 0 ? 0 : u);
    return (starts[row] & 0xFFFF) + bitCount(crossed[row] & (1u << bit) - 1);
}

uvec3 make_triangle(uint n) {
    uint row = find_row(n, 16), x = 0;
    for (uint load = loads[row]; n >= (load & 15); load >>= 4, x++) {
        n -= load & 15;
    }
    uvec2 table = triangles_of(signs_around(row), x);
    uint edges = n < 2 ? table.x >> 12 * n : n == 2 ? table.x >> 24 | table.y << 8
                                                    : table.y >> 12 * n - 32;
    return uvec3(vertex_on(row, x, edges & 15), vertex_on(row, x, edges >> 4 & 15),
                 vertex_on(row, x, edges >> 8 & 15));
}

// A block whose vertices do not all fit leaves triangles with no area.
void emit(uint size) {
    uint vertices = size & 0xFFFF, triangles = size >> 16;
    bool fits = first_vertex + vertices <= field.vertex_capacity;
    for (uint n = gl_LocalInvocationIndex; fits && n < vertices; n += GROUP) {
        Vertices(field.vertices).vertices[first_vertex + n] = make_vertex(n);
    }
    uint room = field.triangle_capacity - min(first_triangle, field.triangle_capacity);
    for (uint n = gl_LocalInvocationIndex; n < min(triangles, room); n += GROUP) {
        uvec3 indices = fits ? first_vertex + make_triangle(n) : uvec3(0);
        [[unroll]] for (uint k = 0; k < 3; k++) {
            Words(field.indices).words[3 * (first_triangle + n) + k] = indices[k];
        }
    }
}

void main() {
    if (verdict_of(ivec3(gl_WorkGroupID)) != BLOCK_MIXED) {
        return;
    }
    corner = ivec3(gl_WorkGroupID) * FIELD_BLOCK;
    cells = min(field.samples - 1 - corner, FIELD_BLOCK);
    uint row = gl_LocalInvocationIndex;
    ivec2 place = ivec2(row % SIDE, row / SIDE);
    if (row < ROWS) {
        signs[row] = read_signs(place);
    }
    barrier();
    if (row < ROWS) {
        row_sizes[row] = classify(row, place);
    }
    barrier();
    uint start = 0, size = 0;
    if (row < ROWS) {
        [[unroll]] for (int y = 0; y < SIDE - 1; y++) {
            start += y < place.x ? row_sizes[y + SIDE * place.y] : 0;
        }
        if (place.x == SIDE - 1) {
            slice_sizes[place.y] = start + row_sizes[row];
        }
    }
    barrier();
    [[unroll]] for (int z = 0; z < SIDE; z++) {
        start += z < place.y ? slice_sizes[z] : 0;
        size += slice_sizes[z];
    }
    if (row < ROWS) {
        starts[row] = start;
    } else if (row == ROWS && size != 0) {
        reserve(size);
    }
    barrier();
    if (size != 0) {
        emit(size);
    }
}
