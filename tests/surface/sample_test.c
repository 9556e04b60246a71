// Blocks of a world's samples.
#include "support/worlds.h"
#include "voxel/mask.h"

enum { SIDE = 44, CAPACITY = SIDE * SIDE * SIDE };

static karst_material materials[CAPACITY];
static int8_t distances[CAPACITY];

static karst_sampling into_buffers(void) {
    karst_sampling sampling = karst_sampling_defaults();
    sampling.capacity = CAPACITY;
    sampling.materials = materials;
    sampling.distances = distances;
    return sampling;
}

static karst_samples block_over(karst_box cells, int32_t padding, int32_t level) {
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = int3_subtract(cells.max, cells.min);
    samples.padding = padding;
    samples.level = level;
    samples.origin = int3_scale(int3_add(cells.min, int3_splat(padding)), 1 << level);
    return samples;
}

static karst_box random_box(uint64_t *random) {
    karst_int3 low = random_voxel(random, (karst_box){int3_splat(-40), int3_splat(5)});
    return (karst_box){low, int3_add(low, random_voxel(random, box_cube(int3_splat(7), 37)))};
}

// Gives one brick more materials than the quick path takes.
static void write_motley(karst_world *world, uint64_t *random) {
    karst_material voxels[512];
    for (size_t i = 0; i < COUNT_OF(voxels); i++) {
        voxels[i] = (karst_material)random_between(random, 0, KARST_NEEDLES);
    }
    assert_ok(karst_world_write(world, box_cube(int3_splat(-8), 8), voxels, NULL));
}

TEST(samples_are_the_voxels_within_the_region_and_air_outside_it) {
    uint64_t random = 1;
    karst_world *world = make_world(&karst_heightmap_generator, around_zero(64));
    for (int i = 0; i < 30; i++) {
        must_apply(world, random_op(&random, around_zero(50), 12));
    }
    write_motley(world, &random);
    for (int round = 0; round < 40; round++) {
        karst_box cells = random_box(&random);
        karst_sampling sampling = into_buffers();
        sampling.region = round % 2 ? random_box(&random) : sampling.region;
        karst_samples samples = block_over(cells, round % 4, 0);
        assert_ok(karst_world_sample(world, &sampling, &samples));
        assert_ptr_equal(samples.materials.data, materials);
        assert_false(sampling.has_distances);
        karst_material *voxels = read_voxels(world, cells);
        FOR_EACH_IN_BOX (at, cells) {
            size_t i = box_index(cells, at);
            karst_material expected = box_holds(sampling.region, at) ? voxels[i] : KARST_AIR;
            assert_int_equal(materials[i], expected);
            assert_int_equal(distances[i],
                             expected == KARST_AIR || expected == KARST_WATER ? 64 : -64);
        }
        free(voxels);
    }
    karst_world_destroy(world);
}

// The ground below y = 0.25 + x / 32, within two voxels of the surface.
static int8_t slope_distance(karst_int3 at) {
    return (int8_t)MIN(MAX(32 * at.y + 8 - at.x, -64), 64);
}

static karst_result fill_slope(const karst_generate_request *request, karst_writer *writer) {
    for (uint32_t brick = 0; brick < 512; brick++) {
        karst_int3 corner = int3_add(request->cells.min, int3_scale(place_at(brick), 8));
        karst_material voxels[512];
        int8_t values[512];
        for (uint32_t voxel = 0; voxel < 512; voxel++) {
            values[voxel] = slope_distance(int3_add(corner, place_at(voxel)));
            voxels[voxel] = values[voxel] <= 0 ? request->materials[1] : KARST_AIR;
        }
        karst_write_voxels(writer, brick, voxels);
        karst_write_channel(writer, brick, KARST_CHANNEL_DISTANCE, values);
    }
    return KARST_OK;
}

TEST(stored_distances_are_read_and_mirrored_at_the_regions_faces) {
    karst_generator slope = karst_solid_generator;
    slope.is_uniform = NULL;
    slope.fill = fill_slope;
    karst_world *world = make_smooth_world(&slope, around_zero(64));
    karst_box cells = box_cube(int3_splat(-21), 40);
    karst_sampling sampling = into_buffers();
    sampling.region.max.z = 11;
    karst_samples samples = block_over(cells, 3, 0);
    assert_ok(karst_world_sample(world, &sampling, &samples));
    assert_true(sampling.has_distances);
    FOR_EACH_IN_BOX (at, cells) {
        int inside = (int)slope_distance(at);
        assert_int_equal(distances[box_index(cells, at)], at.z < 11 ? inside : MAX(abs(inside), 1));
    }
    karst_world_destroy(world);
}

TEST(a_uniform_block_can_be_left_unwritten) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    karst_sampling sampling = into_buffers();
    sampling.skip_uniform = true;
    karst_samples samples = block_over(around_zero(20), 1, 0);
    materials[0] = KARST_WATER;
    assert_ok(karst_world_sample(world, &sampling, &samples));
    assert_true(sampling.is_uniform);
    assert_int_equal(sampling.material, KARST_ROCK);
    assert_null(samples.materials.data);
    assert_int_equal(materials[0], KARST_WATER);

    sampling.region = around_zero(19);
    assert_ok(karst_world_sample(world, &sampling, &samples));
    assert_false(sampling.is_uniform);
    assert_int_equal(materials[0], KARST_AIR);
    karst_world_destroy(world);
}

TEST(unloaded_chunks_of_any_level_are_refused_or_loaded_first) {
    karst_world *world = make_world(&karst_empty_generator, box_cube(int3_splat(0), 64));
    must_apply(world, op_on_box(box_cube(int3_splat(16), 16), KARST_FILL, KARST_ROCK));
    karst_box cells = {int3_splat(-4), int3_splat(40)};
    for (int32_t level = 0; level < 4; level++) {
        karst_sampling sampling = into_buffers();
        karst_samples samples = block_over(cells, 2, level);
        assert_fails(karst_world_sample(world, &sampling, &samples), KARST_ERROR_NOT_LOADED,
                     "is not loaded");
        sampling.load_first = true;
        assert_ok(karst_world_sample(world, &sampling, &samples));
        karst_box solid = box_cube(int3_splat(16 >> level), 16 >> level);
        FOR_EACH_IN_BOX (at, cells) {
            assert_int_equal(materials[box_index(cells, at)],
                             box_holds(solid, at) ? KARST_ROCK : KARST_AIR);
        }
    }
    karst_world_destroy(world);
}

TEST(a_block_that_makes_no_sense_is_refused) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    karst_sampling sampling = into_buffers();
    karst_samples samples = block_over(around_zero(30), 0, 0);
    assert_fails(karst_world_sample(world, &sampling, &samples), KARST_ERROR_LIMIT, "216000");
    samples = block_over(around_zero(4), 0, 2);
    samples.origin.y++;
    assert_fails(karst_world_sample(world, &sampling, &samples), KARST_ERROR_ARGUMENT,
                 "multiple of 4");
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_are_the_voxels_within_the_region_and_air_outside_it),
        cmocka_unit_test(stored_distances_are_read_and_mirrored_at_the_regions_faces),
        cmocka_unit_test(a_uniform_block_can_be_left_unwritten),
        cmocka_unit_test(unloaded_chunks_of_any_level_are_refused_or_loaded_first),
        cmocka_unit_test(a_block_that_makes_no_sense_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
