// The surfaces that the looks draw, held against the shapes that the voxels were made from.
#include "render/surfaces.h"
#include "world/world.h"

enum { RADIUS = 20, SIDE = 128 };

// The errors over a view from the centre of a hollow ball.
typedef struct ball_errors {
    double shading, geometric; // The mean, in degrees. The second is from the depths alone.
    double offset, roughness;  // The depth's mean error, and its greatest departure from that.
} ball_errors;

static karst_frame_desc square_frame(karst_look look, karst_point eye, float yaw, float pitch) {
    karst_frame_desc frame = frame_in(look, eye, yaw, pitch);
    frame.width = frame.height = SIDE;
    return frame;
}

static direction point_of(const karst_frame_desc *frame, picture taken, size_t pixel) {
    return along((direction){0}, pixel_ray(frame, pixel), taken.depth[pixel]);
}

static direction normal_from_depths(const karst_frame_desc *frame, picture taken, size_t pixel) {
    direction here = point_of(frame, taken, pixel);
    direction a = along(point_of(frame, taken, pixel + 1), here, -1);
    direction b = along(point_of(frame, taken, pixel + SIDE), here, -1);
    return (direction){a.z * b.y - a.y * b.z, a.x * b.z - a.z * b.x, a.y * b.x - a.x * b.y};
}

static ball_errors measure_ball(karst_renderer *renderer, karst_frame_desc frame, double radius) {
    frame.camera.fov = 90;
    picture taken = take_picture(renderer, frame);
    drawn_surface *surfaces = read_surfaces(renderer);
    ball_errors errors = {0};
    double share = 1.0 / ((SIDE - 1) * (SIDE - 1)), nearest = INFINITY, farthest = 0;
    for (size_t i = 0; i < (size_t)SIDE * (SIDE - 1); i += i % SIDE == SIDE - 2 ? 2 : 1) {
        direction truth = along((direction){0}, pixel_ray(&frame, i), -1);
        errors.shading += share * degrees_between(surfaces[i].normal, truth);
        errors.geometric += share * degrees_between(normal_from_depths(&frame, taken, i), truth);
        errors.offset += share * (taken.depth[i] - radius);
        nearest = fmin(nearest, taken.depth[i] - radius);
        farthest = fmax(farthest, taken.depth[i] - radius);
    }
    errors.roughness = fmax(farthest - errors.offset, errors.offset - nearest);
    print_message("%s: %.2f and %.2f degrees, %.3f +- %.3f voxels\n", karst_look_name(frame.look),
                  errors.shading, errors.geometric, errors.offset, errors.roughness);
    free(surfaces);
    free_picture(taken);
    return errors;
}

TEST(each_look_comes_nearer_to_a_carved_ball) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    karst_point centre = karst_voxel_centre(3, -2, 1);
    must_apply(world, karst_carve_sphere(centre, KARST_VOXELS(RADIUS)));
    karst_renderer *renderer = make_renderer(world);
    ball_errors errors[KARST_LOOK_CONTOUR + 1];
    for (karst_look look = 0; look <= KARST_LOOK_CONTOUR; look++) {
        errors[look] = measure_ball(renderer, square_frame(look, centre, 20, 25), RADIUS);
        assert_true(look == 0 || errors[look].shading < errors[look - 1].shading);
    }
    assert_true(errors[KARST_LOOK_FACE].shading > 25);
    assert_true(errors[KARST_LOOK_GRADIENT].offset == errors[KARST_LOOK_FACE].offset);
    ball_errors contour = errors[KARST_LOOK_CONTOUR];
    assert_true(contour.shading <= 4 && contour.geometric <= 4);
    // A crack would let a ray through to the next voxel's face.
    assert_true(fabs(contour.offset) < 0.15 && contour.roughness < 0.4);
    assert_true(errors[KARST_LOOK_FACE].roughness > 0.6);
    destroy_both(renderer, world);
}

TEST(a_smooth_world_shows_its_true_surface) {
    karst_world *world = make_smooth_world(&karst_solid_generator, around_zero(64));
    karst_point centre = {77, -300, 1000};
    must_apply(world, karst_carve_sphere(centre, KARST_VOXELS(RADIUS) + KARST_FIXED_ONE / 4));
    karst_renderer *renderer = make_renderer(world);
    ball_errors errors =
        measure_ball(renderer, square_frame(KARST_LOOK_CONTOUR, centre, 200, -30), RADIUS + 0.25);
    assert_true(errors.shading < 1 && fabs(errors.offset) < 0.04 && errors.roughness < 0.03);
    destroy_both(renderer, world);
}

