// The two fields of the `cave` and `level` worlds, at their lattice points and at coarse levels.
#include "generate/cave_field.h"

#include "field/lattice.h"

#include <string.h>

enum {
    MARGIN_THRESHOLD = 9 * 128 * 8,
    SAMPLES = KARST_CHUNK_SIZE + 1, // The corners of a chunk's cells along one edge.
    PADDED_SAMPLES = 72,
};

static int32_t lattice_byte(uint32_t seed, int32_t x, int32_t y, int32_t z) {
    return (int32_t)(lattice_hash(seed, (uint32_t)x, (uint32_t)y, (uint32_t)z) >> 24);
}

// The wide octave, whose points are four of ours apart, blended along y and z.
static int32_t wide_octave(uint32_t seed, int32_t wide_x, karst_int3 point) {
    int32_t sum = 0;
    for (int32_t corner = 0; corner < 4; corner++) {
        int32_t y = corner % 2;
        int32_t z = corner / 2;
        sum += lattice_byte(seed, wide_x, (point.y >> 2) + y, (point.z >> 2) + z) *
               (y ? point.y & 3 : 4 - (point.y & 3)) * (z ? point.z & 3 : 4 - (point.z & 3));
    }
    return sum;
}

void karst_cave_margins(uint32_t seed, karst_int3 first, int32_t count, int16_t *values) {
    int32_t wide[CAVE_MAX_ROW / 4 + 3] = {0};
    int32_t skipped = first.x & 3;
    for (int32_t i = 0; i <= (skipped + count + 2) / 4; i++) {
        wide[i] = wide_octave(seed, (first.x >> 2) + i, first);
    }
    for (int32_t i = 0; i < count; i++) {
        const int32_t *pair = &wide[(skipped + i) >> 2];
        values[i] =
            (int16_t)(4 * pair[0] + (pair[1] - pair[0]) * ((skipped + i) & 3) +
                      8 * lattice_byte(seed + 1, first.x + i, first.y, first.z) - MARGIN_THRESHOLD);
    }
}

void karst_cave_veins(uint32_t seed, karst_int3 first, int32_t count, int16_t *values) {
    for (int32_t i = 0; i < count; i++) {
        values[i] = (int16_t)lattice_byte(seed + 2, first.x + i, first.y, first.z);
    }
}

// Upper bounds of the margin at the corners of one plane of cells.
typedef struct margin_plane {
    int16_t rows[SAMPLES][PADDED_SAMPLES];
} margin_plane;

// The way from one value to another, in 2^shift steps that round up so that no rock is lost.
static int16_t blend_up(int16_t from, int16_t to, int16_t steps, int shift) {
    int16_t step = (int16_t)((int16_t)(to - from + (1 << shift) - 1) >> shift);
    return (int16_t)(from + steps * step);
}

static void blend_rows(const int16_t *restrict from, const int16_t *restrict to, int16_t steps,
                       int shift, int16_t *restrict row) {
    for (int x = 0; x < PADDED_SAMPLES; x++) {
        row[x] = blend_up(from[x], to[x], steps, shift & 3);
    }
}

// `first` is a lattice point, and 2^shift cells lie between two of those.
static void sample_plane(uint32_t seed, karst_int3 first, int shift, margin_plane *plane) {
    int16_t points[CAVE_MAX_ROW + 1] = {0};
    int32_t spacing = 1 << shift;
    for (int32_t y = 0; y < SAMPLES; y += spacing, first.y++) {
        int16_t *row = plane->rows[y];
        karst_cave_margins(seed, first, (KARST_CHUNK_SIZE >> shift) + 1, shift ? points : row);
        for (int32_t x = 0; shift != 0 && x < SAMPLES; x++) {
            row[x] = blend_up(points[x >> shift], points[(x >> shift) + 1],
                              (int16_t)(x & (spacing - 1)), shift);
        }
        for (int16_t steps = 1; y != 0 && steps < spacing; steps++) {
            blend_rows(plane->rows[y - spacing], row, steps, shift,
                       plane->rows[y - spacing + steps]);
        }
    }
}

// Bit x is set if the row is not negative at x or at x + 1.
static uint64_t solid_edges(const int16_t *row) {
    uint8_t solid[KARST_CHUNK_SIZE];
    for (int x = 0; x < KARST_CHUNK_SIZE; x++) {
        solid[x] = (int16_t)(row[x] & row[x + 1]) >= 0;
    }
    uint64_t edges = 0;
    for (int x = 0; x < KARST_CHUNK_SIZE; x += 8) {
        uint64_t bytes;
        memcpy(&bytes, solid + x, sizeof bytes);
        edges |= bytes * 0x0102040810204080U >> 56 << x;
    }
    return edges;
}

void karst_cave_coarse_solid(uint32_t seed, karst_int3 first_cell, int32_t level,
                             karst_rows *solid) {
    int shift = CAVE_LATTICE_SHIFT - level;
    karst_int3 point = int3_shift_down(first_cell, shift);
    margin_plane planes[2] = {0};
    uint64_t edges[2][SAMPLES];
    for (int32_t z = 0; z < SAMPLES; z++) {
        // Sample z lies 1 to 2^shift steps past one plane of the lattice, on the way to the next.
        int32_t next = ((z - 1) >> shift) + 1;
        int16_t steps = (int16_t)(((z - 1) & ((1 << shift) - 1)) + 1);
        if (z == 0 || steps == 1) {
            sample_plane(seed, (karst_int3){point.x, point.y, point.z + next}, shift,
                         &planes[next % 2]);
        }
        for (int32_t y = 0; y < SAMPLES; y++) {
            int16_t row[PADDED_SAMPLES];
            blend_rows(planes[1 - next % 2].rows[y], planes[next % 2].rows[y], steps, shift, row);
            edges[z % 2][y] = solid_edges(row);
        }
        for (int32_t y = 0; z != 0 && y < KARST_CHUNK_SIZE; y++) {
            solid->words[z - 1][y] = edges[0][y] | edges[0][y + 1] | edges[1][y] | edges[1][y + 1];
        }
    }
    solid->is_used = true;
    karst_rows_fold(solid);
}
