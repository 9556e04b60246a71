// From a point of the world to its place on the HUD.
#include "sandbox/hud.h"

#include <math.h>

// Whether nothing lies before a brick, whose middle is `offset` voxels from the eye.
static bool is_in_sight(karst_world *world, karst_point eye, const double *offset) {
    double distance = sqrt(offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2]);
    karst_ray ray = {
        eye,
        {(int32_t)(64 * offset[0]), (int32_t)(64 * offset[1]), (int32_t)(64 * offset[2])},
        KARST_VOXELS(fmax(distance - KARST_BRICK_SIZE, 0))};
    karst_hit hit;
    return karst_world_cast(world, &ray, &hit) == KARST_OK && hit.outcome == KARST_RAY_MISSED;
}

bool locate(const canvas *page, karst_world *world, const frustum *lens, karst_point point,
            spot *found) {
    karst_point eye = lens->camera.eye;
    const double offset[3] = {(double)(point.x - eye.x) / KARST_FIXED_ONE,
                              (double)(point.y - eye.y) / KARST_FIXED_ONE,
                              (double)(point.z - eye.z) / KARST_FIXED_ONE};
    double seen[3];
    for (size_t i = 0; i < 3; i++) {
        const double *axis = lens->axes[i];
        seen[i] = axis[0] * offset[0] + axis[1] * offset[1] + axis[2] * offset[2];
    }
    if (seen[2] < KARST_BRICK_SIZE || seen[2] > REACH * 4 ||
        fmax(fabs(seen[0]), fabs(seen[1])) > 4 * seen[2] || !is_in_sight(world, eye, offset)) {
        return false;
    }
    double pixels = page->height / (2 * tan(radians(lens->camera.fov) / 2) * seen[2]);
    *found = (spot){(int32_t)(page->width / 2.0 + seen[0] * pixels),
                    (int32_t)(page->height / 2.0 - seen[1] * pixels), pixels};
    return true;
}
