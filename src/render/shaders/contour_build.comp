// Makes a brick's lattice from the 16³ voxels around it. A workgroup takes a brick, and an
// invocation a row along x.
//
// 1. A corner's value is the share of open voxels in the 6³ around it, less a half. In a smooth
//    world it is the mean of the eight distances that it touches.
// 2. A slope in voxels is made of steps one voxel high. With no such step near, what is there was
//    built or is flat, so the surface is pinned to the corner. Pinned corners give exact cubes.
// 3. Smoothing wears thin things away. A voxel whose centre ends up on the wrong side pushes its
//    corners back, and one that is far out pulls the surface just past them.
//
// Each value depends only on the voxels around its corner, so bricks agree where they meet.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "contour.glsl"
#include "flooded.glsl"

layout(local_size_x = 128) in;

layout(constant_id = 3) const bool SMOOTH_WORLD = false;

const int SPAN = 16;    // Voxels, from -4.
const int CORNERS = 11; // From -1.
const int CELLS = 10;   // The voxels between those.
const int VOXEL = 128;  // The lattice's units in one.
const int WEIGHTS[6] = {1, 2, 4, 4, 2, 1};
const int WEIGHT = 14 * 14 * 14;

shared uint slots[27];
shared uint has_medium; // A bit for each of those.
shared uint medium; // A translucent or liquid material, under a bit that is set for a neighbour's.
shared uint least_material, greatest_material;
shared uint voxels[SPAN * SPAN]; // The opaque ones of a row, and above those all that are not air.
shared uint stepped[SPAN * SPAN]; // The opaque ones, and above those the ones at a step.
shared uvec4 distances[SPAN * SPAN]; // To the ground.
shared uint liquids[SPAN * SPAN];    // The liquid voxels of a row, in a smooth world.
shared uvec4 corners[CORNERS * CORNERS]; // Rows of values, three in a word.
shared uvec4 losses[CELLS * CELLS]; // Likewise. Those of open voxels are negative.
shared uint signs[LATTICE_EDGE * LATTICE_EDGE]; // Negative corners, and above, positive ones.
shared uint head[LATTICE_FLAGS_OFFSET / 4];
shared uint grounded[2]; // The cells that have a corner under the surface.
shared uint differs; // From the cubes.
shared uint lattice;

// Each of these takes a constant `x`, and so comes to a shift or two.
int get_value(uvec4 row, int x) {
    return bitfieldExtract(int(row[x / 3]), x % 3 * 10, 10);
}

void put_value(inout uvec4 row, int x, int value) {
    row[x / 3] |= (value & 0x3FF) << x % 3 * 10;
}

void note_brick(uint nth, uint slot) {
    slots[nth] = slot;
    uint size = palette_size(slot);
    [[dont_unroll]] for (uint i = 0; i < size; i++) {
        uint material = palette_entry(slot, i);
        if (is_medium(material)) {
            atomicOr(has_medium, 1u << nth);
            atomicMin(medium, material | (nth == MIDDLE_BRICK ? 0 : 0x10000));
        } else {
            atomicMin(least_material, material);
            atomicMax(greatest_material, material);
        }
    }
}

// The voxels of row y + 8z that are opaque, and 16 bits higher those that are not air.
uint load_row(uint nth, uint row, out uint liquid) {
    liquid = 0;
    uint slot = slots[nth];
    uint word = is_pointer(slot) ? load_word(slot, BRICK_SOLID_OFFSET / 4 + row / 4)
                : slot != 0      ? ~0u
                                 : 0;
    uint solid = word >> row % 4 * 8 & 0xFF;
    uint opaque = solid;
    [[dont_unroll]] for (uint x = 0; TRANSLUCENT && has_bit(has_medium, nth) && x < 8; x++) {
        uint place = place_of(uvec3(x, row % 8, row / 8));
        uint material = has_bit(solid, x) ? load_material(slot, place) : 0;
        opaque &= is_medium(material) ? ~(1u << x) : ~0u;
        liquid |= uint(is_liquid(material)) << x;
    }
    return opaque | solid << 16;
}

uint bits_to_bytes(uint four_bits) {
    return (four_bits & 15) * 0x00204081 & 0x01010101;
}

