// One bit for each cell of a chunk, as rows along x.
#include "generate/rows.h"

#include <math.h>
#include <string.h>

// The cells from `first` up to `end`, of those in a chunk.
typedef struct span {
    int32_t first, end;
} span;

// One axis of a blob, measured from the cell that holds its anchor.
typedef struct blob_axis {
    float centre;        // In cells, less a half, so that cell n's centre is at n.
    int32_t anchor_cell; // From the chunk's first.
} blob_axis;

static blob_axis measure(int32_t anchor, float offset, int32_t first_cell, int32_t level) {
    float within = (float)(anchor & ((1 << level) - 1));
    return (blob_axis){(within + offset) / (float)(1 << level) - 0.5F,
                       (anchor >> level) - first_cell};
}

static int32_t round_down(float value) {
    int32_t whole = (int32_t)value;
    return whole - (value < (float)whole);
}

static span span_within(blob_axis axis, float reach) {
    int32_t first = axis.anchor_cell + round_down(axis.centre - reach) + 1;
    int32_t end = axis.anchor_cell + round_down(axis.centre + reach) + 1;
    return (span){MAX(first, 0), MIN(end, KARST_CHUNK_SIZE)};
}

static float offset_of(blob_axis axis, int32_t cell) {
    return (float)(cell - axis.anchor_cell) - axis.centre;
}

void karst_rows_draw(karst_rows *rows, karst_box cells, int32_t level, karst_int3 anchor,
                     karst_blob blob) {
    float radius = blob.radius / (float)(1 << level);
    float flatness = blob.radius / blob.half_height;
    blob_axis along_x = measure(anchor.x, blob.x, cells.min.x, level);
    blob_axis along_y = measure(anchor.y, blob.y, cells.min.y, level);
    blob_axis along_z = measure(anchor.z, blob.z, cells.min.z, level);
    span xs = span_within(along_x, radius);
    span ys = span_within(along_y, radius / flatness);
    span zs = span_within(along_z, radius);
    if (xs.first >= xs.end || ys.first >= ys.end || zs.first >= zs.end) {
        return;
    }
    if (!rows->is_used) {
        memset(rows->words, 0, sizeof rows->words);
        rows->is_used = true;
    }
    for (int32_t z = zs.first; z < zs.end; z++) {
        float dz = offset_of(along_z, z);
        for (int32_t y = ys.first; y < ys.end; y++) {
            float dy = offset_of(along_y, y) * flatness;
            float left = radius * radius - dz * dz - dy * dy;
            span row = left > 0 ? span_within(along_x, sqrtf(left)) : (span){0, 0};
            if (row.first < row.end) {
                rows->words[z][y] |= UINT64_MAX >> (64 - (row.end - row.first)) << row.first;
            }
        }
    }
}

// Swaps the high blocks of `low` with the low blocks of `high`.
static void swap_blocks(uint64_t *low, uint64_t *high, int bits, uint64_t low_blocks) {
    uint64_t swapped = (*low >> bits ^ *high) & low_blocks;
    *low ^= swapped << bits;
    *high ^= swapped;
}

// Swaps byte i of word j with byte j of word i.
static void transpose_bytes(uint64_t words[8]) {
    for (int i = 0; i < 4; i++) {
        swap_blocks(&words[i], &words[i + 4], 32, UINT32_MAX);
    }
    for (int i = 0; i < 4; i++) {
        swap_blocks(&words[i + (i & 2)], &words[i + (i & 2) + 2], 16, 0x0000FFFF0000FFFFU);
    }
    for (int i = 0; i < 8; i += 2) {
        swap_blocks(&words[i], &words[i + 1], 8, 0x00FF00FF00FF00FFU);
    }
}

void karst_rows_fold(karst_rows *rows) {
    for (int z = 0; rows->is_used && z < KARST_CHUNK_SIZE; z++) {
        for (int y = 0; y < KARST_CHUNK_SIZE; y += 8) {
            transpose_bytes(&rows->words[z][y]);
        }
    }
}
