// The palette of a mesh that is being voxelised.
#include "format/voxelise/tints.h"

#include "base/error.h"

#include <string.h>

// The first so many colours are kept exactly. Later ones are rounded, so that all fit in 16 bits.
enum { EXACT_COLOURS = 1 << 14 };

void karst_tints_init(karst_tints *tints, karst_heap *heap) {
    *tints = (karst_tints){0};
    karst_map_init(&tints->entries, heap, sizeof(karst_material));
}

void karst_tints_release(karst_tints *tints) {
    ARRAY_RELEASE(tints->entries.heap, &tints->uses);
    ARRAY_RELEASE(tints->entries.heap, &tints->merged);
    karst_map_release(&tints->entries);
}

// To one of 2^15 opaque colours, or of 2^13 translucent ones.
static void round_colour(uint8_t colour[4]) {
    uint32_t steps = colour[3] == 255 ? 31 : 15;
    for (size_t channel = 0; channel < 3; channel++) {
        colour[channel] = (uint8_t)((colour[channel] * steps + 127) / 255 * 255 / steps);
    }
    colour[3] = (uint8_t)(colour[3] == 255 ? 255 : (colour[3] & 128) + 64);
}

karst_result karst_tints_enter(karst_tints *tints, const uint8_t colour[4], karst_material *entry) {
    // Many programs write an alpha of 0 where they mean none.
    uint8_t key[MAP_KEY_SIZE] = {colour[0], colour[1], colour[2], colour[3] ? colour[3] : 255};
    if (tints->uses.count >= EXACT_COLOURS && !karst_map_find(&tints->entries, key)) {
        round_colour(key);
    }
    TRY(ARRAY_RESERVE(tints->entries.heap, &tints->uses, tints->uses.count + 1));
    karst_material *found = karst_map_put(&tints->entries, key);
    if (!found) {
        return FAIL_MEMORY();
    }
    if (*found == KARST_AIR) {
        tints->uses.items[tints->uses.count++] =
            (karst_swatch_use){.swatch = {{key[0], key[1], key[2], key[3]}, SWATCH_MATT, 0}};
        *found = (karst_material)tints->uses.count;
    }
    tints->uses.items[*found - 1].voxels++;
    *entry = *found;
    return KARST_OK;
}

karst_result karst_tints_merge(karst_tints *tints, size_t most) {
    karst_heap *heap = tints->entries.heap;
    TRY(ARRAY_RESERVE(heap, &tints->merged, most));
    return karst_swatches_merge(heap, tints->uses.items, tints->uses.count, tints->merged.items,
                                &most);
}

karst_result karst_tints_describe(void *tints, karst_material entry, karst_material_desc *desc) {
    const karst_tints *palette = tints;
    karst_swatch_material(palette->merged.items[palette->uses.items[entry - 1].entry], desc);
    return KARST_OK;
}

void karst_tint_at(const karst_int3 corners[3], const uint8_t *colours, karst_int3 voxel,
                   uint8_t colour[4]) {
    memcpy(colour, colours, 4);
    if (memcmp(colours, colours + 4, 8) == 0) {
        return;
    }
    karst_facet facet;
    karst_facet_init(&facet, corners, voxel);
    float sums[4] = {0}, total = 0;
    for (size_t edge = 0; edge < 3; edge++) {
        // The depth behind an edge weighs the corner that is opposite.
        const float *corner = facet.corners[edge], *in = facet.inwards[edge];
        float weight = MAX(-(corner[0] * in[0] + corner[1] * in[1] + corner[2] * in[2]), 0);
        total += weight;
        for (size_t channel = 0; channel < 4; channel++) {
            sums[channel] += weight * (float)colours[4 * ((edge + 2) % 3) + channel];
        }
    }
    for (size_t channel = 0; channel < 4 && total > 0; channel++) {
        colour[channel] = (uint8_t)MIN(sums[channel] / total + 0.5F, 255);
    }
}