// The eight distances of a row, as voxel/layout.h keeps them.
uvec2 load_distances(uint slot, uint row, uint solid) {
    uint head = load_brick_head(slot);
    uint first = channels_offset(head);
    uvec2 rows = (head & HAS_DISTANCES) != 0 ? load_pair(slot, first / 8) : uvec2(0);
    if (!has_bit(rows[row / 32], row)) {
        return uvec2(bits_to_bytes(solid), bits_to_bytes(solid >> 4)) << 7 | 0x40404040;
    }
    uint below =
        bitCount(rows[row / 32] & (1u << row % 32) - 1) + (row < 32 ? 0 : bitCount(rows.x));
    return load_pair(slot, first / 8 + 1 + below);
}

// A liquid voxel holds minus its distance to the ground.
uvec2 negate_bytes(uvec2 bytes, uint which) {
    uvec2 ones = uvec2(bits_to_bytes(which), bits_to_bytes(which >> 4));
    bytes ^= ones * 0xFF;
    return (bytes & 0x7F7F7F7F) + ones ^ bytes & 0x80808080u;
}

void gather_row(uint index) {
    uvec2 at = uvec2(index % SPAN, index / SPAN) + 4; // From the lowest of the 27 bricks.
    uint first = 3 * (at.x / 8) + 9 * (at.y / 8);
    uint row = at.x % 8 + 8 * (at.y % 8);
    uint joined = 0, all_liquid = 0;
    uvec4 far = uvec4(0);
    [[dont_unroll]] for (uint i = 0; i < 3; i++) {
        uint liquid;
        uint bits = load_row(first + i, row, liquid);
        all_liquid |= liquid << 8 * i >> 4;
        joined |= i == 0 ? bits >> 4 & 0xF000F : i == 1 ? bits << 4 : (bits & 0xF000F) << 12;
        if (SMOOTH_WORLD) {
            uvec2 pair = negate_bytes(load_distances(slots[first + i], row, bits >> 16), liquid);
            far = i == 0 ? pair.yyyy : i == 1 ? uvec4(far.x, pair, 0) : uvec4(far.xyz, pair.x);
        }
    }
    voxels[index] = joined;
    if (SMOOTH_WORLD) {
        distances[index] = far;
        liquids[index] = all_liquid;
    }
}

// Each vector is a column of three voxels. They are a step if they differ only in the middle, and
// their two ends are unlike.
uint is_step(uvec3 here, uvec3 beside) {
    uvec3 change = here ^ beside;
    return (here.x ^ here.z) & change.y & ~(change.x | change.z);
}

uint is_step(uvec3 here, uvec3 before, uvec3 after) {
    return is_step(here, before) | is_step(here, after);
}

uvec3 along_x(uint row) {
    return uvec3(row << 1, row, row >> 1);
}

uvec3 along_y(int index) {
    return uvec3(voxels[index - 1], voxels[index], voxels[index + 1]) & 0xFFFF;
}

// It is right for all but the outermost voxels, which no corner asks about.
void find_steps(int index) {
    int inner = clamp(index, SPAN + 1, SPAN * SPAN - SPAN - 2);
    uvec3 back = along_y(inner - SPAN), y = along_y(inner), front = along_y(inner + SPAN);
    uvec3 z = uvec3(back.y, y.y, front.y);
    uint steps = is_step(y, y << 1, y >> 1) | is_step(y, back, front) | is_step(z, z << 1, z >> 1) |
                 is_step(z, uvec3(back.x, y.x, front.x), uvec3(back.z, y.z, front.z)) |
                 is_step(along_x(y.y), along_x(y.x), along_x(y.z)) |
                 is_step(along_x(y.y), along_x(back.y), along_x(front.y));
    stepped[index] = voxels[index] & 0xFFFF | steps << 16;
}

// The first of the four rows of voxels that touch a row of corners.
int touching_row(int index) {
    return index % CORNERS + 2 + SPAN * (index / CORNERS + 2);
}

