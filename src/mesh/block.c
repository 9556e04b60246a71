// A caller's block of samples, checked and ready to read.
#include "mesh/block.h"

#include "base/error.h"
#include "base/options.h"

#include <math.h>

static const karst_samples default_samples = {
    .materials = {.type = KARST_SAMPLE_UINT16},
    .distances = {.type = KARST_SAMPLE_FLOAT},
    .fills = {.type = KARST_SAMPLE_UINT8},
};

void karst_samples_init(karst_samples *samples, size_t size) {
    karst_options_write(samples, size, &default_samples, sizeof default_samples);
}

static karst_result check_axis(const karst_block *block, int axis) {
    int32_t samples = block->dimensions[axis];
    if (samples > KARST_MAX_SAMPLES) {
        return FAIL(KARST_ERROR_LIMIT, "the block has %d samples along %c, and the limit is %d",
                    samples, "xyz"[axis], KARST_MAX_SAMPLES);
    }
    if (samples <= 2 * (int64_t)block->padding) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "the block is too small to mesh: it has %d samples along %c, with a padding of "
                    "%d on each side",
                    samples, "xyz"[axis], block -> padding);
    }
    // The cells around the lowest voxel start one before it.
    if (block->origin[axis] < -KARST_COORDINATE_LIMIT - 1 ||
        block->origin[axis] > KARST_COORDINATE_LIMIT) {
        return FAIL(KARST_ERROR_LIMIT, "the block's origin has %c = %d, which is past 2^30",
                    "xyz"[axis], block -> origin[axis]);
    }
    return KARST_OK;
}

karst_result karst_block_describe(karst_block *block, const karst_samples *samples) {
    karst_samples given = default_samples;
    TRY(karst_options_read(&given, sizeof given, samples, "karst_samples"));
    *block = (karst_block){
        .dimensions = {given.dimensions.x, given.dimensions.y, given.dimensions.z},
        .origin = {given.origin.x, given.origin.y, given.origin.z},
        .padding = given.padding,
        .level = given.level,
        .materials = given.materials,
        .distances = given.distances,
        .fills = given.fills,
    };
    if (block->level < 0 || block->level > KARST_MAX_LEVEL) {
        return FAIL(KARST_ERROR_ARGUMENT, "the block's level is %d, and must be from 0 to %d",
                    block->level, KARST_MAX_LEVEL);
    }
    if (block->padding < 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "the block's padding is %d, and cannot be negative",
                    block->padding);
    }
    for (int axis = 0; axis < 3; axis++) {
        TRY(check_axis(block, axis));
    }
    return KARST_OK;
}

// Spells out the strides of a packed array, and moves its start `cut` samples in on each axis.
static void settle_array(karst_sample_array *array, const int32_t dimensions[3], int32_t cut) {
    if (!array->data) {
        return;
    }
    if (array->strides[0] == 0 && array->strides[1] == 0 && array->strides[2] == 0) {
        array->strides[0] = (ptrdiff_t)sample_width(array->type);
        array->strides[1] = array->strides[0] * dimensions[0];
        array->strides[2] = array->strides[1] * dimensions[1];
    }
    array->data = sample_address(array, cut, cut, cut);
}

karst_result karst_block_open(karst_block *block, const karst_samples *samples,
                              int32_t most_padding) {
    TRY(karst_block_describe(block, samples));
    if (!block->materials.data && !block->distances.data) {
        return FAIL(KARST_ERROR_ARGUMENT, "the block has neither materials nor distances");
    }
    if (block->materials.data && block->materials.type != KARST_SAMPLE_UINT8 &&
        block->materials.type != KARST_SAMPLE_UINT16) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "materials must be KARST_SAMPLE_UINT8 or KARST_SAMPLE_UINT16");
    }
    if (block->distances.data && block->distances.type != KARST_SAMPLE_INT8 &&
        block->distances.type != KARST_SAMPLE_FLOAT) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "distances must be KARST_SAMPLE_INT8 or KARST_SAMPLE_FLOAT");
    }
    if (block->fills.data && block->fills.type != KARST_SAMPLE_UINT8) {
        return FAIL(KARST_ERROR_ARGUMENT, "fill levels must be KARST_SAMPLE_UINT8");
    }
    int32_t cut = MAX(block->padding - most_padding, 0);
    settle_array(&block->materials, block->dimensions, cut);
    settle_array(&block->distances, block->dimensions, cut);
    settle_array(&block->fills, block->dimensions, cut);
    block->padding -= cut;
    for (int axis = 0; axis < 3; axis++) {
        block->dimensions[axis] -= 2 * cut;
    }
    return KARST_OK;
}

karst_result karst_block_check_cells(const karst_block *block) {
    for (int axis = 0; axis < 3; axis++) {
        if (block->dimensions[axis] < 2) {
            return FAIL(KARST_ERROR_ARGUMENT,
                        "the block is too small to mesh: it has 1 sample along %c, and needs 2",
                        "xyz"[axis]);
        }
    }
    return KARST_OK;
}

karst_result karst_block_check_finite(const karst_block *block, const int32_t low[3],
                                      const int32_t high[3]) {
    if (!block->distances.data || block->distances.type != KARST_SAMPLE_FLOAT) {
        return KARST_OK;
    }
    for (int32_t z = low[2]; z <= high[2]; z++) {
        for (int32_t y = low[1]; y <= high[1]; y++) {
            for (int32_t x = low[0]; x <= high[0]; x++) {
                float distance;
                memcpy(&distance, sample_address(&block->distances, x, y, z), sizeof distance);
                if (!isfinite(distance)) {
                    return FAIL(KARST_ERROR_ARGUMENT,
                                "the distance at (%d, %d, %d), from the first inner sample, is %s",
                                x - block->padding, y - block->padding, z - block->padding,
                                isnan(distance) ? "not a number" : "infinite");
                }
            }
        }
    }
    return KARST_OK;
}
