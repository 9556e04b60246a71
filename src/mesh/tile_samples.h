// Loads a tile from a caller's array, 32 samples at a time.
#ifndef KARST_MESH_TILE_SAMPLES_H
#define KARST_MESH_TILE_SAMPLES_H

#include "mesh/tile.h"
#include "mesh/words.h"

enum { RUN_SAMPLES = 32 };

typedef struct sample_run {
    words bytes[2]; // The materials' low and high bytes.
    words air;      // Bytes that are set where there is air.
} sample_run;

// The part of an array that a tile needs, in the tile's cells.
typedef struct sample_window {
    karst_sample_array array; // Its data is cell (0, 0, 0).
    int32_t low[3], high[3];
    bool meets_air; // The array ends where the layer around the cells should be.
} sample_window;

static sample_window open_window(const karst_tile *tile, const karst_block *block,
                                 const int32_t first[3]) {
    sample_window window = {.array = block->materials};
    window.array.data = sample_address(&block->materials, first[0], first[1], first[2]);
    for (int axis = 0; axis < 3; axis++) {
        window.low[axis] = MAX(tile->low[axis] - 1, -first[axis]);
        window.high[axis] = MIN(tile->high[axis] + 1, block->dimensions[axis] - first[axis]);
        window.meets_air |=
            window.low[axis] == tile->low[axis] || window.high[axis] == tile->high[axis];
    }
    return window;
}

static ALWAYS_INLINE sample_run load_run(karst_sample_type type, const char *address) {
    sample_run run;
    if (type == KARST_SAMPLE_UINT8) {
        run.bytes[0] = words_load(address);
        run.bytes[1] = words_splat(0);
    } else {
        words_split_bytes(address, &run.bytes[0], &run.bytes[1]);
    }
    run.air = words_zero_bytes(words_or(run.bytes[0], run.bytes[1]));
    return run;
}

// Gives a line of samples that is packed and at least a run long: the array's own if it can, or
// else a copy that repeats the last sample.
static ALWAYS_INLINE const char *packed_line(karst_sample_type type, const char *line,
                                             ptrdiff_t stride, int32_t count, char *copy) {
    size_t width = sample_width(type);
    if (stride == (ptrdiff_t)width && count >= RUN_SAMPLES) {
        return line;
    }
    for (int32_t i = 0; i < count; i++) {
        memcpy(copy + i * width, line + i * stride, width);
    }
    for (int32_t i = count; i < RUN_SAMPLES; i++) {
        memcpy(copy + i * width, line + (count - 1) * stride, width);
    }
    return copy;
}

// The bits that any of 32 bytes has.
static uint32_t bits_in_any_byte(words bytes) {
    uint32_t bits = 0;
    for (uint32_t bit = 0; bit < 8; bit++) {
        bits |= (uint32_t)(words_byte_column(bytes, bit) != 0) << bit;
    }
    return bits;
}

static ALWAYS_INLINE karst_tile_survey survey_as(karst_sample_type type,
                                                 const sample_window *window) {
    int32_t count = window->high[0] - window->low[0];
    size_t last = (size_t)MAX(count - RUN_SAMPLES, 0);
    const size_t starts[3] = {0, last / 2, last}; // These runs overlap, and cover any line.
    words any[2] = {words_splat(0), words_splat(0)};
    words common[2] = {words_splat(UINT64_MAX), words_splat(UINT64_MAX)};
    words air = words_splat(0);
    char copy[2 * (TILE_CELLS + 2)];
    for (int32_t z = window->low[2]; z < window->high[2]; z++) {
        for (int32_t y = window->low[1]; y < window->high[1]; y++) {
            const char *line = sample_address(&window->array, window->low[0], y, z);
            line = packed_line(type, line, window->array.strides[0], count, copy);
            UNROLLED for (int i = 0; i < 3; i++) {
                sample_run run = load_run(type, line + starts[i] * sample_width(type));
                air = words_or(air, run.air);
                UNROLLED for (size_t byte = 0; byte < sample_width(type); byte++) {
                    any[byte] = words_or(any[byte], run.bytes[byte]);
                    common[byte] = words_and(common[byte], words_or(run.bytes[byte], run.air));
                }
            }
        }
    }
    karst_tile_survey survey = {.has_air = window->meets_air || words_used_lanes(air) != 0};
    for (size_t byte = 0; byte < sample_width(type); byte++) {
        words lacking = words_xor(common[byte], words_splat(UINT64_MAX));
        survey.any_bits |= bits_in_any_byte(any[byte]) << 8 * byte;
        survey.common_bits |= (bits_in_any_byte(lacking) ^ 0xFF) << 8 * byte;
    }
    return survey;
}

