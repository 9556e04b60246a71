// A caller's block of samples, checked and ready to read.
#ifndef KARST_MESH_BLOCK_H
#define KARST_MESH_BLOCK_H

#include "base/compiler.h"

#include <karst/mesh.h>

#include <string.h>

// As karst_samples, but indexed by axis and with every stride spelled out.
typedef struct karst_block {
    int32_t dimensions[3];
    int32_t origin[3];
    int32_t padding, level;
    karst_sample_array materials, distances, fills;
} karst_block;

// Checks all but the arrays, for calls that read no sample.
karst_result karst_block_describe(karst_block *block, const karst_samples *samples);

// Checks everything but the values. Padding beyond `most_padding` is cut off.
karst_result karst_block_open(karst_block *block, const karst_samples *samples,
                              int32_t most_padding);

// Checks that there is a cell, which is the cube between eight samples, for a smooth mesher.
karst_result karst_block_check_cells(const karst_block *block);

// Checks the distances from sample `low` to sample `high`.
karst_result karst_block_check_finite(const karst_block *block, const int32_t low[3],
                                      const int32_t high[3]);

// The sample at which the block's last cell along an axis ends.
static inline int32_t block_last_corner(const karst_block *block, int axis) {
    return block->dimensions[axis] - MAX(block->padding, 1);
}

static inline size_t sample_width(karst_sample_type type) {
    return type == KARST_SAMPLE_FLOAT ? 4 : type == KARST_SAMPLE_UINT16 ? 2 : 1;
}

static ALWAYS_INLINE const char *sample_address(const karst_sample_array *array, int32_t x,
                                                int32_t y, int32_t z) {
    return (const char *)array->data + x * array->strides[0] + y * array->strides[1] +
           z * array->strides[2];
}

static ALWAYS_INLINE karst_material read_material(karst_sample_type type, const char *address) {
    if (type == KARST_SAMPLE_UINT8) {
        return (uint8_t)*address;
    }
    karst_material material;
    memcpy(&material, address, sizeof material);
    return material;
}

#endif
