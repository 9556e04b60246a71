// The planes that a fan's hits lie on.
#ifndef KARST_ACOUSTICS_WALLS_H
#define KARST_ACOUSTICS_WALLS_H

#include "acoustics/fan.h"

typedef struct karst_plane {
    uint32_t id; // 0 for none.
    karst_point through;
    karst_vector normal;
    bool is_flat; // It is made of voxels' faces. Otherwise it is fitted to rough rock.
    float reflection;
} karst_plane;

// Zero it to start.
typedef struct karst_echo_walls {
    karst_plane planes[KARST_MAX_WALLS];
    uint32_t last_id;
} karst_echo_walls;

// Keeps the planes that the fan still meets, drops the rest, and finds new ones.
void karst_echo_walls_follow(karst_echo_walls *walls, const karst_fan *fan);

// In voxels, and below 0 behind the plane.
static inline float plane_height(const karst_plane *plane, karst_point point) {
    return vector_dot(plane->normal, vector_between(plane->through, point));
}

#endif
