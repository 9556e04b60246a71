// Swatches: how a material looks, and nothing else. Files that have only colours get their
// materials from these, and files with small palettes get theirs by merging them.
#ifndef KARST_FORMAT_SWATCH_H
#define KARST_FORMAT_SWATCH_H

#include "base/heap.h"

#include <karst/voxel.h>

enum { SWATCH_ONE = 256, SWATCH_MATT = 230 }; // The latter is the default roughness.

typedef struct karst_swatch {
    uint8_t colour[4];            // An alpha below 255 is translucent.
    uint16_t roughness, emission; // In 1/SWATCH_ONE.
} karst_swatch;

karst_swatch karst_swatch_of(const karst_material_desc *desc);

// Default stone with a swatch's look. The name spells the look out, as "rgb-ff8000" does, so equal
// looks from different files are one material in a world, and different ones never clash.
void karst_swatch_material(karst_swatch swatch, karst_material_desc *desc);

typedef struct karst_swatch_use {
    karst_swatch swatch;
    uint64_t voxels; // At least 1.
    uint32_t entry;  // Set by karst_swatches_merge().
} karst_swatch_use;

// Gives each use one of at most `*palette_size` entries, from 0, and sets that to their number.
// While there is room, only equal swatches share an entry.
karst_result karst_swatches_merge(karst_heap *heap, karst_swatch_use *uses, size_t count,
                                  karst_swatch *palette, size_t *palette_size);

#endif