// The chunks of the ball are moved to level 2, where it is four times as large.
TEST(coarse_levels_have_contours_too) {
    karst_world *fine = make_world(&karst_solid_generator, around_zero(64));
    must_apply(fine, karst_carve_sphere(karst_voxel_corner(0, 0, 0), KARST_VOXELS(RADIUS)));
    karst_world *world = make_world(&karst_solid_generator, around_zero(0));
    karst_box chunks = around_zero(1);
    FOR_EACH_IN_BOX (at, chunks) {
        karst_swap swap = {.key = chunk_key(at, 2),
                           .chunk = karst_chunk_retain(store_find(&fine->store, chunk_key(at, 0))),
                           .bricks = mask_all(true)};
        karst_mutex_lock(&world->store.turn);
        assert_ok(karst_store_commit(&world->store, &swap, 1, false));
        karst_mutex_unlock(&world->store.turn);
        karst_swaps_release(&swap, 1);
    }
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = square_frame(KARST_LOOK_CONTOUR, (karst_point){0}, 100, 10);
    ball_errors errors = measure_ball(renderer, frame, 4 * RADIUS);
    assert_true(errors.shading <= 4 && errors.geometric <= 4 && errors.roughness < 4 * 0.4);
    destroy_both(renderer, world);
    karst_world_destroy(fine);
}

// The mean distance from a pillar's two edges in the picture to where they should be.
static double silhouette_error(karst_renderer *renderer, karst_look look, double radius) {
    enum { VIEWS = 9, AWAY = 50, WIDTH = 1500 };
    double sum = 0;
    for (int view = 0; view < VIEWS; view++) {
        double angle = RADIANS(view * 11.0);
        karst_point eye = {KARST_VOXELS(0.5 - AWAY * sin(angle)), 0,
                           KARST_VOXELS(0.5 + AWAY * cos(angle))};
        karst_frame_desc frame = frame_in(look, eye, (float)view * 11, 0);
        frame.width = WIDTH;
        frame.height = 1;
        frame.camera.fov = 0.03F;
        picture taken = take_picture(renderer, frame);
        double edges[2] = {0};
        for (size_t i = 0; i < WIDTH; i++) {
            direction way = pixel_ray(&frame, i);
            double gap = AWAY * fabs(way.x * cos(angle) + way.z * sin(angle));
            edges[2 * i / WIDTH] = fmax(edges[2 * i / WIDTH], isfinite(taken.depth[i]) ? gap : 0);
        }
        sum += fabs(edges[0] - radius) + fabs(edges[1] - radius);
        free_picture(taken);
    }
    print_message("%s, radius %g: %.3f voxels\n", karst_look_name(look), radius, sum / (2 * VIEWS));
    return sum / (2 * VIEWS);
}

TEST(a_round_pillar_has_a_round_silhouette) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    karst_renderer *renderer = make_renderer(world);
    for (int radius = 4; radius <= 16; radius += radius < 8 ? 1 : 4) {
        karst_op pillar = karst_carve_capsule(karst_voxel_centre(0, -30, 0),
                                              karst_voxel_centre(0, 30, 0), KARST_VOXELS(radius));
        must_apply(world, karst_with_mode(pillar, KARST_FILL, KARST_ROCK));
        assert_true(silhouette_error(renderer, KARST_LOOK_CONTOUR, radius) <= 0.25);
    }
    assert_true(silhouette_error(renderer, KARST_LOOK_FACE, 16) > 0.25);
    destroy_both(renderer, world);
}

// The shares of the pixels with cubes in them whose depth moves, and that see past the cubes.
static void compare_with_cubes(karst_renderer *renderer, karst_frame_desc frame, double *moved,
                               double *lost) {
    picture cubes = take_picture(renderer, frame);
    frame.look = KARST_LOOK_CONTOUR;
    picture drawn = take_picture(renderer, frame);
    double covered = 0;
    *moved = *lost = 0;
    for (size_t i = 0; i < cubes.pixels; i++) {
        covered += isfinite(cubes.depth[i]) != 0;
        *moved += fabsf(cubes.depth[i] - drawn.depth[i]) > 0.01F;
        *lost += isfinite(cubes.depth[i]) && !isfinite(drawn.depth[i]);
    }
    assert_true(covered > 100);
    *moved /= covered;
    *lost /= covered;
    free_picture(cubes);
    free_picture(drawn);
}

