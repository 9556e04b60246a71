// Seams between levels of detail, and the morph targets that hide a switch.
#include "mesh/smooth_fixture.h"

#include "base/box.h"

// A world of cubes. Each has `cells` cells a side at its level, or is split into eight finer ones.
typedef struct terrain {
    int32_t cells, top_level;
    karst_box roots;  // In blocks of the top level.
    uint64_t split;   // A bit for each root that is split, x fastest.
    karst_int3 twice; // A voxel whose block is split again, if the top level is 2.
    field shape;
    const field *coarse_shape; // What the top level sees instead, if anything.
    bool has_transitions;
} terrain;

static karst_int3 block_origin(const terrain *world, karst_int3 voxel, int32_t level) {
    int32_t mask = -(world->cells << level);
    return (karst_int3){voxel.x & mask, voxel.y & mask, voxel.z & mask};
}

// The level of the block that holds a voxel. Outside the world it is the top one.
static int32_t level_at(const terrain *world, karst_int3 voxel) {
    int32_t size = world->cells << world->top_level;
    karst_int3 origin = block_origin(world, voxel, world->top_level);
    int32_t bit = 0;
    FOR_EACH_IN_BOX (root, world->roots) {
        if (root.x * size == origin.x && root.y * size == origin.y && root.z * size == origin.z &&
            world->split >> bit % 64 & 1) {
            karst_int3 child = block_origin(world, voxel, 1);
            karst_int3 chosen = block_origin(world, world->twice, 1);
            return world->top_level == 2 && memcmp(&child, &chosen, sizeof child) != 0;
        }
        bit++;
    }
    return world->top_level;
}

static karst_mesh mesh_face(const karst_samples *block, karst_face face, field shape) {
    karst_samples fine = karst_samples_defaults();
    karst_mesh_sizes worst;
    assert_ok(karst_transition_samples(block, face, &fine));
    assert_ok(karst_transition_sizes(block, face, &worst));
    float *distances = sample_field(&fine, shape);
    karst_mesh mesh = allocate_mesh(worst);
    assert_ok(karst_mesh_transition(block, face, &fine, &mesh));
    free(distances);
    return mesh;
}

// Adds a block by the recipe in karst/mesh.h, and returns the number of its seams that have
// triangles.
static size_t add_block(soup *all, const terrain *world, karst_int3 origin, int32_t level) {
    uint32_t finer_faces = 0;
    for (int face = 0; face < 6 && world->has_transitions; face++) {
        int32_t beyond[3] = {origin.x, origin.y, origin.z};
        beyond[face / 2] += face % 2 ? world->cells << level : -1;
        finer_faces |=
            (uint32_t)(level_at(world, (karst_int3){beyond[0], beyond[1], beyond[2]}) < level)
            << face;
    }
    karst_samples block = describe_cube(world->cells, 2, origin, level);
    bool differs = level == world->top_level && world->coarse_shape;
    float *distances = sample_field(&block, differs ? *world->coarse_shape : world->shape);
    karst_mesh mesh = mesh_block(&block, KARST_MESHER_MARCHING_CUBES);
    soup_add(all, &mesh, origin, finer_faces);
    free_mesh(&mesh);
    size_t seams = 0;
    for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
        if (finer_faces >> face & 1) {
            mesh = mesh_face(&block, face, world->shape);
            soup_add(all, &mesh, origin, finer_faces);
            seams += mesh.index_count > 0;
            free_mesh(&mesh);
        }
    }
    free(distances);
    return seams;
}

static size_t add_tree(soup *all, const terrain *world, karst_int3 origin, int32_t level) {
    if (level == 0 || (level_at(world, origin) >= level)) {
        return add_block(all, world, origin, level);
    }
    size_t seams = 0;
    int32_t half = world->cells << (level - 1);
    for (int k = 0; k < 8; k++) {
        karst_int3 child = {origin.x + k % 2 * half, origin.y + k / 2 % 2 * half,
                            origin.z + k / 4 * half};
        seams += add_tree(all, world, child, level - 1);
    }
    return seams;
}

