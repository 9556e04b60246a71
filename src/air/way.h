// Finding a way through the open places of a lattice, a piece of a brick at a time.
#ifndef KARST_AIR_WAY_H
#define KARST_AIR_WAY_H

#include "base/map.h"
#include "base/queue.h"
#include "voxel/chunk.h"
#include "voxel/pieces.h"

// Gives the open places of 8³.
typedef karst_result (*karst_opening)(void *context, karst_int3 brick, karst_mask *open);

typedef struct karst_stage {
    karst_mask piece;
    karst_int3 brick;
    uint32_t before; // The stage that it was reached from, or itself.
    uint32_t steps;  // From its end of the way.
    uint8_t end;
} karst_stage;

typedef enum karst_way_outcome { WAY_FOUND, WAY_SHUT, WAY_TOO_FAR } karst_way_outcome;

typedef struct karst_way {
    karst_heap *heap;
    karst_way_outcome outcome;
    ARRAY(uint32_t)
    route; // Once found, the stages from one end to the other. Each touches the next.
    ARRAY(karst_stage) stages;
    karst_map bricks;
    karst_queue queues[2];
} karst_way;

void karst_way_init(karst_way *way, karst_heap *heap);
void karst_way_release(karst_way *way);

// Searches from any open place in one small box to any in another, in at most `most_stages`. It
// goes from both ends in turn, so a shut way costs as much as its smaller side.
karst_result karst_way_find(karst_way *way, karst_opening opening, void *context,
                            const karst_box ends[2], size_t most_stages);

// Lists the places along a route that has been found between two single places.
karst_result karst_way_trace(const karst_way *way, karst_int3 from, karst_int3 to,
                             karst_places *places);

#endif
