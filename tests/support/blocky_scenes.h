// The five scenes on which the blocky meshers are counted and timed, and chunks made from any
// scene.
#ifndef KARST_TESTS_BLOCKY_SCENES_H
#define KARST_TESTS_BLOCKY_SCENES_H

#include "voxel/writer.h"

#include <math.h>

// Block k of a scene is the 64³ samples from x = 62k, of which the inner 62³ are meshed.
enum { SCENE_SAMPLES = 64, SCENE_CELLS = 62 };

static inline uint32_t scene_hash(int32_t x, int32_t y, int32_t z) {
    uint32_t hash = (uint32_t)x * 73856093U ^ (uint32_t)y * 19349663U ^ (uint32_t)z * 83492791U;
    hash = (hash ^ hash >> 16) * 0x7FEB352DU;
    hash = (hash ^ hash >> 15) * 0x846CA68BU;
    return hash ^ hash >> 16;
}

// Value noise from -1 to 1, on a lattice of 2^shift.
static inline double scene_noise(karst_int3 at, int shift) {
    const int32_t place[3] = {at.x, at.y, at.z};
    double upper[3];
    for (int axis = 0; axis < 3; axis++) {
        double t = (place[axis] & ((1 << shift) - 1)) / (double)(1 << shift);
        upper[axis] = t * t * (3 - 2 * t);
    }
    karst_int3 cell = int3_shift_down(at, shift);
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        uint32_t hash =
            scene_hash(cell.x + (corner & 1), cell.y + (corner >> 1 & 1), cell.z + (corner >> 2));
        double term = hash / 2147483648.0 - 1;
        for (int axis = 0; axis < 3; axis++) {
            term *= corner >> axis & 1 ? upper[axis] : 1 - upper[axis];
        }
        sum += term;
    }
    return sum;
}

static inline karst_material scene_terrain(karst_int3 at) {
    double hills = 10 * sin(0.11 * at.x) * cos(0.09 * at.z) + 4 * sin(0.23 * at.x + 0.19 * at.z);
    int32_t depth = (int32_t)floor(32 + hills) - at.y;
    return depth < 0 ? KARST_AIR : depth == 0 ? 1 : depth <= 3 ? 2 : 3;
}

static inline karst_material scene_caves(karst_int3 at) {
    return scene_noise(at, 4) + 0.5 * scene_noise(at, 3) > 0;
}

// Every block holds a sphere.
static inline karst_material scene_sphere(karst_int3 at) {
    double x = (at.x + SCENE_CELLS) % SCENE_CELLS - 31.5;
    return x * x + (at.y - 31.5) * (at.y - 31.5) + (at.z - 31.5) * (at.z - 31.5) < 900;
}

static inline karst_material scene_white_noise(karst_int3 at) {
    return scene_hash(at.x, at.y, at.z) & 1;
}

static inline karst_material scene_checkerboard(karst_int3 at) {
    return (at.x + at.y + at.z) & 1;
}

typedef struct blocky_scene {
    const char *name;
    karst_material (*material)(karst_int3 at);
    size_t faces;      // In block 0.
    size_t peer_quads; // What binary-greedy-meshing makes of those.
} blocky_scene;

static const blocky_scene blocky_scenes[] = {
    {"terrain", scene_terrain, 8738, 4984},
    {"caves", scene_caves, 28126, 11372},
    {"sphere", scene_sphere, 16968, 7392},
    {"white noise", scene_white_noise, 356720, 235821},
    {"checkerboard", scene_checkerboard, 714984, 714984},
};

// Makes the chunk whose lowest voxel is `corner`, from the materials of a box with air around it.
static inline karst_result chunk_from_voxels(karst_writer *writer, const karst_material *voxels,
                                             karst_box box, karst_int3 corner,
                                             karst_chunk **chunk) {
    karst_writer_begin(writer, NULL);
    for (uint32_t index = 0; index < 512; index++) {
        karst_box brick = box_cube(int3_add(corner, int3_scale(place_at(index), 8)), 8);
        karst_box known = box_intersection(brick, box);
        if (!box_is_empty(known)) {
            karst_material materials[BRICK_VOXELS] = {0};
            FOR_EACH_IN_BOX (at, known) {
                materials[box_index(brick, at)] = voxels[box_index(box, at)];
            }
            karst_write_voxels(writer, index, materials);
        }
    }
    return karst_writer_finish(writer, chunk);
}

#endif
