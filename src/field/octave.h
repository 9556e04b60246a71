// One octave of noise, laid out for grids.
//
// Every lattice here is a bundle of lines along x. A row of samples is near at most four of those
// lines, and on each line a sample feels only the point to its left and the one to its right. So
// the search for lines is done once a row, the search for points once a column, and a line's hashes
// last for as long as the rows stay near it. Simplex noise (Perlin, 2001) fits because its lattice
// is turned to put a shortest edge along x: in three dimensions the lines then cross the y-z plane
// in the triangles of two-dimensional simplex noise, and start a third of an edge apart.
#ifndef KARST_FIELD_OCTAVE_H
#define KARST_FIELD_OCTAVE_H

#include "base/wide.h"
#include "field/lattice.h"

#include <karst/noise.h>

enum {
    NOISE_POSITION_BITS = 30, // The fraction of a position in voxels,
    NOISE_RATE_BITS = 40,     // of a rate in cells a voxel,
    NOISE_CELL_BITS = 23,     // and of a position in cells, which a float holds exactly.
    NOISE_MAX_LINES = 4,
    NOISE_MAX_PHASES = 3,
    NOISE_STRIP = 128, // The most columns that a kernel is given.
    NOISE_PADDING = 16,
    NOISE_SLOPES = 8,
};

#define NOISE_SCRAMBLE LATTICE_FIRST_MIX // A point takes the top bits of its hash times this.
#define SIMPLEX_REACH 0.5F               // The square of a bump's radius.
#define SIMPLEX_UNSKEW 0.211324865F      // (3 - √3) / 6.

typedef struct karst_octave {
    karst_noise_kind kind;
    bool is_flat; // Two dimensions.
    bool is_ridged;
    uint64_t along, across, skew; // Rates.
    uint64_t shifts[3];           // In cells. A seed is only a place in one endless lattice.
    float gain;
} karst_octave;

// Where the columns lie between the points of a line. [0] is for the left point, [1] for the right.
typedef struct karst_noise_columns {
    _Alignas(64) uint32_t hashes[NOISE_STRIP]; // Of the left point's x.
    float offsets[2][NOISE_STRIP];
    float weights[2][NOISE_STRIP]; // For simplex noise, the squares of the offsets.
} karst_noise_columns;

// Where a row lies beside a line.
typedef struct karst_noise_line {
    uint32_t hash;
    float offsets[2];
    float weight; // For simplex noise, what is left of the reach for the offset along x.
} karst_noise_line;

// One octave's pass over some columns of a grid.
typedef struct karst_noise_strip {
    karst_noise_columns phases[NOISE_MAX_PHASES]; // Set up to a multiple of NOISE_PADDING.
    const karst_octave *octave;
    int64_t first[3], step[3]; // Positions.
    karst_int3 count;
    size_t row_stride;
    float *samples;
    bool is_first; // The first octave sets the samples, and the others add to them.
} karst_noise_strip;

void karst_noise_strip_reference(const karst_noise_strip *strip);
void karst_noise_strip_avx2(const karst_noise_strip *strip);
void karst_noise_strip_avx512(const karst_noise_strip *strip);

// Unit vectors by component: x, then the two across. A point's bits 28 to 30 choose one, and bit 31
// turns it round. [1] is for two dimensions.
extern const float karst_noise_slopes[2][3][NOISE_SLOPES];

static inline uint64_t to_cells(int64_t position, uint64_t rate) {
    enum { SHIFT = NOISE_POSITION_BITS + NOISE_RATE_BITS - NOISE_CELL_BITS };
    karst_wide product = wide_multiply((uint64_t)position, rate);
    uint64_t high = product.high - (position < 0 ? rate : 0);
    return high << (64 - SHIFT) | product.low >> SHIFT;
}

static inline float cell_fraction(uint64_t cells) {
    return (float)(int32_t)(cells & ((1 << NOISE_CELL_BITS) - 1)) * (1.0F / (1 << NOISE_CELL_BITS));
}

// 6t^5 - 15t^4 + 10t^3 (Perlin, 2002).
static inline float fade(float t) {
    return t * t * t * (t * (t * 6 - 15) + 10);
}

static inline int line_count(karst_noise_kind kind, bool is_flat) {
    if (is_flat) {
        return 2;
    }
    return kind == KARST_NOISE_SIMPLEX ? 3 : 4;
}