// The sums of the distances in the four rows, for each x.
void sum_distances(int first, out int sums[SPAN]) {
    uvec4 rows[4] = {distances[first], distances[first + 1], distances[first + SPAN],
                     distances[first + SPAN + 1]};
    [[unroll]] for (int x = 0; x < SPAN; x++) {
        ivec4 four = ivec4(rows[0][x / 4], rows[1][x / 4], rows[2][x / 4], rows[3][x / 4]);
        four = bitfieldExtract(four, x % 4 * 8, 8);
        sums[x] = four.x + four.y + four.z + four.w;
    }
}

void smooth_row(int index, bool from_distances) {
    int first = touching_row(index);
    uvec4 sums = uvec4(0); // Over y and z: a byte for each x.
    uint steps = 0;
    [[dont_unroll]] for (int z = 0; z < 6; z++) {
        [[unroll]] for (int y = 0; y < 6; y++) {
            uint row = stepped[first + y - 2 + SPAN * (z - 2)];
            sums += uvec4(bits_to_bytes(row), bits_to_bytes(row >> 4), bits_to_bytes(row >> 8),
                          bits_to_bytes(row >> 12)) *
                    (WEIGHTS[y] << min(z, 5 - z));
            steps |= min(y, z) > 0 && max(y, z) < 5 ? row >> 16 : 0;
        }
    }
    uvec4 rows =
        uvec4(voxels[first], voxels[first + 1], voxels[first + SPAN], voxels[first + SPAN + 1]);
    uint any_opaque = rows.x | rows.y | rows.z | rows.w;
    uint all_opaque = rows.x & rows.y & rows.z & rows.w;
    rows = rows >> 16 & ~rows;
    if (SMOOTH_WORLD && LIQUIDS) {
        rows &= ~uvec4(liquids[first], liquids[first + 1], liquids[first + SPAN],
                       liquids[first + SPAN + 1]);
    }
    uint glazed = rows.x | rows.y | rows.z | rows.w;
    int distance_sums[SPAN];
    if (SMOOTH_WORLD) {
        sum_distances(first, distance_sums);
    }
    uvec4 values = uvec4(0);
    [[unroll]] for (int x = 0; x < CORNERS; x++) {
        int sum = 0;
        [[unroll]] for (int i = 0; i < 6; i++) {
            sum += WEIGHTS[i] * int(sums[(x + i) / 4] >> (x + i) % 4 * 8 & 0xFF);
        }
        // The share changes by 4/14 a voxel across a flat surface.
        int value = int(round(float(WEIGHT / 2 - sum) * (3.5 * VOXEL / WEIGHT)));
        bool is_buried = (all_opaque >> x + 2 & 3) == 3, is_bare = (any_opaque >> x + 2 & 3) == 0;
        bool is_pinned = !is_buried && !is_bare && (steps >> x + 1 & 15) == 0;
        value = is_pinned ? 0 : value == 0 ? 1 : value; // Only pins are 0.
        // A distance does not tell rock from the glass on it.
        if (from_distances && (glazed >> x + 2 & 3) == 0) {
            value = (distance_sums[x + 2] + distance_sums[x + 3]) / 2;
        }
        value = is_buried ? min(value, -VOXEL / 2) : is_bare ? max(value, VOXEL / 2) : value;
        put_value(values, x, value);
    }
    corners[index] = values;
}

// How far each voxel's centre lies on the wrong side, beyond what smoothing may fairly move it.
void find_losses(int index) {
    const int TOLERANCE = VOXEL / 8;
    int first = index % CELLS + CORNERS * (index / CELLS);
    uint opaque = voxels[index % CELLS + 3 + SPAN * (index / CELLS + 3)] >> 3;
    uvec4 rows[4] = {corners[first], corners[first + 1], corners[first + CORNERS],
                     corners[first + CORNERS + 1]};
    uvec4 lost = uvec4(0);
    int before = 0;
    [[unroll]] for (int x = 0; x < CORNERS; x++) {
        int square = get_value(rows[0], x) + get_value(rows[1], x) + get_value(rows[2], x) +
                     get_value(rows[3], x);
        if (x > 0) {
            int centre = (before + square) / 8;
            put_value(lost, x - 1, has_bit(opaque, x - 1) ? max(centre - TOLERANCE, 0)
                                                          : min(centre + TOLERANCE, 0));
        }
        before = square;
    }
    losses[index] = lost;
}

