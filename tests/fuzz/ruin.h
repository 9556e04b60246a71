// A small scene in which every system of the simulation has work: a block in mid-air,
// an overhang, a column of sand, and water beside lava.
#ifndef KARST_TESTS_FUZZ_RUIN_H
#define KARST_TESTS_FUZZ_RUIN_H

#include "support/worlds.h"

#include <karst/weather.h>

static inline karst_material add_ruin_material(karst_world *world, const char *name,
                                               uint32_t flags) {
    karst_material_desc desc = karst_material_defaults();
    karst_material material;
    memcpy(desc.name, name, strlen(name) + 1);
    desc.flags = flags;
    assert_ok(karst_world_set_material(world, &desc, &material));
    return material;
}

// In an empty world that has its chunk 0,0,0 loaded.
static inline void build_ruin(karst_world *world) {
    const struct {
        karst_box box;
        karst_material material;
    } parts[] = {
        {{{8, 8, 8}, {24, 10, 24}}, KARST_BEDROCK},
        {{{9, 10, 9}, {11, 20, 11}}, KARST_ROCK},
        {{{9, 20, 9}, {23, 21, 12}}, KARST_ROCK},
        {{{12, 18, 17}, {16, 20, 22}}, KARST_ORE},
        {{{20, 10, 20}, {22, 16, 22}},
         add_ruin_material(world, "sand", KARST_MATERIAL_COLLIDES | KARST_MATERIAL_LOOSE)},
        {{{13, 10, 13}, {16, 13, 16}}, KARST_WATER},
        {{{17, 10, 13}, {18, 11, 15}}, add_ruin_material(world, "lava", KARST_MATERIAL_LIQUID)},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        must_apply(world, op_on_box(parts[i].box, KARST_FILL, parts[i].material));
    }
}

// Starts the simulation with some of all its settings.
static inline void start_ruin(karst_world *world, uint64_t *random) {
    const karst_box chunk = box_cube(int3_splat(0), 64), anchor = {{9, 10, 9}, {10, 11, 10}};
    const karst_spring spring = {"water", {{10, 10, 20}, {11, 11, 21}}, 90};
    karst_rain rain = karst_rain_on((karst_box){{8, 8, 8}, {24, 24, 24}});
    rain.rate = 64;
    rain.sky = 8;
    memcpy(rain.sediment, "sand", sizeof "sand");
    karst_sim_desc desc = karst_sim_defaults();
    desc.looks_back = true;
    desc.budget = random_next(random) % 4 ? desc.budget : 9;
    desc.gravity = (uint32_t)random_between(random, 20, 400);
    desc.detaches = random_next(random) % 8 == 0;
    desc.active = &chunk;
    desc.active_count = random_next(random) % 2;
    desc.anchors = &anchor;
    desc.anchor_count = random_next(random) % 2;
    desc.springs = &spring;
    desc.spring_count = random_next(random) % 2;
    desc.rain = random_next(random) % 2 ? &rain : NULL;
    assert_ok(karst_world_simulate(world, &desc));
}

#endif
