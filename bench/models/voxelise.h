// What the peer of the voxeliser provides.
#ifndef KARST_BENCH_VOXELISE_H
#define KARST_BENCH_VOXELISE_H

#include <karst/mesh.h>

typedef struct voxelise_peer {
    // Makes a volume with distances to 2 voxels, and gives the seconds and the voxels inside.
    double (*voxelise)(const karst_mesh *mesh, double (*now)(void), uint64_t *inside);
} voxelise_peer;

#endif
