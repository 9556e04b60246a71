// Small worlds for tests.
#ifndef KARST_TESTS_WORLDS_H
#define KARST_TESTS_WORLDS_H

#include "base/box.h"
#include "support/test.h"

#include <karst/karst.h>

// A world of seed 1 without workers, with a box loaded. `allocator` may be NULL.
static inline karst_world *make_world_of(const karst_generator *generator, karst_box loaded,
                                         const karst_allocator *allocator, bool smooth) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = generator;
    desc.seed = 1;
    desc.workers = 0;
    desc.allocator = allocator;
    desc.smooth = smooth;
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    assert_ok(karst_world_load(world, loaded, NULL));
    return world;
}

static inline karst_world *make_world_with(const karst_generator *generator, karst_box loaded,
                                           const karst_allocator *allocator) {
    return make_world_of(generator, loaded, allocator, false);
}

static inline karst_world *make_world(const karst_generator *generator, karst_box loaded) {
    return make_world_with(generator, loaded, NULL);
}

static inline karst_world *make_smooth_world(const karst_generator *generator, karst_box loaded) {
    return make_world_of(generator, loaded, NULL, true);
}

// Makes the water an ordinary material, for tests of shapes that hold every material to one rule.
static inline karst_world *with_frozen_water(karst_world *world) {
    karst_material_desc water = karst_material_defaults();
    karst_material id;
    assert_ok(karst_world_get_material(world, KARST_WATER, &water));
    water.flags &= ~(uint32_t)KARST_MATERIAL_LIQUID;
    assert_ok(karst_world_set_material(world, &water, &id));
    return world;
}

static inline karst_box around_zero(int32_t reach) {
    return box_cube(int3_splat(-reach), 2 * reach);
}

static inline karst_report *make_report(void) {
    karst_report *report;
    assert_ok(karst_report_create(NULL, &report));
    return report;
}

static inline void must_apply(karst_world *world, karst_op op) {
    assert_ok(karst_world_apply(world, &op, NULL));
}

static inline karst_op op_on_box(karst_box box, karst_mode mode, karst_material material) {
    karst_op op = karst_carve_box(karst_voxel_corner(box.min.x, box.min.y, box.min.z),
                                  karst_voxel_corner(box.max.x, box.max.y, box.max.z));
    return karst_with_mode(op, mode, material);
}

static inline uint64_t last_sequence(karst_world *world) {
    karst_history history = {.size = sizeof history};
    assert_ok(karst_world_get_history(world, &history));
    return history.sequence;
}

static inline uint64_t hash_of(karst_world *world, karst_box box) {
    uint64_t hash;
    assert_ok(karst_world_hash_region(world, box, &hash));
    return hash;
}

// A box's voxels, for free().
static inline karst_material *read_voxels(karst_world *world, karst_box box) {
    karst_material *voxels = calloc(MAX(box_volume(box), 1), sizeof *voxels);
    assert_ok(karst_world_read(world, box, voxels));
    return voxels;
}

// A box's distances, for free().
static inline int8_t *read_distances(karst_world *world, karst_box box) {
    int8_t *distances = calloc(MAX(box_volume(box), 1), 1);
    assert_ok(karst_world_read_distances(world, box, distances));
    return distances;
}

static inline karst_int3 random_voxel(uint64_t *random, karst_box box) {
    karst_int3 at;
    at.x = random_between(random, box.min.x, box.max.x - 1);
    at.y = random_between(random, box.min.y, box.max.y - 1);
    at.z = random_between(random, box.min.z, box.max.z - 1);
    return at;
}

// A point in a box. Half of them lie on voxel corners or centres, where ties happen.
static inline karst_point random_point(uint64_t *random, karst_box box) {
    karst_int3 at = random_voxel(random, box);
    karst_int3 offset = random_voxel(random, box_cube(int3_splat(0), KARST_FIXED_ONE));
    if (random_next(random) & 1) {
        offset = int3_splat(offset.x & KARST_FIXED_ONE / 2);
    }
    karst_point corner = karst_voxel_corner(at.x, at.y, at.z);
    return (karst_point){corner.x + offset.x, corner.y + offset.y, corner.z + offset.z};
}

// A sphere, box or capsule in any mode, with a built-in material, that stays inside a box.
static inline karst_op random_op(uint64_t *random, karst_box box, int32_t largest_radius) {
    karst_box inner = {int3_add(box.min, int3_splat(largest_radius)),
                       int3_add(box.max, int3_splat(-largest_radius))};
    karst_op op = karst_op_defaults();
    op.shape = (karst_shape)random_between(random, KARST_SHAPE_SPHERE, KARST_SHAPE_CAPSULE);
    op.mode = (karst_mode)random_between(random, KARST_CARVE, KARST_REPLACE);
    op.material = (karst_material)random_between(random, KARST_ROCK, KARST_WATER);
    op.a = random_point(random, inner);
    op.b = random_point(random, inner);
    op.radius = random_between(random, 0, largest_radius * KARST_FIXED_ONE);
    if (random_next(random) & 1) {
        op.radius -= op.radius % KARST_FIXED_ONE;
        op.b.y = op.shape == KARST_SHAPE_CAPSULE ? op.a.y : op.b.y;
    }
    if (op.material == KARST_BEDROCK && random_next(random) % 8 != 0) {
        op.material = KARST_ORE; // Bedrock stays for good, so it must not come to fill the box.
    }
    return op;
}

// Any op that blends, smoothens or flattens, and that reads no more than 24 voxels outside a box.
static inline karst_op random_mould(uint64_t *random, karst_box box, int32_t largest_radius) {
    const karst_mode modes[] = {KARST_CARVE, KARST_FILL, KARST_REPLACE, KARST_SMOOTHEN,
                                KARST_FLATTEN};
    karst_op op = random_op(random, box, largest_radius);
    op.mode = modes[random_next(random) % COUNT_OF(modes)];
    op.blend = random_between(random, op.mode > KARST_REPLACE ? 0 : 1, 6 * KARST_FIXED_ONE);
    op.blend *= op.mode <= KARST_REPLACE || random_next(random) % 2;
    op.strength = random_between(random, KARST_FIXED_ONE / 4, KARST_FIXED_ONE);
    op.plane_point = random_point(random, box);
    op.plane_normal = random_voxel(random, around_zero(9));
    op.plane_normal.y |= 1;
    return op;
}

#endif