TEST(what_is_built_of_boxes_stays_sharp_and_thin_things_stay) {
    static const karst_box built[] = {
        {{-20, -9, -20}, {20, -6, 8}}, {{-12, -6, -9}, {-4, 2, -1}}, {{0, -6, -12}, {1, 9, 3}},
        {{6, -6, 0}, {7, 12, 1}},      {{10, 3, 2}, {11, 4, 3}},     {{-12, 2, -9}, {-7, 5, -4}},
    };
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    for (size_t i = 0; i < COUNT_OF(built); i++) {
        put_box(world, built[i], KARST_ROCK);
    }
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = square_frame(KARST_LOOK_FACE, karst_voxel_centre(9, 8, 24), -20, -18);
    double moved, lost;
    compare_with_cubes(renderer, frame, &moved, &lost);
    assert_true(moved == 0);

    must_apply(world, op_on_box(around_zero(30), KARST_CARVE, KARST_AIR));
    karst_op wire = karst_carve_capsule(karst_voxel_centre(-14, -9, -3),
                                        karst_voxel_centre(16, 9, 5), KARST_VOXELS(0.7));
    must_apply(world, karst_with_mode(wire, KARST_FILL, KARST_ORE));
    compare_with_cubes(renderer, frame, &moved, &lost);
    assert_true(moved > 0.1 && lost < 0.25);
    destroy_both(renderer, world);
}

// The pixels that are less than half as bright as each of the four around them, on the same wall.
static size_t count_specks(const float *rgb, const float *depth) {
    size_t count = 0;
    for (size_t i = SIDE; i < (size_t)SIDE * (SIDE - 1); i++) {
        const size_t around[] = {i - SIDE, i - 1, i + 1, i + SIDE};
        bool is_speck = true;
        for (size_t n = 0; n < COUNT_OF(around); n++) {
            is_speck = is_speck && 2 * rgb[3 * i + 1] < rgb[3 * around[n] + 1] &&
                       fabsf(depth[i] - depth[around[n]]) < 3;
        }
        count += is_speck;
    }
    return count;
}

TEST(shadow_rays_add_no_dark_specks) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    must_apply(world, karst_carve_capsule(karst_voxel_centre(-30, -9, -20),
                                          karst_voxel_centre(30, 7, 25), KARST_VOXELS(14)));
    karst_renderer *renderer = make_renderer(world);
    for (karst_look look = KARST_LOOK_GRADIENT; look <= KARST_LOOK_CONTOUR; look++) {
        // From beside the wall, so that the lamp grazes it.
        picture taken =
            take_picture(renderer, square_frame(look, karst_voxel_centre(-30, -17, -22), 125, 10));
        float *rgb = read_light(renderer);
        size_t specks = count_specks(rgb, taken.depth);
        print_message("%s: %zu specks\n", karst_look_name(look), specks);
        assert_true(look == KARST_LOOK_CONTOUR ? specks == 0 : specks < 8);
        rgb[3 * (SIDE * 100 + 60) + 1] = 0;
        assert_int_equal(count_specks(rgb, taken.depth), specks + 1);
        free(rgb);
        free_picture(taken);
    }
    destroy_both(renderer, world);
}

TEST(detail_bends_normals_and_stains_in_proportion_and_moves_nothing) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    put_box(world, (karst_box){{-60, -60, -9}, {60, 60, 0}}, KARST_ROCK);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = frame_in(KARST_LOOK_CONTOUR, karst_voxel_centre(0, 0, 9), 0, 0);
    picture plain = take_picture(renderer, frame);
    drawn_surface *flat = read_surfaces(renderer);
    double bends[2] = {0}, stains[2] = {0};
    for (int i = 0; i < 2; i++) {
        frame.detail = karst_frame_defaults().detail * (float)(i + 1);
        picture taken = take_picture(renderer, frame);
        drawn_surface *surfaces = read_surfaces(renderer);
        for (size_t pixel = 0; pixel < PICTURE_PIXELS; pixel++) {
            bends[i] +=
                degrees_between(surfaces[pixel].normal, flat[pixel].normal) / PICTURE_PIXELS;
            stains[i] +=
                fabs(surfaces[pixel].albedo[1] / flat[pixel].albedo[1] - 1) / PICTURE_PIXELS;
        }
        assert_memory_equal(taken.depth, plain.depth, PICTURE_PIXELS * sizeof(float));
        free(surfaces);
        free_picture(taken);
    }
    assert_true(bends[0] > 2 && bends[0] < 10 && fabs(bends[1] / bends[0] - 2) < 0.1);
    assert_true(stains[0] > 0.02 && stains[0] < 0.1 && fabs(stains[1] / stains[0] - 2) < 0.2);
    frame.detail = NAN;
    assert_int_equal(karst_frame_check(&frame), KARST_ERROR_ARGUMENT);
    free(flat);
    free_picture(plain);
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_look_comes_nearer_to_a_carved_ball),
        cmocka_unit_test(a_smooth_world_shows_its_true_surface),
        cmocka_unit_test(coarse_levels_have_contours_too),
        cmocka_unit_test(a_round_pillar_has_a_round_silhouette),
        cmocka_unit_test(what_is_built_of_boxes_stays_sharp_and_thin_things_stay),
        cmocka_unit_test(shadow_rays_add_no_dark_specks),
        cmocka_unit_test(detail_bends_normals_and_stains_in_proportion_and_moves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
