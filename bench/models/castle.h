// A prefab of walls and floors in several colours, for the benchmarks of models.
#ifndef KARST_BENCH_CASTLE_H
#define KARST_BENCH_CASTLE_H

#include "base/box.h"
#include "harness/bench.h"

#include <karst/prefab.h>

#include <stdio.h>
#include <stdlib.h>

enum { CASTLE_COLOURS = 12 };

static inline karst_prefab *make_castle(karst_int3 size) {
    karst_material_desc palette[CASTLE_COLOURS];
    for (int i = 0; i < CASTLE_COLOURS; i++) {
        palette[i] = karst_material_defaults();
        palette[i].colour[0] = (uint8_t)(20 * i);
        (void)snprintf(palette[i].name, sizeof palette[i].name, "stone%d", i);
    }
    karst_prefab_desc desc = karst_prefab_defaults();
    desc.box.max = size;
    karst_material *voxels = bench_allocate(box_volume(desc.box), sizeof *voxels);
    FOR_EACH_IN_BOX (at, desc.box) {
        bool is_solid = at.x % 19 < 3 || at.y % 13 < 2 || at.z % 23 < 3;
        int32_t stone = (at.x / 5 + at.y / 3 * 7 + at.z / 5) % 3 + at.y / 13 * 3;
        voxels[box_index(desc.box, at)] =
            (karst_material)(is_solid ? 1 + stone % CASTLE_COLOURS : 0);
    }
    desc.voxels = voxels;
    desc.palette = palette;
    desc.palette_count = CASTLE_COLOURS;
    karst_prefab *castle;
    BENCH_OK(karst_prefab_create(&desc, &castle));
    free(voxels);
    return castle;
}

#endif