// `worst` is the greatest loss of an opaque voxel at the corner, and that of an open one. A pit of
// one voxel stays a dent, since every carved sphere has six.
int restore(int value, ivec2 worst) {
    const int GAIN = 8;
    const int SWELL = VOXEL / 8; // Past the cube, which rounds its edges.
    const ivec2 PULLED_FROM = ivec2(VOXEL / 5, VOXEL / 3);
    ivec2 pull = GAIN * max(worst - PULLED_FROM, 0);
    value += worst.y - worst.x;
    return value - clamp(value + SWELL, 0, pull.x) + clamp(SWELL - value, 0, pull.y);
}

// Smoothing draws a curved surface in by its curvature. Taking off some of the Laplacian undoes a
// third of that; more would bring the stairs back. It is too little to turn a clamped corner over.
int sharpen(uvec4 values, uvec4 around[4], int x) {
    int value = get_value(values, x);
    int laplacian = get_value(values, x - 1) + get_value(values, x + 1) - 6 * value;
    [[unroll]] for (int i = 0; i < 4; i++) {
        laplacian += get_value(around[i], x);
    }
    return value == 0 ? 0 : value - clamp(laplacian / 4, -VOXEL / 4, VOXEL / 4);
}

// The opaque voxels of a row that lie beside or under a medium.
uint find_wet(ivec2 at) {
    int own = at.x + 4 + SPAN * (at.y + 4);
    uint near = 0;
    [[dont_unroll]] for (int i = 0; i < 6 && has_medium != 0; i++) {
        uint row = voxels[own + i % 2 + SPAN * (i / 2 - 1)];
        near |= row >> 16 & ~row;
    }
    return (voxels[own] & (near | near << 1 | near >> 1)) >> 4;
}

// One of the lattice's rows.
uvec4 finish_row(int index, bool from_distances) {
    ivec2 at = ivec2(index % LATTICE_EDGE, index / LATTICE_EDGE);
    int first = at.x + CELLS * at.y;
    uvec4 rows[4] = {losses[first], losses[first + 1], losses[first + CELLS],
                     losses[first + CELLS + 1]};
    ivec2 worst[CELLS];
    [[unroll]] for (int x = 0; x < CELLS; x++) {
        worst[x] = ivec2(0);
        [[unroll]] for (int i = 0; i < 4; i++) {
            worst[x] = max(worst[x], ivec2(1, -1) * get_value(rows[i], x));
        }
    }
    int middle = at.x + 1 + CORNERS * (at.y + 1);
    uvec4 values = corners[middle];
    uvec4 around[4] = {corners[middle - 1], corners[middle + 1], corners[middle - CORNERS],
                       corners[middle + CORNERS]};
    uint fields[LATTICE_EDGE];
    uint row_signs = 0;
    [[unroll]] for (int x = 0; x < LATTICE_EDGE; x++) {
        int value = from_distances ? get_value(values, x + 1) : sharpen(values, around, x + 1);
        value = restore(value, max(worst[x], worst[x + 1]));
        row_signs |= (value < 0 ? 1 : value > 0 ? 0x10000 : 0) << x;
        fields[x] = clamp(value + LATTICE_ZERO, 0, 2 * LATTICE_ZERO - 1);
    }
    signs[index] = row_signs;
    uint wet = TRANSLUCENT ? find_wet(at) : 0;
    uvec4 words;
    [[unroll]] for (int i = 0; i < 4; i++) {
        words[i] = fields[2 * i] | fields[2 * i + 1] << 10 | fields[2 * i + 2] << 20 |
                   wet >> 2 * i << LATTICE_WET_SHIFT;
    }
    return words;
}

// The bits of the cells that some voxels of a row lie in, within their word.
uint cells_of_row(uint mask, uint y, uint z) {
    uint pairs = (mask | mask >> 1) & 0x55;
    uint cells = pairs & 1 | pairs >> 1 & 2 | pairs >> 2 & 4 | pairs >> 3 & 8;
    return cells << 4 * (y / 2) + 16 * (z / 2 % 2);
}

