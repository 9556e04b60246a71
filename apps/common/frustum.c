// Fitting a camera around boxes.
#include "common/frustum.h"

#include <math.h>
#include <string.h>

enum { FARTHEST = 1 << 20 }; // In voxels, however narrow the view.

void facing_of(double yaw, double pitch, float facing[3]) {
    facing[0] = (float)(sin(radians(yaw)) * cos(radians(pitch)));
    facing[1] = (float)sin(radians(pitch));
    facing[2] = (float)(-cos(radians(yaw)) * cos(radians(pitch)));
}

frustum frustum_around(karst_int3 middle, karst_camera camera, double aspect, double margin) {
    frustum view = {camera, .middle = middle};
    double y = radians(view.camera.yaw), p = radians(view.camera.pitch);
    const double axes[3][3] = {{cos(y), 0, sin(y)},
                               {-sin(y) * sin(p), cos(p), cos(y) * sin(p)},
                               {sin(y) * cos(p), sin(p), -cos(y) * cos(p)}};
    memcpy(view.axes, axes, sizeof axes);
    view.slopes[1] = tan(radians(view.camera.fov / 2)) / margin;
    view.slopes[0] = view.slopes[1] * aspect;
    return view;
}

void frustum_take_in(frustum *view, karst_box box) {
    karst_int3 middle = view->middle;
    for (int corner = 0; corner < 8; corner++) {
        double x = (double)(corner & 1 ? box.max.x : box.min.x) - middle.x;
        double y = (double)(corner & 2 ? box.max.y : box.min.y) - middle.y;
        double z = (double)(corner & 4 ? box.max.z : box.min.z) - middle.z;
        double depth = x * view->axes[2][0] + y * view->axes[2][1] + z * view->axes[2][2];
        for (int side = 0; side < 4; side++) {
            const double *axis = view->axes[side / 2];
            double across = (x * axis[0] + y * axis[1] + z * axis[2]) * (side % 2 ? -1 : 1);
            double *reach = &view->reaches[side / 2][side % 2];
            *reach = fmax(*reach, across - view->slopes[side / 2] * depth);
        }
    }
}

karst_camera frustum_camera(const frustum *view) {
    karst_int3 middle = view->middle;
    double place[3] = {0, 0, INFINITY}, eye[3] = {middle.x, middle.y, middle.z};
    for (int axis = 0; axis < 2; axis++) {
        const double *reaches = view->reaches[axis];
        place[axis] = (reaches[0] - reaches[1]) / 2;
        place[2] = fmin(place[2], -(reaches[0] + reaches[1]) / (2 * view->slopes[axis]));
    }
    place[2] = fmax(place[2], -FARTHEST);
    for (int i = 0; i < 9; i++) {
        eye[i % 3] += place[i / 3] * view->axes[i / 3][i % 3];
    }
    karst_camera camera = view->camera;
    camera.eye = (karst_point){KARST_VOXELS(eye[0]), KARST_VOXELS(eye[1]), KARST_VOXELS(eye[2])};
    return camera;
}
