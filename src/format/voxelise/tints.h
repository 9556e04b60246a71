// The palette of a mesh that is being voxelised: colours get entries as they come up.
#ifndef KARST_FORMAT_VOXELISE_TINTS_H
#define KARST_FORMAT_VOXELISE_TINTS_H

#include "base/map.h"
#include "format/swatch.h"
#include "format/voxelise/nearest.h"

typedef struct karst_tints {
    karst_map entries;            // By colour.
    ARRAY(karst_swatch_use) uses; // For the entries from 1.
    ARRAY(karst_swatch) merged;
} karst_tints;

void karst_tints_init(karst_tints *tints, karst_heap *heap);
void karst_tints_release(karst_tints *tints);

// The entry for one more voxel of a colour.
karst_result karst_tints_enter(karst_tints *tints, const uint8_t colour[4], karst_material *entry);

// Once all are in, lets entries share materials until there are at most `most` of those.
karst_result karst_tints_merge(karst_tints *tints, size_t most);

// As karst_palette_source, after merging.
karst_result karst_tints_describe(void *tints, karst_material entry, karst_material_desc *desc);

// The blend of a triangle's three colours that lies under a voxel's centre.
void karst_tint_at(const karst_int3 corners[3], const uint8_t *colours, karst_int3 voxel,
                   uint8_t colour[4]);

#endif