static size_t add_terrain(soup *all, const terrain *world) {
    size_t seams = 0;
    int32_t size = world->cells << world->top_level;
    FOR_EACH_IN_BOX (root, world->roots) {
        seams += add_tree(all, world, (karst_int3){root.x * size, root.y * size, root.z * size},
                          world->top_level);
    }
    return seams;
}

static faults terrain_faults(const terrain *world) {
    soup all = {0};
    add_terrain(&all, world);
    return count_faults(&all);
}

// White noise within `reach` voxels of the origin, and air beyond.
typedef struct noise {
    uint64_t seed;
    double reach;
} noise;

static double noise_distance(const void *context, const double point[3]) {
    const noise *cloud = context;
    uint64_t seed = cloud->seed << 32;
    for (int axis = 0; axis < 3; axis++) {
        if (fabs(point[axis] - 0.5) > cloud->reach) {
            return 1;
        }
        seed += (uint64_t)(point[axis] + 100) << 8 * axis;
    }
    return random_between(&seed, -2, 3); // With exact zeros.
}

static terrain eight_blocks(const noise *cloud, uint64_t split) {
    return (terrain){.cells = 4,
                     .top_level = 1,
                     .roots = {{-1, -1, -1}, {1, 1, 1}},
                     .split = split,
                     .shape = {noise_distance, cloud},
                     .has_transitions = true};
}

// Eight blocks meet at a corner, so their 256 mixtures hold every arrangement at a face and an edge
// too.
TEST(every_arrangement_of_two_levels_is_closed_and_cracks_without_transitions) {
    for (uint64_t split = 1; split < 255; split++) {
        noise cloud = {split, 4};
        terrain world = eight_blocks(&cloud, split);
        faults found = terrain_faults(&world);
        assert_int_equal(found.open, 0);
        assert_true(found.volume > 0);
        world.has_transitions = false;
        assert_true(terrain_faults(&world).open > 0);
    }
}

TEST(seams_close_when_the_levels_disagree) {
    for (uint64_t split = 1; split < 255; split++) {
        noise cloud = {split, 4};
        noise other = {split + 1000, 4};
        terrain world = eight_blocks(&cloud, split);
        world.coarse_shape = &(field){noise_distance, &other};
        assert_int_equal(terrain_faults(&world).open, 0);
    }
}

// A block of level 0 at the corner has level 1 across its faces, and 1 or 2 across edges and
// corner.
TEST(three_levels_at_one_corner_are_closed) {
    for (uint32_t round = 0; round < 8 * 16; round++) {
        uint32_t finest = round % 8;
        uint64_t split =
            1U << finest | 1U << (finest ^ 1) | 1U << (finest ^ 2) | 1U << (finest ^ 4);
        const uint32_t far[4] = {3, 5, 6, 7};
        for (int k = 0; k < 4; k++) {
            split |= (uint64_t)(round / 8 >> k & 1) << (finest ^ far[k]);
        }
        noise cloud = {round, 4};
        terrain world = eight_blocks(&cloud, split);
        world.cells = 2;
        world.top_level = 2;
        world.twice = (karst_int3){(int32_t)(finest & 1) - 1, (int32_t)(finest >> 1 & 1) - 1,
                                   (int32_t)(finest >> 2) - 1};
        assert_int_equal(level_at(&world, world.twice), 0);
        assert_int_equal(terrain_faults(&world).open, 0);
    }
}

static double hills(const void *context, const double point[3]) {
    (void)context;
    return point[1] - 5 * sin(0.21 * point[0]) * cos(0.17 * point[2]) -
           1.5 * sin(0.4 * point[0] + 0.3 * point[2]);
}

