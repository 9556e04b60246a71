// Fitting a camera around boxes.
#ifndef KARST_APPS_FRUSTUM_H
#define KARST_APPS_FRUSTUM_H

#include <karst/render.h>

// A camera's angles, and how far what it is to show reaches past each of its frustum's four sides.
typedef struct frustum {
    karst_camera camera;
    double axes[3][3]; // Right, up and ahead.
    double slopes[2];
    double reaches[2][2];
    karst_int3 middle; // What those are measured from.
} frustum;

static inline double radians(double degrees) {
    return degrees * 3.14159265358979323846 / 180;
}

// The way that a camera with these angles faces. Its up is that for a pitch of 90 more.
void facing_of(double yaw, double pitch, float facing[3]);

// Starts with nothing to show but the voxel `middle`. A `margin` above 1 leaves room at the edges.
frustum frustum_around(karst_int3 middle, karst_camera camera, double aspect, double margin);

void frustum_take_in(frustum *view, karst_box box);

// The camera that has all of it in the middle of the picture, and is as near as that allows.
karst_camera frustum_camera(const frustum *view);

#endif
