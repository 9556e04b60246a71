// The bricks that a tick changes, spread out voxel by voxel. Its systems write here, and the
// sheets then become the drafts of one op.
#ifndef KARST_SIM_SHEETS_H
#define KARST_SIM_SHEETS_H

#include "edit/drafts.h"
#include "sim/survey.h"

typedef struct karst_sheet {
    karst_material voxels[BRICK_VOXELS];
    uint32_t channels; // Those that are set below. A smooth world's distances always are.
    uint16_t values[CHANNEL_COUNT][BRICK_VOXELS];
} karst_sheet;

typedef struct karst_sheets {
    karst_survey *survey;
    karst_map by_brick;
    karst_places order;
} karst_sheets;

void karst_sheets_init(karst_sheets *sheets, karst_survey *survey);

// They can be used again.
void karst_sheets_release(karst_sheets *sheets);

// A brick's sheet, which stays where it is. NULL in closed space, or if the survey has failed.
karst_sheet *karst_sheet_at(karst_sheets *sheets, karst_int3 brick);

// The same, or NULL if nothing has asked for it yet.
static inline karst_sheet *sheets_find(const karst_sheets *sheets, karst_int3 brick) {
    karst_chunk_key key = chunk_key(brick, 0);
    karst_sheet **known =
        sheets->by_brick.count != 0 ? karst_map_find(&sheets->by_brick, &key) : NULL;
    return known ? *known : NULL;
}

static inline int8_t *sheet_distances(karst_sheet *sheet) {
    return (int8_t *)sheet->values[KARST_CHANNEL_DISTANCE];
}

// Spreads a brick out with some channels, and makes it a brick again. `layers` has room for 512.
void karst_sheet_read(karst_sheet *sheet, karst_brick brick, uint32_t channels);
karst_brick karst_sheet_encode(karst_sheet *sheet, karst_layer *layers, karst_brick_room *room);

// Lets two voxels change places, with their channels.
void karst_sheets_swap(karst_sheet *first, uint32_t a, karst_sheet *second, uint32_t b);

// Moves some voxels down by 1 to 8, into space that is not closed. Whatever was in the way rises to
// the places that they leave, so nothing is made or lost.
karst_result karst_sheets_lower(karst_sheets *sheets, const karst_masks *voxels, uint32_t drop);

// Turns some voxels to air.
karst_result karst_sheets_erase(karst_sheets *sheets, const karst_masks *voxels);

// Makes them into bricks. `layers` is scratch memory with room for 512.
karst_result karst_sheets_draft(karst_sheets *sheets, karst_layer *layers, karst_drafts *drafts);

// A smooth world's distances ----------------------------------------------------------------------

// The distances in the air around a region: 512 for each brick, at the limit where it has none.
typedef karst_map karst_lifted_skin;

// Takes a region's skin out of the sheets, into one that the caller releases in any case.
karst_result karst_skin_lift(karst_sheets *sheets, const karst_masks *voxels,
                             karst_lifted_skin *skin);

// Merges it in again, lower down.
void karst_skin_lay(karst_sheets *sheets, const karst_lifted_skin *skin, uint32_t drop);

// Gives a skin to some `bare` voxels of a region, such as the rubble on it.
karst_result karst_skin_grow(karst_sheets *sheets, const karst_masks *voxels,
                             const karst_masks *bare);

#endif
