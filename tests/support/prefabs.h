// Seeded prefabs for tests, and a plain account of where their voxels go.
#ifndef KARST_TESTS_PREFABS_H
#define KARST_TESTS_PREFABS_H

#include "support/worlds.h"

#include <stdio.h>

// Entries "part1" and so on, of distinct colours, in runs along x. About a third is air.
static inline karst_prefab *random_prefab(uint64_t *random, karst_box box, size_t entries,
                                          const karst_allocator *allocator) {
    karst_material_desc *palette = calloc(entries, sizeof *palette);
    karst_material *voxels = calloc(MAX(box_volume(box), 1), sizeof *voxels);
    for (size_t i = 0; i < entries; i++) {
        palette[i] = karst_material_defaults();
        (void)snprintf(palette[i].name, sizeof palette[i].name, "part%zu", i + 1);
        for (size_t channel = 0, digits = i; channel < 3; channel++, digits /= 10) {
            palette[i].colour[channel] = (uint8_t)(digits % 10 * 28);
        }
    }
    for (size_t i = 0; i < box_volume(box); i++) {
        int32_t entry = random_between(random, -(int32_t)entries / 2, (int32_t)entries);
        voxels[i] =
            (karst_material)(i != 0 && random_next(random) & 1 ? voxels[i - 1] : MAX(entry, 0));
    }
    karst_prefab_desc desc = karst_prefab_defaults();
    desc.box = box;
    desc.voxels = voxels;
    desc.palette = palette;
    desc.palette_count = entries;
    desc.allocator = allocator;
    karst_prefab *prefab;
    assert_ok(karst_prefab_create(&desc, &prefab));
    free(voxels);
    free(palette);
    return prefab;
}

// A prefab in endless air, with its bounds loaded.
static inline karst_world *make_prefab_world(const karst_prefab *prefab, bool smooth) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_prefab_generator;
    desc.smooth = smooth;
    assert_ok(karst_prefab_bytes(prefab, &desc.parameters, &desc.parameter_bytes));
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    assert_ok(karst_world_load(world, karst_prefab_bounds(prefab), NULL));
    return world;
}

// A voxel after one quarter turn, counter-clockwise as seen from the axis's positive end.
static inline karst_int3 quarter_turn(karst_int3 v, karst_axis axis) {
    const karst_int3 turned[] = {{v.x, -v.z - 1, v.y}, {v.z, v.y, -v.x - 1}, {-v.y - 1, v.x, v.z}};
    return turned[axis];
}

// The description of what a voxel holds. Its name is "air" for air.
static inline karst_material_desc material_at(const karst_prefab *prefab, karst_int3 voxel) {
    karst_material_desc desc = {.size = sizeof desc, .name = "air"};
    karst_material entry = karst_prefab_get(prefab, voxel);
    assert_ok(entry == KARST_AIR ? KARST_OK : karst_prefab_material(prefab, entry, &desc));
    return desc;
}

#define assert_same_box(a, b) assert_memory_equal(((karst_box[]){a}), ((karst_box[]){b}), 24)

#endif
