// The two fields of the `cave` and `level` worlds, at their lattice points and at coarse levels.
#include "generate/cave_field.h"

#include "field/lattice.h"

enum {
    MARGIN_THRESHOLD = 9 * 128 * 8,
    SAMPLES = KARST_CHUNK_SIZE + 1, // The corners of a chunk's cells along one edge.
    WIDE_ROW_SIZE = 24,
};

// The top bytes of the hashes of some points along x, up to the next multiple of eight points.
static void hash_row(karst_caves caves, uint32_t field, karst_int3 first, int32_t count,
                     int16_t *bytes) {
#ifdef KARST_X86_64
    if (caves.simd >= SIMD_AVX2) {
        karst_cave_hash_row_avx2(caves.seed + field, first, count, bytes);
        return;
    }
#endif
    for (int32_t i = 0; i < (int32_t)align_up(count, 8); i++) {
        bytes[i] = (int16_t)(lattice_hash(caves.seed + field, first.x + i, first.y, first.z) >> 24);
    }
}

// The wide octave, whose points are four of ours apart, blended along y and z.
static void blend_wide_row(karst_caves caves, karst_int3 first, int32_t count, int16_t *row) {
    int16_t bytes[WIDE_ROW_SIZE] = {0};
    for (int32_t corner = 0; corner < 4; corner++) {
        karst_int3 step = {0, corner % 2, corner / 2};
        int16_t weight = (int16_t)((step.y ? first.y & 3 : 4 - (first.y & 3)) *
                                   (step.z ? first.z & 3 : 4 - (first.z & 3)));
        if (weight != 0) {
            hash_row(caves, 0, int3_add(int3_shift_down(first, 2), step), count, bytes);
            for (int32_t i = 0; i < WIDE_ROW_SIZE; i++) {
                row[i] = (int16_t)(row[i] + weight * bytes[i]);
            }
        }
    }
}

void karst_cave_margins(karst_caves caves, karst_int3 first, int32_t count, int16_t *values) {
    int32_t skipped = first.x & 3;
    int32_t spans = (skipped + count + 3) / 4;
    int16_t wide[WIDE_ROW_SIZE] = {0};
    blend_wide_row(caves, first, spans + 1, wide);
    int16_t blended[CAVE_ROW_SIZE] = {0};
    for (int32_t span = 0; span < spans; span++) {
        for (int32_t i = 0; i < 4; i++) {
            blended[4 * span + i] = (int16_t)(wide[span] * (4 - i) + wide[span + 1] * i);
        }
    }
    hash_row(caves, 1, first, count, values);
    for (int32_t i = 0; i < count; i++) {
        values[i] = (int16_t)(8 * values[i] + blended[skipped + i] - MARGIN_THRESHOLD);
    }
}

void karst_cave_veins(karst_caves caves, karst_int3 first, int32_t count, int16_t *values) {
    hash_row(caves, 2, first, count, values);
}

// Upper bounds of the margin at the corners of one plane of cells.
typedef struct margin_plane {
    int16_t rows[SAMPLES][CAVE_ROW_SIZE];
} margin_plane;

static void blend_rows(const int16_t *restrict from, const int16_t *restrict to, int16_t steps,
                       int shift, int16_t *restrict row) {
    for (int x = 0; x < CAVE_ROW_SIZE; x++) {
        // The mask changes nothing, but lets the compiler shift in lanes of 16 bits.
        row[x] = blend_up(from[x], to[x], steps, shift & 3);
    }
}

// Spreads lattice points over a row, 2^shift cells apart.
static ALWAYS_INLINE void spread_points(const int16_t *restrict points, int shift,
                                        int16_t *restrict row) {
    for (int point = 0; point < KARST_CHUNK_SIZE >> shift; point++) {
        for (int steps = 0; steps < 1 << shift; steps++) {
            row[(point << shift) + steps] =
                blend_up(points[point], points[point + 1], (int16_t)steps, shift);
        }
    }
    row[KARST_CHUNK_SIZE] = points[KARST_CHUNK_SIZE >> shift];
}

// `first` is a lattice point.
static ALWAYS_INLINE void sample_plane(karst_caves caves, karst_int3 first, int shift,
                                       margin_plane *plane) {
    int32_t spacing = 1 << shift;
    for (int32_t y = 0; y < SAMPLES; y += spacing, first.y++) {
        int16_t points[CAVE_ROW_SIZE];
        karst_cave_margins(caves, first, (KARST_CHUNK_SIZE >> shift) + 1, points);
        spread_points(points, shift, plane->rows[y]);
        for (int16_t steps = 1; y != 0 && steps < spacing; steps++) {
            blend_rows(plane->rows[y - spacing], plane->rows[y], steps, shift,
                       plane->rows[y - spacing + steps]);
        }
    }
}

// Bit x is set if the blend of two rows is not negative at x or at x + 1.
static uint64_t solid_edges(karst_simd simd, const int16_t *from, const int16_t *to, int16_t steps,
                            int shift) {
#ifdef KARST_X86_64
    if (simd >= SIMD_AVX2) {
        return karst_cave_solid_edges_avx2(from, to, steps, shift);
    }
#endif
    (void)simd;
    int16_t row[CAVE_ROW_SIZE];
    blend_rows(from, to, steps, shift, row);
    uint64_t edges = 0;
    for (int x = 0; x < KARST_CHUNK_SIZE; x++) {
        edges |= (uint64_t)(MAX(row[x], row[x + 1]) >= 0) << x;
    }
    return edges;
}

static ALWAYS_INLINE void find_solid(karst_caves caves, karst_int3 first_cell, int shift,
                                     karst_rows *solid) {
    karst_int3 point = int3_shift_down(first_cell, shift);
    margin_plane planes[2] = {0};
    uint64_t edges[2][SAMPLES];
    for (int32_t z = 0; z < SAMPLES; z++) {
        // Sample z lies 1 to 2^shift steps past one plane of the lattice, on the way to the next.
        int32_t next = ((z - 1) >> shift) + 1;
        int16_t steps = (int16_t)(((z - 1) & ((1 << shift) - 1)) + 1);
        if (z == 0 || steps == 1) {
            sample_plane(caves, (karst_int3){point.x, point.y, point.z + next}, shift,
                         &planes[next % 2]);
        }
        for (int32_t y = 0; y < SAMPLES; y++) {
            edges[z % 2][y] = solid_edges(caves.simd, planes[1 - next % 2].rows[y],
                                          planes[next % 2].rows[y], steps, shift);
        }
        for (int32_t y = 0; z != 0 && y < KARST_CHUNK_SIZE; y++) {
            solid->words[z - 1][y] = edges[0][y] | edges[0][y + 1] | edges[1][y] | edges[1][y + 1];
        }
    }
}

// Each level has loops of its own, whose lengths the compiler knows.
void karst_cave_coarse_solid(karst_caves caves, karst_int3 first_cell, int32_t level,
                             karst_rows *solid) {
    switch (CAVE_LATTICE_SHIFT - level) {
    case 3:
        find_solid(caves, first_cell, 3, solid);
        break;
    case 2:
        find_solid(caves, first_cell, 2, solid);
        break;
    case 1:
        find_solid(caves, first_cell, 1, solid);
        break;
    default:
        find_solid(caves, first_cell, 0, solid);
    }
    solid->is_used = true;
    karst_rows_fold(solid);
}
