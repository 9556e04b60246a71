// One bit for each cell of a chunk, as rows along x.
#include "generate/rows.h"

#include <math.h>
#include <string.h>

// The cells from `first` up to `end`, of those in a chunk.
typedef struct span {
    int32_t first, end;
} span;

// One axis of an ellipsoid, measured from the cell that holds its anchor.
typedef struct ellipsoid_axis {
    float centre;        // In cells, less a half, so that cell n's centre is at n.
    int32_t anchor_cell; // From the chunk's first.
} ellipsoid_axis;

static ellipsoid_axis measure(int32_t anchor, float offset, int32_t first_cell, int32_t level) {
    float within = (float)(anchor & ((1 << level) - 1));
    return (ellipsoid_axis){(within + offset) / (float)(1 << level) - 0.5F,
                            (anchor >> level) - first_cell};
}

static int32_t round_down(float value) {
    int32_t whole = (int32_t)value;
    return whole - (value < (float)whole);
}

static span span_within(ellipsoid_axis axis, float reach) {
    int32_t first = axis.anchor_cell + round_down(axis.centre - reach) + 1;
    int32_t end = axis.anchor_cell + round_down(axis.centre + reach) + 1;
    return (span){MAX(first, 0), MIN(end, KARST_CHUNK_SIZE)};
}

static float offset_of(ellipsoid_axis axis, int32_t cell) {
    return (float)(cell - axis.anchor_cell) - axis.centre;
}

// An ellipsoid in the cells of a chunk.
typedef struct placed_ellipsoid {
    float radius, flatness;
    ellipsoid_axis x, y, z;
    span xs, ys, zs;
} placed_ellipsoid;

// False if the ellipsoid is more than `margin` cells from the chunk.
static bool place_ellipsoid(karst_box cells, int32_t level, karst_int3 anchor,
                            karst_ellipsoid ellipsoid, float margin, placed_ellipsoid *placed) {
    placed->radius = ellipsoid.radius / (float)(1 << level);
    placed->flatness = ellipsoid.radius / ellipsoid.half_height;
    placed->x = measure(anchor.x, ellipsoid.x, cells.min.x, level);
    placed->y = measure(anchor.y, ellipsoid.y, cells.min.y, level);
    placed->z = measure(anchor.z, ellipsoid.z, cells.min.z, level);
    placed->xs = span_within(placed->x, placed->radius + margin);
    placed->ys = span_within(placed->y, placed->radius / placed->flatness + margin);
    placed->zs = span_within(placed->z, placed->radius + margin);
    return placed->xs.first < placed->xs.end && placed->ys.first < placed->ys.end &&
           placed->zs.first < placed->zs.end;
}

// The ellipsoid is a squashed sphere, so a distance is the sphere's over the length of its
// gradient.
static void gauge_row(const placed_ellipsoid *ellipsoid, float dy, float dz, int8_t *row) {
    float squashed = dy * ellipsoid->flatness;
    float across = dz * dz + squashed * squashed + 0x1p-20F;
    float steeper = squashed * squashed * (ellipsoid->flatness * ellipsoid->flatness - 1);
    float radius = ellipsoid->radius;
    ellipsoid_axis along_x = ellipsoid->x;
    for (int32_t x = ellipsoid->xs.first, end = ellipsoid->xs.end; x < end; x++) {
        float dx = offset_of(along_x, x);
        float squared = dx * dx + across;
        float distance = (squared - radius * sqrtf(squared)) / sqrtf(squared + steeper);
        int32_t raised = (int32_t)(distance * KARST_DISTANCE_ONE + (KARST_DISTANCE_LIMIT + 0.5F));
        row[x] = (int8_t)MIN(row[x], MAX(raised, 0) - KARST_DISTANCE_LIMIT);
    }
}

void karst_ellipsoid_gauge(karst_ellipsoid_distances *distances, karst_box cells, int32_t level,
                           karst_int3 anchor, karst_ellipsoid ellipsoid) {
    placed_ellipsoid placed;
    if (!place_ellipsoid(cells, level, anchor, ellipsoid,
                         (float)KARST_DISTANCE_LIMIT / KARST_DISTANCE_ONE, &placed)) {
        return;
    }
    if (!distances->is_used) {
        memset(distances->cells, KARST_DISTANCE_LIMIT, sizeof distances->cells);
        distances->is_used = true;
    }
    for (int32_t z = placed.zs.first; z < placed.zs.end; z++) {
        for (int32_t y = placed.ys.first; y < placed.ys.end; y++) {
            gauge_row(&placed, offset_of(placed.y, y), offset_of(placed.z, z),
                      distances->cells[z][y]);
        }
    }
}

void karst_rows_draw(karst_rows *rows, karst_box cells, int32_t level, karst_int3 anchor,
                     karst_ellipsoid ellipsoid) {
    placed_ellipsoid placed;
    if (!place_ellipsoid(cells, level, anchor, ellipsoid, 0, &placed)) {
        return;
    }
    if (!rows->is_used) {
        memset(rows->words, 0, sizeof rows->words);
        rows->is_used = true;
    }
    for (int32_t z = placed.zs.first; z < placed.zs.end; z++) {
        float dz = offset_of(placed.z, z);
        for (int32_t y = placed.ys.first; y < placed.ys.end; y++) {
            float dy = offset_of(placed.y, y) * placed.flatness;
            float left = placed.radius * placed.radius - dz * dz - dy * dy;
            span row = left > 0 ? span_within(placed.x, sqrtf(left)) : (span){0, 0};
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
