// What is done to a loaded tile before its faces are found: sorting it by opacity, and trimming it.
#ifndef KARST_MESH_TILE_CULL_H
#define KARST_MESH_TILE_CULL_H

#include "mesh/tile.h"
#include "mesh/words.h"

// Sorts a sheet's cells by opacity, one material at a time, and takes the liquids out.
static void sort_by_opacity(const karst_tile *tile, uint64_t *sheet) {
    uint64_t *opaque = sheet + (size_t)tile_opaque_plane(tile) * PLANE_WORDS;
    uint64_t *translucent = opaque + PLANE_WORDS;
    uint64_t unsorted[SHEET_WORDS];
    memcpy(unsorted, sheet, sizeof unsorted);
    memset(opaque, 0, sizeof unsorted);
    memset(translucent, 0, sizeof unsorted);
    for (size_t first = 0; first < SHEET_WORDS; first++) {
        while (unsorted[first] != 0) {
            uint32_t material = tile->common_bits;
            words expected[MATERIAL_BITS];
            for (size_t b = 0; b < tile->bit_count; b++) {
                uint64_t bit = sheet[(1 + b) * PLANE_WORDS + first] >> lowest_bit(unsorted[first]);
                material |= (uint32_t)(bit & 1) << tile->bits[b];
                expected[b] = words_splat(all_bits_if(bit));
            }
            uint32_t opacity = blocky_opacity(tile->desc, material);
            uint64_t *sorted = opacity & KARST_AS_LIQUID ? sheet
                               : opacity == KARST_OPAQUE ? opaque
                                                         : translucent;
            words counts = words_splat(all_bits_if(opacity != KARST_CUTOUT));
            for (size_t i = first / 4 * 4; i < SHEET_WORDS; i += 4) {
                words same = words_load(unsorted + i);
                for (size_t b = 0; b < tile->bit_count; b++) {
                    words bits = words_load(sheet + (1 + b) * PLANE_WORDS + i);
                    same = words_without(same, words_xor(bits, expected[b]));
                }
                words_store(unsorted + i, words_xor(words_load(unsorted + i), same));
                words_store(sorted + i, words_xor(words_load(sorted + i), words_and(same, counts)));
            }
        }
    }
}

// A bit for each y at which some cell is not air.
static uint64_t occupied_layers(const karst_tile *tile) {
    uint64_t layers = 0;
    for (int32_t y = tile->low[1] / 4 * 4; y < tile->high[1]; y += 4) {
        words any = words_splat(0);
        for (int32_t z = tile->low[2]; z < tile->high[2]; z++) {
            any = words_or(any, words_load(sheet_at(tile->scratch->loaded, 0, z) + y));
        }
        any = words_and(any, words_splat(bits_between(tile->low[0], tile->high[0])));
        layers |= (uint64_t)words_used_lanes(any) << y;
    }
    return layers;
}

// A bit for each y, from 0 to 63, at which the cells and those around them are all opaque.
static uint64_t opaque_layers(const karst_tile *tile) {
    uint64_t *plane = tile->scratch->loaded + (size_t)tile_opaque_plane(tile) * PLANE_WORDS;
    uint64_t columns = bits_between(MAX(tile->low[0] - 1, 0), MIN(tile->high[0] + 1, TILE_CELLS));
    uint64_t layers = 0;
    for (int32_t y = tile->low[1] / 4 * 4; y < tile->high[1]; y += 4) {
        words all = words_splat(UINT64_MAX);
        for (int32_t z = tile->low[2] - 1; z <= tile->high[2]; z++) {
            all = words_and(all, words_load(sheet_at(plane, 0, z) + y));
        }
        layers |= (uint64_t)words_zero_lanes(words_without(words_splat(columns), all)) << y;
    }
    for (int32_t z = tile->low[2]; z < tile->high[2]; z++) {
        layers &= sheet_at(plane, 0, z)[SHEET_LOW_SIDE] | all_bits_if(tile->low[0] > 0);
        layers &= sheet_at(plane, 0, z)[SHEET_HIGH_SIDE] | all_bits_if(tile->high[0] < TILE_CELLS);
    }
    return layers;
}

// Whether the layer below the tile's cells is all opaque.
static bool stands_on_opaque(const karst_tile *tile) {
    uint64_t open = 0;
    for (int32_t z = tile->low[2]; z < tile->high[2]; z++) {
        open |= ~sheet_at(tile->scratch->loaded, tile_opaque_plane(tile), z)[tile->low[1] - 1];
    }
    return (open & bits_between(tile->low[0], tile->high[0])) == 0;
}

// Leaves out the sky and the buried ground. Returns false if nothing is left.
static bool trim_tile(karst_tile *tile) {
    uint64_t inside = bits_between(tile->low[1], tile->high[1]);
    uint64_t opaque = opaque_layers(tile) & inside;
    uint64_t below = opaque << 1 | (uint64_t)stands_on_opaque(tile) << tile->low[1];
    uint64_t layers = occupied_layers(tile) & inside & ~(opaque & below & opaque >> 1);
    if (layers == 0) {
        return false;
    }
    tile->low[1] = (int32_t)lowest_bit(layers);
    tile->high[1] = (int32_t)highest_bit(layers) + 1;
    return true;
}

#endif