// The functions below put each line in a slot that it keeps for all the rows near it. For simplex
// noise the slot is also the line's phase.

static ALWAYS_INLINE void find_flat_lines(const karst_octave *octave, bool is_simplex, int64_t z,
                                          karst_noise_line *lines) {
    uint64_t v = to_cells(z, octave->across) + octave->shifts[2];
    float fraction = cell_fraction(v);
    float far_weight = fade(fraction);
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t k = (uint32_t)(v >> NOISE_CELL_BITS) + side;
        karst_noise_line line = {
            k * LATTICE_Z, {fraction - (float)side, 0}, side ? far_weight : 1 - far_weight};
        if (is_simplex) {
            line.offsets[0] *= 0.707106781F; // The height of a triangle, and the reach.
            line.weight = SIMPLEX_REACH - line.offsets[0] * line.offsets[0];
        }
        lines[k % 2] = line;
    }
}

static ALWAYS_INLINE void find_square_lines(const karst_octave *octave, int64_t y, int64_t z,
                                            karst_noise_line *lines) {
    uint64_t u = to_cells(y, octave->across) + octave->shifts[1];
    uint64_t v = to_cells(z, octave->across) + octave->shifts[2];
    const float fractions[2] = {cell_fraction(u), cell_fraction(v)};
    const float fades[2] = {fade(fractions[0]), fade(fractions[1])};
    for (uint32_t corner = 0; corner < 4; corner++) {
        uint32_t up = corner % 2;
        uint32_t back = corner / 2;
        uint32_t j = (uint32_t)(u >> NOISE_CELL_BITS) + up;
        uint32_t k = (uint32_t)(v >> NOISE_CELL_BITS) + back;
        lines[j % 2 + k % 2 * 2] =
            (karst_noise_line){j * LATTICE_Y ^ k * LATTICE_Z,
                               {fractions[0] - (float)up, fractions[1] - (float)back},
                               (up ? fades[0] : 1 - fades[0]) * (back ? fades[1] : 1 - fades[1])};
    }
}

static ALWAYS_INLINE void find_triangle_lines(const karst_octave *octave, int64_t y, int64_t z,
                                              karst_noise_line *lines) {
    static const float steps[2] = {0, 1};
    static const uint8_t modulo_three[5] = {0, 1, 2, 0, 1};
    uint64_t skew = to_cells(y + z, octave->skew);
    uint64_t u = to_cells(y, octave->across) + skew + octave->shifts[1];
    uint64_t v = to_cells(z, octave->across) + skew + octave->shifts[2];
    uint64_t phase = ((u >> NOISE_CELL_BITS) + (v >> NOISE_CELL_BITS)) % 3;
    const float fractions[2] = {cell_fraction(u), cell_fraction(v)};
    uint32_t u_first = u << (64 - NOISE_CELL_BITS) > v << (64 - NOISE_CELL_BITS);
    for (uint32_t corner = 0; corner < 3; corner++) {
        uint32_t up = corner == 1 ? u_first : corner / 2;
        uint32_t back = corner - up;
        uint32_t j = (uint32_t)(u >> NOISE_CELL_BITS) + up;
        uint32_t k = (uint32_t)(v >> NOISE_CELL_BITS) + back;
        float unskew = (fractions[0] + fractions[1] - (float)corner) * SIMPLEX_UNSKEW;
        float dy = fractions[0] - steps[up] - unskew;
        float dz = fractions[1] - steps[back] - unskew;
        lines[modulo_three[phase + corner]] = (karst_noise_line){
            j * LATTICE_Y ^ k * LATTICE_Z, {dy, dz}, SIMPLEX_REACH - dy * dy - dz * dz};
    }
}

// The lines near row (y, z) of a strip.
static ALWAYS_INLINE void find_lines(const karst_noise_strip *strip, karst_noise_kind kind,
                                     bool is_flat, int32_t y, int32_t z, karst_noise_line *lines) {
    int64_t at_y = strip->first[1] + y * strip->step[1];
    int64_t at_z = strip->first[2] + z * strip->step[2];
    if (is_flat) {
        find_flat_lines(strip->octave, kind == KARST_NOISE_SIMPLEX, at_z, lines);
    } else if (kind == KARST_NOISE_SIMPLEX) {
        find_triangle_lines(strip->octave, at_y, at_z, lines);
    } else {
        find_square_lines(strip->octave, at_y, at_z, lines);
    }
}

#endif