// Twice the area of the shadow of a triangle on the ground, which is positive if it faces up.
static double shadow(const double a[3], const double b[3], const double c[3]) {
    return (b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2]);
}

enum { RAYS = 500 }; // Along each side, four to a voxel.

// Drops a grid of rays. Each must pass once more into the ground than out of it.
static size_t count_holes(const soup *all) {
    int8_t *entries = allocate((size_t)RAYS * RAYS, 1);
    for (size_t i = 0; i < all->count; i++) {
        double(*t)[3] = all->triangles[i];
        karst_box rays = {{0, 0, 0}, {0, 1, 0}};
        rays.min.x = MAX((int32_t)(4 * fmin(t[0][0], fmin(t[1][0], t[2][0])) + 250) - 1, 0);
        rays.min.z = MAX((int32_t)(4 * fmin(t[0][2], fmin(t[1][2], t[2][2])) + 250) - 1, 0);
        rays.max.x = MIN((int32_t)(4 * fmax(t[0][0], fmax(t[1][0], t[2][0])) + 250) + 2, RAYS);
        rays.max.z = MIN((int32_t)(4 * fmax(t[0][2], fmax(t[1][2], t[2][2])) + 250) + 2, RAYS);
        FOR_EACH_IN_BOX (ray, rays) {
            const double p[3] = {(ray.x - 250) / 4.0 + 1e-3 * sqrt(2), 0,
                                 (ray.z - 250) / 4.0 + 1e-3 * sqrt(3)};
            int inside = (shadow(t[0], t[1], p) > 0) + (shadow(t[1], t[2], p) > 0) +
                         (shadow(t[2], t[0], p) > 0);
            entries[ray.x + RAYS * ray.z] += (int8_t)((inside == 3) - (inside == 0));
        }
    }
    size_t holes = 0;
    for (size_t i = 0; i < (size_t)RAYS * RAYS; i++) {
        holes += entries[i] != 1;
    }
    free(entries);
    return holes;
}

// The rays are slanted, by shearing the world, since no upright ray passes an upright crack.
static size_t holes_in(const terrain *world, size_t *seams) {
    soup all = {0};
    *seams = add_terrain(&all, world);
    for (size_t i = 0; i < 3 * all.count; i++) {
        double *corner = all.triangles[i / 3][i % 3];
        corner[0] += 0.5 * corner[1];
        corner[2] -= 0.4 * corner[1];
    }
    size_t holes = count_holes(&all);
    free(all.triangles);
    return holes;
}

TEST(rays_dropped_across_hundreds_of_seams_find_no_hole) {
    terrain world = {.cells = 4,
                     .top_level = 1,
                     .roots = {{-9, -1, -9}, {9, 1, 9}},
                     .split = 0x9E3779B97F4A7C15U,
                     .shape = {hills, NULL},
                     .has_transitions = true};
    size_t seams;
    assert_int_equal(holes_in(&world, &seams), 0);
    assert_true(seams > 500);
    world.has_transitions = false;
    assert_true(holes_in(&world, &seams) > 100);
}

static double flat_floor(const void *context, const double point[3]) {
    return point[*(const int *)context] - 7.2;
}

TEST(a_transition_is_half_a_cell_wide_on_every_face) {
    for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
        int up = ((int)face / 2 + 1) % 3;
        karst_samples block = describe_cube(4, 3, (karst_int3){0, 0, 0}, 2);
        float *distances = sample_field(&block, (field){flat_floor, &up});
        karst_mesh mesh = mesh_face(&block, face, (field){flat_floor, &up});
        assert_int_equal(mesh.vertex_count, 9 + 5);
        size_t moved = 0;
        for (size_t i = 0; i < mesh.vertex_count; i++) {
            assert_true(mesh.positions[3 * i + face / 2] == (face % 2 ? 16.5F : 0.5F));
            if (karst_uses_secondary(mesh.borders[i], 1U << face)) {
                assert_true(mesh.secondary_positions[3 * i + face / 2] ==
                            (face % 2 ? 14.5F : 2.5F));
                assert_true(mesh.secondary_positions[3 * i + up] == mesh.positions[3 * i + up]);
                moved++;
            }
        }
        assert_int_equal(moved, 3); // The two at the ends are shared with blocks that stay put.
        free_mesh(&mesh);
        free(distances);
    }
}

