// The ground of a height field in one chunk: columns of rock under a layer of soil and a thin top.
#ifndef KARST_GENERATE_GROUND_H
#define KARST_GENERATE_GROUND_H

#include "generate/rows.h"

// What a column's top and soil are made of.
typedef enum karst_ground_cover {
    COVER_BARE,
    COVER_GRASS,
    COVER_MEADOW,
    COVER_SAND,
    COVER_SNOW,
    COVER_STRATA, // Level beds of clay and sandstone.
    COVER_CANOPY, // A forest from too far away to tell its trees apart.
    COVER_COUNT,
} karst_ground_cover;

enum { GROUND_MAX_LAYERS = 2 * COVER_COUNT };

typedef struct karst_ground {
    // Set by the generator, by z and x.
    int32_t tops[KARST_CHUNK_SIZE]
                [KARST_CHUNK_SIZE]; // The first cell of air, from the chunk's floor.
    uint8_t covers[KARST_CHUNK_SIZE][KARST_CHUNK_SIZE];

    karst_rows solid, below_top, below_soil;
    uint64_t columns[COVER_COUNT][KARST_CHUNK_SIZE]; // By z; bit x is set if it has that cover.
    uint64_t clay_beds[8]; // By the y of a brick: the rows in which strata are clay.
} karst_ground;

// The most cells of a level that lie between the air and the rock.
int32_t karst_ground_depth(int32_t level);

// The same where all columns have one cover.
int32_t karst_cover_depth(karst_ground_cover cover, int32_t level);

// Works out the rest of the ground from its tops and covers. `floor` is the chunk's lowest y, in
// cells.
void karst_ground_build(karst_ground *ground, int32_t floor, int32_t level);

// Splits some of a brick's solid cells into layers, of which the first is the rock. Returns how
// many there are. `ids` are the materials of a request.
size_t karst_ground_layers(const karst_ground *ground, uint32_t brick, const karst_mask *solid,
                           const karst_material *ids, karst_layer *layers);

#endif
