// The tuned kernel for one octave of noise, for any width of vector.
// It is compiled once for each instruction set.
#ifndef KARST_FIELD_OCTAVE_LANES_H
#define KARST_FIELD_OCTAVE_LANES_H

#include "field/octave.h"

#ifdef __AVX512F__
#include "field/lanes_avx512.h"
#else
#include "field/lanes_avx2.h"
#endif

// Lines are found for several rows at a time, so that no row waits for its own.
enum { ROW_BATCH = 16 };

// What a line gives one vector of columns, whatever the row. Value noise keeps one term, Perlin
// noise a slope, and simplex noise a slope for each side.
typedef struct line_terms {
    lanes slopes[2][3];
} line_terms;

static ALWAYS_INLINE lanes blend_sides(const karst_noise_columns *columns, int32_t x, lanes left,
                                       lanes right) {
    return lanes_add(lanes_multiply(left, lanes_load(&columns->weights[0][x])),
                     lanes_multiply(right, lanes_load(&columns->weights[1][x])));
}

static ALWAYS_INLINE void hash_line(karst_noise_kind kind, bool is_flat, const lane_table *tables,
                                    const karst_noise_columns *columns, int32_t x, uint32_t hash,
                                    line_terms *terms) {
    int axes = is_flat ? 2 : 3;
    lanes sides[2][3];
    for (uint32_t side = 0; side < 2; side++) {
        lane_bits bits = lanes_hash(&columns->hashes[x], side * LATTICE_X, hash, NOISE_SCRAMBLE);
        for (int axis = 0; axis < axes; axis++) {
            sides[side][axis] = lanes_look_up(tables[axis], bits);
        }
        sides[side][0] =
            kind == KARST_NOISE_VALUE
                ? lanes_from_bits(bits)
                : lanes_multiply(sides[side][0], lanes_load(&columns->offsets[side][x]));
    }
    for (int axis = 0; axis < (kind == KARST_NOISE_VALUE ? 1 : axes); axis++) {
        if (kind == KARST_NOISE_SIMPLEX) {
            terms->slopes[0][axis] = sides[0][axis];
            terms->slopes[1][axis] = sides[1][axis];
        } else {
            terms->slopes[0][axis] = blend_sides(columns, x, sides[0][axis], sides[1][axis]);
        }
    }
}

// A karst_noise_line, in every lane.
typedef struct line_lanes {
    lanes offsets[2];
    lanes weight;
} line_lanes;

static ALWAYS_INLINE lanes rise(bool is_flat, const lanes slope[3], const line_lanes *line) {
    lanes sum = lanes_add(slope[0], lanes_multiply(slope[1], line->offsets[0]));
    return is_flat ? sum : lanes_add(sum, lanes_multiply(slope[2], line->offsets[1]));
}

static ALWAYS_INLINE lanes bump(bool is_flat, const float *weights, const lanes slope[3],
                                const line_lanes *line) {
    lanes weight = lanes_load(weights);
    lanes left = lanes_subtract(lanes_max(line->weight, weight), weight);
    lanes square = lanes_multiply(left, left);
    return lanes_multiply(lanes_multiply(square, square), rise(is_flat, slope, line));
}

static ALWAYS_INLINE lanes line_share(karst_noise_kind kind, bool is_flat,
                                      const karst_noise_columns *columns, int32_t x,
                                      const line_terms *terms, const line_lanes *line) {
    if (kind == KARST_NOISE_SIMPLEX) {
        return lanes_add(bump(is_flat, &columns->weights[0][x], terms->slopes[0], line),
                         bump(is_flat, &columns->weights[1][x], terms->slopes[1], line));
    }
    return lanes_multiply(kind == KARST_NOISE_VALUE ? terms->slopes[0][0]
                                                    : rise(is_flat, terms->slopes[0], line),
                          line->weight);
}

typedef struct line_cache {
    line_terms terms[NOISE_STRIP / LANES][NOISE_MAX_LINES];
    lane_table tables[3];
    uint64_t hashes[NOISE_MAX_LINES]; // Of the lines that `terms` holds; no hash at first.
} line_cache;

static ALWAYS_INLINE const karst_noise_columns *columns_for(const karst_noise_strip *strip,
                                                            karst_noise_kind kind, int slot) {
    return &strip->phases[kind == KARST_NOISE_SIMPLEX ? slot : 0];
}