static karst_tile_survey survey_samples(const karst_tile *tile, const karst_block *block,
                                        const int32_t first[3]) {
    sample_window window = open_window(tile, block, first);
    return window.array.type == KARST_SAMPLE_UINT8 ? survey_as(KARST_SAMPLE_UINT8, &window)
                                                   : survey_as(KARST_SAMPLE_UINT16, &window);
}

// Lines of up to 64 samples, each of which becomes a word.
typedef struct sample_lines {
    const char *start;
    ptrdiff_t stride, line_stride;
    int32_t length, count;
    uint32_t first_bit;
} sample_lines;

// Writes one word of each plane for each line. The words of two lines are `spacing` apart.
static ALWAYS_INLINE void load_lines(karst_sample_type type, const karst_tile *tile,
                                     sample_lines lines, uint64_t *restrict word,
                                     ptrdiff_t spacing) {
    uint32_t second = (uint32_t)MAX(lines.length - RUN_SAMPLES, 0);
    uint64_t used = UINT64_MAX >> (TILE_CELLS - lines.length);
    uint32_t bit_count = tile->bit_count;
    char copy[2 * TILE_CELLS];
    for (int32_t i = 0; i < lines.count; i++, word += spacing) {
        const char *line = packed_line(type, lines.start + i * lines.line_stride, lines.stride,
                                       lines.length, copy);
        sample_run low = load_run(type, line);
        sample_run high = load_run(type, line + second * sample_width(type));
        uint64_t air = words_byte_column(low.air, 7) | (uint64_t)words_byte_column(high.air, 7)
                                                           << second;
        word[0] = (used & ~air) << lines.first_bit;
        for (size_t b = 0; b < bit_count; b++) {
            uint32_t bit = tile->bits[b];
            bool upper = type != KARST_SAMPLE_UINT8 && bit >= 8;
            uint64_t first = words_byte_column(upper ? low.bytes[1] : low.bytes[0], bit & 7);
            uint64_t rest = words_byte_column(upper ? high.bytes[1] : high.bytes[0], bit & 7);
            word[(1 + b) * PLANE_WORDS] = (first | rest << second) << lines.first_bit;
        }
    }
}

static void load_any_lines(const karst_tile *tile, karst_sample_type type, sample_lines lines,
                           uint64_t *word, ptrdiff_t spacing) {
    if (type == KARST_SAMPLE_UINT8) {
        load_lines(KARST_SAMPLE_UINT8, tile, lines, word, spacing);
    } else {
        load_lines(KARST_SAMPLE_UINT16, tile, lines, word, spacing);
    }
}

// Loads the three words of one side, in every sheet, from the samples at some x.
static void load_side(const karst_tile *tile, const sample_window *window, int32_t x, int side) {
    const karst_sample_array *array = &window->array;
    uint64_t *middle = sheet_at(tile->scratch->loaded, 0, window->low[2]) + side;
    for (int32_t word = -1; word <= 1; word++) {
        int32_t low = MAX(window->low[1], word * TILE_CELLS);
        int32_t high = MIN(window->high[1], (word + 1) * TILE_CELLS);
        if (low < high) {
            sample_lines lines = {.start = sample_address(array, x, low, window->low[2]),
                                  .stride = array->strides[1],
                                  .line_stride = array->strides[2],
                                  .length = high - low,
                                  .count = window->high[2] - window->low[2],
                                  .first_bit = (uint32_t)low % TILE_CELLS};
            load_any_lines(tile, array->type, lines, middle + word, SHEET_WORDS);
        }
    }
}

static void load_samples(const karst_tile *tile, const karst_block *block, const int32_t first[3]) {
    sample_window window = open_window(tile, block, first);
    int32_t low = MAX(window.low[0], 0);
    tile_clear(tile);
    for (int32_t z = window.low[2]; z < window.high[2]; z++) {
        sample_lines lines = {.start = sample_address(&window.array, low, window.low[1], z),
                              .stride = window.array.strides[0],
                              .line_stride = window.array.strides[1],
                              .length = MIN(window.high[0], TILE_CELLS) - low,
                              .count = window.high[1] - window.low[1],
                              .first_bit = (uint32_t)low};
        load_any_lines(tile, window.array.type, lines,
                       sheet_at(tile->scratch->loaded, 0, z) + window.low[1], 1);
    }
    if (window.low[0] < 0) {
        load_side(tile, &window, -1, SHEET_LOW_SIDE);
    }
    if (window.high[0] > TILE_CELLS) {
        load_side(tile, &window, TILE_CELLS, SHEET_HIGH_SIDE);
    }
}

#endif
