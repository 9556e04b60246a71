// The ground under the rain, as the heights of its columns. They are found a brick's width at a
// time, when a drop first comes near, and kept in step as voxels are taken and laid down.
#ifndef KARST_SIM_CATCHMENT_H
#define KARST_SIM_CATCHMENT_H

#include "sim/soil.h"

#include <karst/weather.h>

typedef enum karst_column_kind {
    COLUMN_BARE,    // Rain may wear it, and lay sediment on it.
    COLUMN_FIXED,   // Its top cannot be worn: it is indestructible, or the last voxel of a roof.
    COLUMN_PASSING, // Rain only runs over it: leaves, glass, or something that is falling.
    COLUMN_OUTLET,  // It is under a liquid, or has no ground.
    COLUMN_WALL,    // It is closed, or covered above the box. Its height is the greatest.
} karst_column_kind;

typedef struct karst_column {
    int32_t height; // Of the first voxel over the ground.
    karst_material top;
    uint8_t kind;
    // For the drops: the way over level ground plus one, or 0; how many more may soak in here
    // without a search; and the last search that came here.
    uint8_t way_on, patience;
    uint32_t search;
    int32_t low, high; // The heights between which its distances are stale.
} karst_column;

typedef struct karst_catchment {
    karst_soil soil;
    const karst_masks *falling;    // Optional.
    karst_masks *unearthed;        // Likewise.
    karst_box box;                 // The rain's, within the world.
    int32_t sky;                   // The height up to which a roof counts.
    karst_box tiles;               // The box in bricks, one high.
    ARRAY(karst_column *) columns; // For each tile: 64 with x fastest, or NULL.
    karst_column wall;
} karst_catchment;

// Release it whether or not this works.
karst_result karst_catchment_open(karst_catchment *map, karst_sheets *sheets,
                                  const karst_rain *rain, const karst_masks *falling);
void karst_catchment_release(karst_catchment *map);

// The slow half of catchment_column(). NULL if the survey has failed.
karst_column *karst_catchment_survey_tile(karst_catchment *map, size_t tile);

// The column is in the box.
static inline karst_column *catchment_column(karst_catchment *map, int32_t x, int32_t z) {
    size_t tile = box_index(map->tiles, (karst_int3){x >> BRICK_SHIFT, 0, z >> BRICK_SHIFT});
    karst_column *columns = map->columns.items[tile];
    columns = columns ? columns : karst_catchment_survey_tile(map, tile);
    return columns ? &columns[(x & 7) + 8 * (z & 7)] : &map->wall;
}

static inline bool catchment_takes_sediment(const karst_catchment *map,
                                            const karst_column *column) {
    return column->kind <= COLUMN_FIXED && column->height < map->box.max.y;
}

// Takes the top off a bare column, and puts one on a column that takes sediment.
void karst_catchment_take(karst_catchment *map, int32_t x, int32_t z);
void karst_catchment_lay(karst_catchment *map, int32_t x, int32_t z, karst_material material);

// Brings a smooth world's distances up to date.
void karst_catchment_finish(karst_catchment *map);

#endif