// The mean jump of the middles of a mesh's triangles, with its vertices at `positions`.
static float jump_of_middles(const karst_mesh *mesh, const float *positions,
                             const karst_samples *coarse) {
    karst_mesh middles = allocate_mesh((karst_mesh_sizes){mesh->index_count / 3, 0, 0});
    middles.vertex_count = middles.vertex_capacity;
    for (size_t i = 0; i < 3 * mesh->index_count; i++) {
        middles.positions[i / 9 * 3 + i % 3] +=
            positions[3 * (size_t)((uint32_t *)mesh->indices)[i / 3] + i % 3] / 3;
    }
    karst_level_jump jump;
    assert_ok(karst_mesh_morph(&middles, coarse->origin, coarse, NULL, &jump));
    free_mesh(&middles);
    return jump.mean;
}

TEST(morph_targets_hide_most_of_a_switch) {
    const karst_int3 origin = {0, -16, 0};
    karst_samples coarse = describe_cube(16, 3, origin, 1);
    float *distances = sample_field(&coarse, (field){hills, NULL});
    karst_mesh mesh = mesh_field(describe_cube(32, 3, origin, 0), (field){hills, NULL},
                                 KARST_MESHER_MARCHING_CUBES);
    float *targets = allocate(3 * mesh.vertex_count, sizeof *targets);
    karst_level_jump jump;
    assert_ok(karst_mesh_morph(&mesh, origin, &coarse, targets, &jump));
    float before = jump_of_middles(&mesh, mesh.positions, &coarse);
    float after = jump_of_middles(&mesh, targets, &coarse);
    print_message("vertices jump %.3f, at most %.3f; triangles %.3f, and %.3f once morphed\n",
                  jump.mean, jump.largest, before, after);
    assert_int_equal(jump.stranded, 0);
    assert_true(jump.largest < 0.5F && after < before / 5);
    free(targets);
    free_mesh(&mesh);
    free(distances);
}

static double raised_floor(const void *context, const double point[3]) {
    return 0.6 * point[0] + 0.8 * point[1] - *(const double *)context;
}

TEST(the_jump_between_parallel_planes_is_their_gap) {
    const karst_int3 zero = {0, 0, 0};
    karst_mesh mesh = mesh_field(describe_cube(16, 3, zero, 0), (field){raised_floor, &(double){9}},
                                 KARST_MESHER_SURFACE_NETS);
    karst_samples coarse = describe_cube(8, 3, zero, 1);
    float *distances = sample_field(&coarse, (field){raised_floor, &(double){9.75}});
    float *targets = allocate(3 * mesh.vertex_count, sizeof *targets);
    karst_level_jump jump;
    assert_ok(karst_mesh_morph(&mesh, zero, &coarse, targets, &jump));
    assert_true(fabs(jump.mean - 0.75) < 0.003 && fabs(jump.largest - 0.75) < 0.003);
    const double way[3] = {0.45, 0.6, 0};
    for (size_t i = 0; i < 3 * mesh.vertex_count; i++) {
        assert_true(fabs(targets[i] - mesh.positions[i] - way[i % 3]) < 0.02);
    }
    free(distances);

    distances = sample_field(&coarse, (field){raised_floor, &(double){99}});
    assert_ok(karst_mesh_morph(&mesh, zero, &coarse, targets, &jump));
    assert_int_equal(jump.stranded, mesh.vertex_count);
    assert_memory_equal(targets, mesh.positions, 3 * mesh.vertex_count * sizeof *targets);
    assert_fails(karst_mesh_morph(&mesh, (karst_int3){64, 0, 0}, &coarse, targets, &jump),
                 KARST_ERROR_ARGUMENT, "outside the coarse block");
    free(targets);
    free(distances);
    free_mesh(&mesh);
}

