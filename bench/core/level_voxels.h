// The peer for generating the level: its definition, computed for one voxel after another.
#ifndef KARST_BENCH_LEVEL_VOXELS_H
#define KARST_BENCH_LEVEL_VOXELS_H

#include <karst/generate.h>

// Adds the voxels of a box of whole bricks to counts[material].
void count_level_voxels(uint32_t seed, karst_box box, uint64_t counts[KARST_BEDROCK + 1]);

#endif
