// A simulated world with a floor of bedrock below y = 0, and things to build on it.
#ifndef KARST_TESTS_YARD_H
#define KARST_TESTS_YARD_H

#include "support/worlds.h"

enum { MATERIAL_LIMIT = 8, LONG_ENOUGH = 2000 };

static const karst_box yard = {{-64, -64, -64}, {128, 128, 64}};

typedef struct census {
    uint64_t of[MATERIAL_LIMIT];
    uint64_t volumes[MATERIAL_LIMIT]; // Of the liquids.
} census;

static inline karst_box box_of(int32_t x, int32_t y, int32_t z, int32_t width, int32_t height,
                               int32_t depth) {
    return (karst_box){{x, y, z}, {x + width, y + height, z + depth}};
}

static inline void put(karst_world *world, karst_box box, karst_material material) {
    karst_op op = op_on_box(box, material == KARST_AIR ? KARST_CARVE : KARST_REPLACE, material);
    op.load_first = true;
    must_apply(world, op);
}

static inline karst_world *lay_yard(karst_world *world, karst_sim_desc desc) {
    assert_ok(karst_world_load(world, yard, NULL));
    assert_ok(karst_world_simulate(world, &desc));
    put(world, box_of(-64, -8, -64, 192, 8, 128), KARST_BEDROCK);
    return world;
}

static inline karst_world *make_yard(karst_sim_desc desc) {
    return lay_yard(make_world(&karst_empty_generator, yard), desc);
}

static inline void tick(karst_world *world, uint32_t count) {
    assert_ok(karst_world_tick(world, count, true, NULL));
}

static inline void come_to_rest(karst_world *world) {
    tick(world, LONG_ENOUGH);
    assert_true(karst_world_is_at_rest(world));
}

static inline census count_in(karst_world *world, karst_box box) {
    census counts;
    assert_ok(karst_world_count(world, box, counts.of, MATERIAL_LIMIT));
    assert_ok(karst_world_measure_liquids(world, box, counts.volumes, MATERIAL_LIMIT));
    return counts;
}

static inline bool is_all(karst_world *world, karst_box box, karst_material material) {
    return count_in(world, box).of[material] == box_volume(box);
}

static inline void assert_balanced(karst_world *world, census before) {
    census now = count_in(world, yard);
    // Water that spreads takes up more voxels.
    now.of[KARST_AIR] += now.of[KARST_WATER] - before.of[KARST_WATER];
    now.of[KARST_WATER] = before.of[KARST_WATER];
    assert_memory_equal(&now, &before, sizeof now);
}

static inline void assert_replays(karst_world *world) {
    karst_replay *replay;
    assert_ok(karst_replay_create(world, &replay));
    assert_ok(karst_replay_step(replay, UINT64_MAX, NULL));
    assert_true(karst_replay_matches(replay));
    karst_replay_destroy(replay);
}

// As dense as rock.
static inline karst_material add_weak(karst_world *world, uint32_t strength) {
    karst_material_desc desc = karst_material_defaults();
    strcpy(desc.name, "weak");
    desc.strength = strength;
    karst_material id;
    assert_ok(karst_world_set_material(world, &desc, &id));
    return id;
}

static inline karst_material add_sand(karst_world *world, uint32_t repose) {
    karst_material_desc desc = karst_material_defaults();
    strcpy(desc.name, "sand");
    desc.flags |= KARST_MATERIAL_LOOSE;
    desc.repose = repose;
    karst_material sand;
    assert_ok(karst_world_set_material(world, &desc, &sand));
    return sand;
}

// A roof on a pillar, over a spike, a tower of water in a tray, and a ball, and a beam too weak for
// its length.
static inline void build_course(karst_world *world) {
    put(world, box_of(3, 0, 3, 10, 50, 10), KARST_ROCK);
    put(world, box_of(-21, 50, -19, 58, 9, 55), KARST_ORE);
    put(world, box_of(-12, 0, -10, 2, 37, 2), KARST_CRYSTAL);
    put(world, box_of(26, 0, -9, 2, 41, 2), KARST_ROCK);
    FOR_EACH_IN_BOX (side, box_of(0, 0, 0, 2, 1, 2)) {
        put(world, box_of(-30 + 79 * side.x, 0, -30, 1, 6, 80), KARST_BEDROCK);
        put(world, box_of(-30, 0, -30 + 79 * side.z, 80, 6, 1), KARST_BEDROCK);
    }
    put(world, box_of(18, 0, 18, 12, 30, 12), KARST_WATER);
    must_apply(world,
               karst_with_mode(karst_carve_sphere(karst_voxel_centre(0, 90, 0), 9 * 256 + 77),
                               KARST_FILL, KARST_ROCK));
    karst_material_desc chalk = karst_material_defaults();
    strcpy(chalk.name, "chalk");
    chalk.strength = 900;
    karst_material id;
    assert_ok(karst_world_set_material(world, &chalk, &id));
    put(world, box_of(56, 0, 0, 16, 48, 16), KARST_ROCK);
    put(world, box_of(72, 33, 2, 50, 9, 11), id);
    put(world, box_of(3, 0, 3, 10, 44, 10), KARST_AIR);
}

#endif
