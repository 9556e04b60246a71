// The ground for systems that move it voxel by voxel. They see the sheets as the systems before
// them left those, through masks that are made once for each brick.
#ifndef KARST_SIM_SOIL_H
#define KARST_SIM_SOIL_H

#include "sim/sheets.h"

// A brick. In closed space it is all firm ground.
typedef struct karst_plot {
    karst_int3 at;
    karst_mask ground;  // Neither air nor liquid.
    karst_mask loose;   // The ground that can slide.
    karst_mask changed; // What has been put or moved here.
    karst_mask stale;   // Where a smooth world's distances are to be made again.
    karst_brick stored;
    karst_sheet *sheet; // NULL until something writes to the brick.
    bool is_closed;
} karst_plot;

typedef struct karst_soil {
    karst_sheets *sheets;
    karst_map plots;
    karst_plot closed;
    karst_plot *last; // That plot_around() gave.
} karst_soil;

void karst_soil_init(karst_soil *soil, karst_sheets *sheets);
void karst_soil_release(karst_soil *soil);

// A brick's plot, which stays where it is. As in the survey, what cannot be had is closed.
karst_plot *karst_soil_plot(karst_soil *soil, karst_int3 brick);

static inline karst_plot *plot_around(karst_soil *soil, karst_int3 voxel) {
    const karst_int3 brick = int3_shift_down(voxel, BRICK_SHIFT);
    if (!soil->last || soil->last->is_closed || !int3_equal(soil->last->at, brick)) {
        soil->last = karst_soil_plot(soil, brick);
    }
    return soil->last;
}

static inline karst_material plot_material(const karst_plot *plot, uint32_t voxel) {
    return plot->sheet ? plot->sheet->voxels[voxel] : brick_get(plot->stored, voxel);
}

static inline bool material_slides(const karst_material_desc *desc) {
    const uint32_t flags =
        KARST_MATERIAL_LOOSE | KARST_MATERIAL_LIQUID | KARST_MATERIAL_INDESTRUCTIBLE;
    return (desc->flags & flags) == KARST_MATERIAL_LOOSE;
}

// These two do nothing in closed space. The first gives the voxel's channels their defaults.
void karst_soil_put(karst_soil *soil, karst_plot *plot, uint32_t voxel, karst_material material);
void karst_soil_swap(karst_soil *soil, karst_plot *first, uint32_t a, karst_plot *second,
                     uint32_t b);

// Marks a box of voxels as stale.
void karst_soil_spoil(karst_soil *soil, karst_box box);

// Gives the stale voxels distances that follow the ground as it now lies. With `spares_firm`, the
// surface of ground that is not loose stays where it is.
void karst_soil_reshape(karst_soil *soil, bool spares_firm);

#endif