static ALWAYS_INLINE void refresh_cache(const karst_noise_strip *strip, karst_noise_kind kind,
                                        bool is_flat, const karst_noise_line *lines,
                                        line_cache *cache) {
    int32_t width = strip->count.x;
    const lane_table tables[3] = {cache->tables[0], cache->tables[1], cache->tables[2]};
    for (int slot = 0; slot < line_count(kind, is_flat); slot++) {
        uint32_t hash = lines[slot].hash;
        if (cache->hashes[slot] == hash) {
            continue;
        }
        cache->hashes[slot] = hash;
        for (int32_t x = 0, vector = 0; x < width; x += LANES, vector++) {
            hash_line(kind, is_flat, tables, columns_for(strip, kind, slot), x, hash,
                      &cache->terms[vector][slot]);
        }
    }
}

static ALWAYS_INLINE void sample_row(const karst_noise_strip *strip, karst_noise_kind kind,
                                     bool is_flat, const karst_noise_line *lines,
                                     const line_cache *cache, float *row) {
    line_lanes spread[NOISE_MAX_LINES];
    for (int slot = 0; slot < line_count(kind, is_flat); slot++) {
        spread[slot] =
            (line_lanes){{lanes_splat(lines[slot].offsets[0]), lanes_splat(lines[slot].offsets[1])},
                         lanes_splat(lines[slot].weight)};
    }
    int32_t width = strip->count.x;
    bool is_first = strip->is_first;
    bool is_ridged = strip->octave->is_ridged;
    lanes gain = lanes_splat(strip->octave->gain);
    lanes start = lanes_splat(is_ridged ? 1.0F : 0.0F);
    for (int32_t x = 0, vector = 0; x < width; x += LANES, vector++) {
        const line_terms *terms = cache->terms[vector];
        lanes sum = line_share(kind, is_flat, strip->phases, x, &terms[0], &spread[0]);
        for (int slot = 1; slot < line_count(kind, is_flat); slot++) {
            sum = lanes_add(sum, line_share(kind, is_flat, columns_for(strip, kind, slot), x,
                                            &terms[slot], &spread[slot]));
        }
        lanes share = lanes_multiply(is_ridged ? lanes_absolute(sum) : sum, gain);
        lanes before = is_first ? start : lanes_load_up_to(row + x, width - x);
        lanes_store_up_to(row + x, width - x, lanes_add(before, share));
    }
}

static ALWAYS_INLINE void sample_rows(const karst_noise_strip *strip, karst_noise_kind kind,
                                      bool is_flat) {
    line_cache cache;
    for (int axis = 0; axis < 3; axis++) {
        cache.tables[axis] = lanes_table(karst_noise_slopes[is_flat][axis]);
    }
    for (int slot = 0; slot < NOISE_MAX_LINES; slot++) {
        cache.hashes[slot] = UINT64_MAX;
    }
    float *row = strip->samples;
    int32_t y = 0;
    for (int32_t z = 0; z < strip->count.z;) {
        karst_noise_line batch[ROW_BATCH][NOISE_MAX_LINES];
        int rows = 0;
        for (; rows < ROW_BATCH && z < strip->count.z; rows++) {
            find_lines(strip, kind, is_flat, y, z, batch[rows]);
            if (++y == strip->count.y) {
                y = 0;
                z++;
            }
        }
        for (int i = 0; i < rows; i++, row += strip->row_stride) {
            refresh_cache(strip, kind, is_flat, batch[i], &cache);
            sample_row(strip, kind, is_flat, batch[i], &cache, row);
        }
    }
}

static ALWAYS_INLINE void sample_kind(const karst_noise_strip *strip, karst_noise_kind kind) {
    if (strip->octave->is_flat) {
        sample_rows(strip, kind, true);
    } else {
        sample_rows(strip, kind, false);
    }
}

// Gives each kind and dimension a loop of its own.
static inline void sample_strip(const karst_noise_strip *strip) {
    if (strip->octave->kind == KARST_NOISE_VALUE) {
        sample_kind(strip, KARST_NOISE_VALUE);
    } else if (strip->octave->kind == KARST_NOISE_PERLIN) {
        sample_kind(strip, KARST_NOISE_PERLIN);
    } else {
        sample_kind(strip, KARST_NOISE_SIMPLEX);
    }
}

#endif
