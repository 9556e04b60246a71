// Where a view is and what it sees, whether a camera or a karst_view gave it.
#ifndef KARST_RENDER_LENS_H
#define KARST_RENDER_LENS_H

#include <karst/render.h>

typedef struct lens_axis {
    double x, y, z;
} lens_axis;

typedef struct lens {
    uint32_t x, y, width, height;
    karst_point eye;
    lens_axis forward, across, up;   // Of length 1, and square to each other.
    double left, right, bottom, top; // As in karst_view.
    bool paired;
} lens;

typedef struct lens_list {
    lens items[KARST_MAX_VIEWS];
    uint32_t count;
} lens_list;

static inline karst_int3 lens_voxel(const lens *view) {
    return karst_voxel_of(view->eye);
}

// Checks a frame's camera or views. There is at least one lens, even in a frame with no pixels.
karst_result karst_lenses_read(const karst_frame_desc *desc, lens_list *lenses);

#endif
