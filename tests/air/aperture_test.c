// Apertures and passages, against geometry and a plain search.
#include "air/plain_rooms.h"

#include <math.h>

static double aperture(karst_world *world, const karst_box *region, karst_int3 a, karst_int3 b) {
    karst_air *air;
    karst_fixed radius;
    assert_ok(karst_air_create(world, region, &air));
    assert_ok(karst_air_aperture(air, a, b, &radius));
    karst_air_destroy(air);
    return (double)radius / KARST_FIXED_ONE;
}

static karst_point point_at(karst_int3 voxel, karst_fixed offset) {
    karst_point corner = karst_voxel_corner(voxel.x, voxel.y, voxel.z);
    return (karst_point){corner.x + offset, corner.y + offset, corner.z + offset};
}

TEST(a_drilled_channel_passes_a_ball_within_a_voxel_of_its_radius) {
    const karst_int3 ends[] = {{60, 0, 0}, {0, 60, 0}, {0, 0, 60}, {60, 25, 0}, {40, 40, 40}};
    for (int round = 0; round < 30; round++) {
        int32_t radius = 2 << round % 3;
        karst_fixed offset = round / 3 % 2 ? KARST_FIXED_ONE / 2 : 0;
        karst_int3 b = ends[round / 6], a = int3_scale(b, -1);
        karst_world *world = make_world(&karst_solid_generator, around_zero(128));
        must_apply(world, karst_carve_capsule(point_at(a, offset), point_at(b, offset),
                                              KARST_VOXELS(radius)));
        double bare = aperture(world, NULL, a, b);
        must_apply(world, karst_carve_sphere(point_at(a, 0), KARST_VOXELS(20)));
        must_apply(world, karst_carve_sphere(point_at(b, 0), KARST_VOXELS(20)));
        double between_rooms = aperture(world, NULL, a, b);
        assert_true(bare >= radius - 1 && bare <= between_rooms && between_rooms <= radius);
        must_apply(world, op_on_box(around_zero(12), KARST_FILL, KARST_ROCK));
        assert_true(aperture(world, NULL, a, b) == 0);
        karst_world_destroy(world);
    }
}

TEST(a_wide_way_is_measured_up_to_the_limit_or_the_regions_faces) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    const karst_int3 a = {-9, 0, 0}, b = {9, 0, 0};
    assert_true(aperture(world, NULL, a, b) == KARST_MAX_APERTURE);
    assert_true(aperture(world, &(karst_box){{-64, -13, -64}, {64, 14, 64}}, a, b) == 13.5);
    assert_true(aperture(world, &(karst_box){{-64, 0, 0}, {64, 1, 1}}, a, b) == 0.5);
    karst_world_destroy(world);
}

// Whether a ball passes along the points of the quarter-voxel lattice, by trying every cube at
// each.
static bool passes_plainly(const karst_material *voxels, karst_box box, double radius, karst_int3 a,
                           karst_int3 b) {
    karst_box lattice = box_scale(box, 4);
    const size_t points = box_volume(lattice);
    karst_material *blocked = calloc(MAX(points, 1), sizeof *blocked);
    FOR_EACH_IN_BOX (at, lattice) {
        karst_box near = box_grow(box_cube(int3_shift_down(at, 2), 1), (int32_t)radius + 1);
        FOR_EACH_IN_BOX (cube, near) {
            double x = fmax(fabs(at.x / 4.0 - cube.x - 0.5) - 0.5, 0);
            double y = fmax(fabs(at.y / 4.0 - cube.y - 0.5) - 0.5, 0);
            double z = fmax(fabs(at.z / 4.0 - cube.z - 0.5) - 0.5, 0);
            if (x * x + y * y + z * z < radius * radius &&
                (!box_holds(box, cube) || voxels[box_index(box, cube)] != KARST_AIR)) {
                blocked[box_index(lattice, at)] = 1;
                break;
            }
        }
    }
    plain_rooms rooms = flood_plainly(blocked, lattice);
    bool passes = false;
    FOR_EACH_IN_BOX (start, box_cube(int3_scale(a, 4), 5)) {
        FOR_EACH_IN_BOX (end, box_cube(int3_scale(b, 4), 5)) {
            uint32_t label = rooms.labels[box_index(lattice, start)];
            passes |= label != 0 && label == rooms.labels[box_index(lattice, end)];
        }
    }
    free_rooms(&rooms);
    free(blocked);
    return passes;
}

TEST(among_random_rocks_the_ball_passes_and_a_larger_one_does_not) {
    const karst_box box = {{-7, -3, -4}, {7, 4, 3}};
    const karst_int3 a = {-5, 0, 0}, b = {4, 0, 0};
    uint64_t random = 1;
    for (int round = 0; round < 6; round++) {
        karst_world *world = make_world(&karst_empty_generator, around_zero(64));
        for (int rock = 0; rock < 4 + round; rock++) {
            karst_point centre = random_point(&random, (karst_box){{-1, -3, -4}, {1, 4, 3}});
            must_apply(world,
                       karst_with_mode(karst_carve_sphere(centre, 300), KARST_FILL, KARST_ROCK));
        }
        karst_material *voxels = read_voxels(world, box);
        double radius = aperture(world, &box, a, b);
        assert_true(radius > 0 && passes_plainly(voxels, box, radius, a, b));
        assert_false(passes_plainly(voxels, box, radius + 0.01, a, b));
        free(voxels);
        karst_world_destroy(world);
    }
}

static karst_passages passages_of(karst_air *air, int32_t x) {
    karst_passages passages = {.size = sizeof passages};
    assert_ok(karst_air_passages(air, (karst_int3){x, 0, 0}, &passages));
    return passages;
}

static karst_fixed along_row(karst_air *air) {
    karst_passages first = passages_of(air, 0), second = passages_of(air, 1);
    assert_true(int3_equal(int3_add(first.gates[1], (karst_int3){1, 0, 0}), second.gates[0]));
    assert_int_equal(first.radii[1][1], second.radii[0][0]);
    assert_int_equal(first.radii[0][2], 0);
    return MIN(first.radii[0][1], second.radii[0][1]);
}

static void drill(karst_world *world, int32_t from, int32_t to, int32_t y, int32_t radius) {
    must_apply(world, karst_carve_capsule(karst_voxel_centre(from, y, 30),
                                          karst_voxel_centre(to, y, 30), KARST_VOXELS(radius)));
}

// Each chunk has a channel from end to end, but they pass each other at the border.
TEST(passages_promise_no_way_where_two_channels_miss_each_other) {
    karst_world *world =
        make_world(&karst_solid_generator, (karst_box){{-64, -64, -64}, {192, 128, 128}});
    karst_air *air;
    assert_ok(karst_air_create(world, NULL, &air));
    drill(world, -20, 70, 15, 5);
    drill(world, 58, 150, 45, 3);
    assert_int_equal(along_row(air), 0);
    drill(world, 70, 150, 15, 4);
    assert_in_range(along_row(air), KARST_VOXELS(3), KARST_VOXELS(4));
    karst_air_destroy(air);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_drilled_channel_passes_a_ball_within_a_voxel_of_its_radius),
        cmocka_unit_test(a_wide_way_is_measured_up_to_the_limit_or_the_regions_faces),
        cmocka_unit_test(among_random_rocks_the_ball_passes_and_a_larger_one_does_not),
        cmocka_unit_test(passages_promise_no_way_where_two_channels_miss_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
