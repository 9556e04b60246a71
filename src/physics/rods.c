// Reading a prefab's bricks into rods.
#include "physics/rods.h"

#include "voxel/pieces.h"

// With room for the bricks' alignment.
enum {
    ROW_WORDS = KARST_MAX_DEBRIS_SIZE / 64 + 1,
    SLICE_WORDS = ROW_WORDS * (KARST_MAX_DEBRIS_SIZE + KARST_BRICK_SIZE),
};

// The bits of one layer of bricks.
typedef struct slab {
    uint64_t words[KARST_BRICK_SIZE * SLICE_WORDS];
} slab;

static uint64_t *row_at(slab *bits, int32_t y, int32_t z) {
    return &bits->words[z * SLICE_WORDS + y * ROW_WORDS];
}

karst_result karst_check_debris_size(const karst_prefab *prefab) {
    karst_box box = prefab->solid_box;
    long long x = (long long)box.max.x - box.min.x, y = (long long)box.max.y - box.min.y,
              z = (long long)box.max.z - box.min.z;
    if (MAX(x, MAX(y, z)) > KARST_MAX_DEBRIS_SIZE) {
        return FAIL(KARST_ERROR_LIMIT,
                    "the piece spans %lld by %lld by %lld voxels, and the limit is %d", x, y, z,
                    KARST_MAX_DEBRIS_SIZE);
    }
    return KARST_OK;
}

static void read_slab(const karst_prefab *prefab, karst_box bricks, slab *bits) {
    size_t height = (size_t)(bricks.max.y - bricks.min.y) * KARST_BRICK_SIZE;
    for (int32_t z = 0; z < KARST_BRICK_SIZE; z++) {
        memset(row_at(bits, 0, z), 0, height * ROW_WORDS * sizeof(uint64_t));
    }
    FOR_EACH_IN_BOX (at, bricks) {
        karst_mask solid = brick_solid(prefab_brick(prefab, at));
        karst_int3 first = int3_scale(int3_subtract(at, bricks.min), KARST_BRICK_SIZE);
        mask_add_to_rows(&solid, row_at(bits, first.y, 0) + first.x / 64, ROW_WORDS, SLICE_WORDS,
                         first.x % 64);
    }
}

// `first` is the place of the row's lowest bit.
static karst_result add_row(const uint64_t *row, karst_int3 first, karst_heap *heap,
                            karst_rods *rods) {
    karst_rod rod = {.y = (int16_t)first.y, .z = (int16_t)first.z};
    uint64_t carry = 0;
    for (int32_t word = 0; word < ROW_WORDS; word++) {
        for (uint64_t ends = row[word] ^ (row[word] << 1 | carry); ends != 0; ends &= ends - 1) {
            uint32_t bit = lowest_bit(ends);
            rod.from = rod.to;
            rod.to = (int16_t)(first.x + 64 * word + (int32_t)bit);
            TRY(row[word] >> bit & 1 ? KARST_OK : ARRAY_APPEND(heap, rods, rod));
        }
        carry = row[word] >> 63;
    }
    return KARST_OK;
}

static karst_result read_rods(const karst_prefab *prefab, karst_heap *heap, slab *bits,
                              karst_rods *rods) {
    const karst_box solid = prefab->solid_box, bricks = box_coarsen(solid, BRICK_SHIFT);
    for (int32_t z = bricks.min.z; z < bricks.max.z; z++) {
        karst_box layer = {{bricks.min.x, bricks.min.y, z}, {bricks.max.x, bricks.max.y, z + 1}};
        read_slab(prefab, layer, bits);
        karst_int3 offset = int3_subtract(int3_scale(layer.min, KARST_BRICK_SIZE), solid.min);
        karst_box rows = {{0, 0, 0},
                          {1, (layer.max.y - layer.min.y) * KARST_BRICK_SIZE, KARST_BRICK_SIZE}};
        FOR_EACH_IN_BOX (row, rows) {
            TRY(add_row(row_at(bits, row.y, row.z), int3_add(row, offset), heap, rods));
        }
    }
    return KARST_OK;
}

karst_result karst_rods_read(const karst_prefab *prefab, karst_heap *heap, karst_rods *rods) {
    TRY(karst_check_debris_size(prefab));
    slab *bits = karst_allocate(heap, sizeof *bits);
    karst_result result = bits ? read_rods(prefab, heap, bits, rods) : FAIL_MEMORY();
    karst_release(heap, bits, sizeof *bits);
    return result;
}
