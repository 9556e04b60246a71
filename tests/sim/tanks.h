// Tanks cut into endless rock, and their liquid.
#ifndef KARST_TESTS_TANKS_H
#define KARST_TESTS_TANKS_H

#include "sim/yard.h"

enum { FULL = KARST_LIQUID_FULL };

static inline karst_sim_desc liquids_only(void) {
    karst_sim_desc desc = karst_sim_defaults();
    desc.weighs = false;
    desc.cap = 1; // So whatever is larger than a brick stays where it is.
    return desc;
}

static inline karst_world *make_rock(karst_sim_desc desc, bool smooth) {
    karst_world *world = make_world_of(&karst_solid_generator, around_zero(64), NULL, smooth);
    assert_ok(karst_world_simulate(world, &desc));
    return world;
}

static inline karst_material add_liquid(karst_world *world, const char *name, uint32_t viscosity) {
    karst_material_desc desc = karst_material_defaults();
    karst_material id;
    memcpy(desc.name, name, strlen(name));
    desc.flags = KARST_MATERIAL_LIQUID;
    desc.viscosity = viscosity;
    assert_ok(karst_world_set_material(world, &desc, &id));
    return id;
}

static inline uint64_t volume_in(karst_world *world, karst_box box, karst_material liquid) {
    uint64_t volumes[MATERIAL_LIMIT];
    assert_ok(karst_world_load(world, box, NULL));
    assert_ok(karst_world_measure_liquids(world, box, volumes, MATERIAL_LIMIT));
    return volumes[liquid];
}

static inline uint64_t water_in(karst_world *world, karst_box box) {
    return volume_in(world, box, KARST_WATER);
}

// Gives the number of ticks.
static inline uint32_t settle(karst_world *world, uint32_t most) {
    uint32_t count = 0;
    for (; !karst_world_is_at_rest(world); count++) {
        assert_true(count < most);
        tick(world, 1);
    }
    return count;
}

#endif