// Each block morphs towards the coarse block that holds it, and the transitions towards their own.
TEST(morphed_blocks_stay_closed) {
    noise cloud = {7, 6};
    field shape = {noise_distance, &cloud};
    soup all = {0};
    for (int k = 0; k < 8; k++) {
        karst_int3 origin = {k % 2 * 8 - 8, k / 2 % 2 * 8 - 8, k / 4 * 8 - 8};
        karst_samples coarse = describe_cube(4, 2, origin, 1);
        float *distances = sample_field(&coarse, shape);
        karst_mesh meshes[2] = {origin.x < 0 ? mesh_field(describe_cube(8, 2, origin, 0), shape,
                                                          KARST_MESHER_MARCHING_CUBES)
                                             : mesh_block(&coarse, KARST_MESHER_MARCHING_CUBES),
                                mesh_face(&coarse, KARST_FACE_NEGATIVE_X, shape)};
        for (int i = 0; i < 2; i++) {
            assert_ok(karst_mesh_morph(&meshes[i], origin, &coarse, meshes[i].positions, NULL));
            if (i == 0 || origin.x == 0) {
                soup_add(&all, &meshes[i], origin, 0);
            }
            free_mesh(&meshes[i]);
        }
        free(distances);
    }
    assert_int_equal(count_faults(&all).open, 0);
}

TEST(a_transition_refuses_what_it_cannot_join) {
    karst_samples block = describe_cube(4, 3, (karst_int3){0, 0, 0}, 0);
    karst_samples fine = karst_samples_defaults();
    assert_fails(karst_transition_samples(&block, 0, &fine), KARST_ERROR_ARGUMENT, "level 0");
    block.level = 1;
    assert_fails(karst_transition_samples(&block, KARST_FACE_NONE, &fine), KARST_ERROR_ARGUMENT,
                 "no face 6");
    assert_ok(karst_transition_samples(&block, KARST_FACE_POSITIVE_X, &fine));
    float *coarse_distances = sample_field(&block, (field){hills, NULL});
    float *fine_distances = sample_field(&fine, (field){hills, NULL});
    karst_mesh mesh = allocate_mesh((karst_mesh_sizes){1, 3, 4096});
    assert_fails(karst_mesh_transition(&block, KARST_FACE_NEGATIVE_X, &fine, &mesh),
                 KARST_ERROR_ARGUMENT, "not the slab");
    assert_fails(karst_mesh_transition(&block, KARST_FACE_POSITIVE_X, &fine, &mesh),
                 KARST_ERROR_LIMIT, "needs room for");
    fine_distances[40] = NAN;
    assert_fails(karst_mesh_transition(&block, KARST_FACE_POSITIVE_X, &fine, &mesh),
                 KARST_ERROR_ARGUMENT, "not a number");
    free_mesh(&mesh);
    free(fine_distances);
    free(coarse_distances);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_arrangement_of_two_levels_is_closed_and_cracks_without_transitions),
        cmocka_unit_test(seams_close_when_the_levels_disagree),
        cmocka_unit_test(three_levels_at_one_corner_are_closed),
        cmocka_unit_test(rays_dropped_across_hundreds_of_seams_find_no_hole),
        cmocka_unit_test(a_transition_is_half_a_cell_wide_on_every_face),
        cmocka_unit_test(morph_targets_hide_most_of_a_switch),
        cmocka_unit_test(the_jump_between_parallel_planes_is_their_gap),
        cmocka_unit_test(morphed_blocks_stay_closed),
        cmocka_unit_test(a_transition_refuses_what_it_cannot_join),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