// A ray may stop in any voxel that is not air, or has a corner under the surface.
void mask_row(uint row) {
    uint y = row % 8, z = row / 8, first = y + LATTICE_EDGE * z;
    uint touched = signs[first] | signs[first + 1] | signs[first + LATTICE_EDGE] |
                   signs[first + LATTICE_EDGE + 1];
    touched |= touched >> 1;
    uint here = voxels[y + 4 + SPAN * (z + 4)] >> 4;
    uint mask = (here >> 16 | touched) & 0xFF;
    atomicOr(head[BRICK_CELLS_OFFSET / 4 + z / 4], cells_of_row(mask, y, z));
    if (LIQUIDS) {
        atomicOr(grounded[z / 4], cells_of_row(touched, y, z));
    }
    atomicOr(head[BRICK_SOLID_OFFSET / 4 + row / 4], mask << row % 4 * 8);
    if (((here & touched >> 16 | ~here & touched) & 0xFF) != 0) {
        atomicOr(differs, 1);
    }
}

void link_lattice(contour_job job, uint brick) {
    lattice = take_spare();
    if (lattice == 0) {
        return;
    }
    WritableWords pool = WritableWords(frame.pool);
    pool.words[lattice * 4 + LATTICE_FLAGS_OFFSET / 4] =
        least_material | (least_material != greatest_material ? LATTICE_VARIED : 0);
    pool.words[lattice * 4 + LATTICE_MEDIUM_OFFSET / 4] = medium & 0xFFFF;
    uvec2 flooded = LIQUIDS ? find_flooded_cells(slots[MIDDLE_BRICK], medium & 0xFFFF) : uvec2(0);
    pool.words[lattice * 4 + LATTICE_FLOODED_OFFSET / 4] = flooded.x & ~grounded[0];
    pool.words[lattice * 4 + LATTICE_FLOODED_OFFSET / 4 + 1] = flooded.y & ~grounded[1];
    pool.words[job.slots * 4 + brick] = lattice;
    uint cell = cell_of_brick(brick);
    atomicOr(pool.words[(frame.look.drawn_entries + job.entry) * 4 + cell / 32], 1u << cell % 32);
}

void clear(int lane) {
    if (lane < head.length()) {
        head[lane] = 0;
    }
    if (lane == 0) {
        has_medium = differs = lattice = greatest_material = grounded[0] = grounded[1] = 0;
        least_material = 0xFFFF;
        medium = 0x20000;
    }
}

void main() {
    int lane = int(gl_LocalInvocationIndex);
    uint task = Tasks(arguments.tasks).bricks[gl_WorkGroupID.x];
    contour_job job = Jobs(arguments.jobs).jobs[task / CHUNK_BRICKS];
    uint brick = task % CHUNK_BRICKS;
    bool from_distances = SMOOTH_WORLD && job.level == 0;
    clear(lane);
    barrier();
    if (lane < slots.length()) {
        note_brick(lane, load_brick(job, brick_place(brick) + neighbour_offset(lane)));
    }
    barrier();
    [[dont_unroll]] for (int row = lane; row < SPAN * SPAN; row += int(gl_WorkGroupSize.x)) {
        gather_row(row);
    }
    barrier();
    [[dont_unroll]] for (int row = lane; row < SPAN * SPAN; row += int(gl_WorkGroupSize.x)) {
        find_steps(row);
    }
    barrier();
    if (lane < CORNERS * CORNERS) {
        smooth_row(lane, from_distances);
    }
    barrier();
    if (lane < CELLS * CELLS) {
        find_losses(lane);
    }
    barrier();
    uvec4 row = lane < signs.length() ? finish_row(lane, from_distances) : uvec4(0);
    barrier();
    if (lane < 64) {
        mask_row(lane);
    }
    barrier();
    if (lane == 0 && differs != 0) {
        link_lattice(job, brick);
    }
    barrier();
    uint unit = lattice & ~(POINTER | LATTICE);
    if (lattice != 0 && lane < head.length()) {
        WritableWords(frame.pool).words[unit * 4 + lane] = head[lane];
    }
    if (lattice != 0 && lane < signs.length()) {
        WritableUnits(frame.pool).units[unit + LATTICE_ROWS_OFFSET / 16 + lane] = row;
    }
}
