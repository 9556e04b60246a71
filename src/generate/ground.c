// The ground of a height field in one chunk.
#include "generate/ground.h"

#include "field/lattice.h"

#include <karst/generate.h>

#include <string.h>

// The top is counted in cells, so that it hides the steps of a slope at every level.
enum { TOP_CELLS = 2, DEEPEST_SOIL = 128, BED_THICKNESS = 14 };

static const struct {
    karst_material top, soil;
    int32_t depth; // Of both together, in voxels.
} cover_table[COVER_COUNT] = {
    [COVER_BARE] = {KARST_ROCK, KARST_ROCK, 0},
    [COVER_GRASS] = {KARST_GRASS, KARST_SOIL, 14},
    [COVER_MEADOW] = {KARST_MEADOW, KARST_SOIL, 14},
    [COVER_SAND] = {KARST_SAND, KARST_SAND, 16},
    [COVER_SNOW] = {KARST_SNOW, KARST_SNOW, 6},
    [COVER_STRATA] = {KARST_CLAY, KARST_SANDSTONE, DEEPEST_SOIL},
    [COVER_CANOPY] = {KARST_LEAVES, KARST_SOIL, 0},
};

int32_t karst_ground_depth(int32_t level) {
    return MAX(DEEPEST_SOIL >> level, TOP_CELLS);
}

int32_t karst_cover_depth(karst_ground_cover cover, int32_t level) {
    return MAX(cover_table[cover].depth >> level, TOP_CELLS);
}

// Sets the cells that lie under the top by more than the depth of their column's cover.
static void fill_below(const karst_ground *ground, const int32_t depths[COVER_COUNT],
                       karst_rows *rows) {
    for (int z = 0; z < KARST_CHUNK_SIZE; z++) {
        uint64_t ends[KARST_CHUNK_SIZE + 1] = {0};
        for (int x = 0; x < KARST_CHUNK_SIZE; x++) {
            int32_t end = ground->tops[z][x] - depths[ground->covers[z][x]];
            ends[MIN(MAX(end, 0), KARST_CHUNK_SIZE)] |= (uint64_t)1 << x;
        }
        uint64_t row = 0;
        for (int y = KARST_CHUNK_SIZE - 1; y >= 0; y--) {
            row |= ends[y + 1];
            rows->words[z][y] = row;
        }
    }
    rows->is_used = true;
    karst_rows_fold(rows);
}

static void lay_beds(karst_ground *ground, int32_t floor, int32_t level) {
    memset(ground->clay_beds, 0, sizeof ground->clay_beds);
    for (int32_t y = 0; y < KARST_CHUNK_SIZE; y++) {
        uint32_t middle = ((uint32_t)(floor + y) << level) + (1U << level) / 2;
        bool is_clay = lattice_mix(middle / BED_THICKNESS) % 3 == 0;
        ground->clay_beds[y / 8] |= (uint64_t)(is_clay ? 0xFF : 0) << y % 8 * 8;
    }
}

void karst_ground_build(karst_ground *ground, int32_t floor, int32_t level) {
    const int32_t none[COVER_COUNT] = {0};
    int32_t tops[COVER_COUNT];
    int32_t soils[COVER_COUNT];
    for (int cover = 0; cover < COVER_COUNT; cover++) {
        tops[cover] = TOP_CELLS;
        soils[cover] = karst_cover_depth((karst_ground_cover)cover, level);
    }
    fill_below(ground, none, &ground->solid);
    fill_below(ground, tops, &ground->below_top);
    fill_below(ground, soils, &ground->below_soil);
    lay_beds(ground, floor, level);
    memset(ground->columns, 0, sizeof ground->columns);
    for (int z = 0; z < KARST_CHUNK_SIZE; z++) {
        for (int x = 0; x < KARST_CHUNK_SIZE; x++) {
            ground->columns[ground->covers[z][x]][z] |= (uint64_t)1 << x;
        }
    }
}

size_t karst_ground_layers(const karst_ground *ground, uint32_t brick, const karst_mask *solid,
                           const karst_material *ids, karst_layer *layers) {
    karst_mask below_soil = folded_brick(&ground->below_soil, brick);
    karst_mask loose = mask_without(solid, &below_soil);
    layers[0] = (karst_layer){mask_and(solid, &below_soil), ids[KARST_ROCK]};
    if (mask_is_empty(&loose)) {
        return 1;
    }
    size_t count = 1;
    karst_mask below_top = folded_brick(&ground->below_top, brick);
    karst_int3 first = int3_scale(place_at(brick), KARST_BRICK_SIZE);
    for (int cover = 0; cover < COVER_COUNT; cover++) {
        karst_mask cells;
        karst_mask soil;
        for (int z = 0; z < 8; z++) {
            cells.words[z] = (ground->columns[cover][first.z + z] >> first.x & 0xFF) * EVERY_BYTE &
                             loose.words[z];
            soil.words[z] =
                cover == COVER_STRATA ? ~ground->clay_beds[first.y / 8] : below_top.words[z];
        }
        if (cover == COVER_BARE) {
            layers[0].voxels = mask_or(&layers[0].voxels, &cells);
        } else if (!mask_is_empty(&cells)) {
            layers[count++] =
                (karst_layer){mask_without(&cells, &soil), ids[cover_table[cover].top]};
            layers[count++] = (karst_layer){mask_and(&cells, &soil), ids[cover_table[cover].soil]};
        }
    }
    return count;
}
