// The bricks that a tick changes, spread out voxel by voxel. All of its systems write here, and the
// sheets then become one op.
#ifndef KARST_SIM_SHEETS_H
#define KARST_SIM_SHEETS_H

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

static inline int8_t *sheet_distances(karst_sheet *sheet) {
    return (int8_t *)sheet->values[KARST_CHANNEL_DISTANCE];
}

// Lets two voxels change places, with their channels.
void karst_sheets_swap(karst_sheet *first, uint32_t a, karst_sheet *second, uint32_t b);

// Moves some voxels down by 1 to 8, into space that is not closed. Whatever was in the way rises to
// the places that they leave, so nothing is made or lost.
karst_result karst_sheets_lower(karst_sheets *sheets, const karst_masks *voxels, uint32_t drop);

// Turns some voxels to air.
karst_result karst_sheets_erase(karst_sheets *sheets, const karst_masks *voxels);

// Stages them on an editor that has been begun.
karst_result karst_sheets_stage(karst_sheets *sheets, karst_editor *editor);

// A smooth world's distances ----------------------------------------------------------------------

// The distances in the air around a region: 512 for each brick, at the limit where it has none.
typedef karst_map karst_skin;

// Takes a region's skin out of the sheets, into one that the caller releases in any case.
karst_result karst_skin_lift(karst_sheets *sheets, const karst_masks *voxels, karst_skin *skin);

// Merges it in again, lower down.
void karst_skin_lay(karst_sheets *sheets, const karst_skin *skin, uint32_t drop);

// Gives a skin to some `bare` voxels of a region, such as the rubble on it.
karst_result karst_skin_grow(karst_sheets *sheets, const karst_masks *voxels,
                             const karst_masks *bare);

#endif
