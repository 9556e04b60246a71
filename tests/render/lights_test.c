// Point and spot lights, highlights and fog, against their formulas; and their bad input.
#include "render/radiance.h"

enum { SHADE = 150, EYE_HEIGHT = 30 };

static karst_world *make_floor(float roughness) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(128));
    put_box(world, (karst_box){{-128, -1, -128}, {128, 0, 128}},
            add_grey(world, "floor", SHADE, roughness, 0));
    return world;
}

static karst_frame_desc floor_frame(const karst_light *lights, uint32_t count) {
    karst_frame_desc frame = lit_frame(karst_voxel_corner(0, EYE_HEIGHT, 0), 0, -90);
    frame.lights = lights;
    frame.light_count = count;
    frame.light_scale = 1;
    return frame;
}

static double in_voxels(karst_fixed length) {
    return (double)length / KARST_FIXED_ONE;
}

// What a matt floor shows. Spot lights point down, and their cones have sharp edges.
static radiance predict(const karst_frame_desc *frame) {
    radiance expected = {{0}};
    double albedo = albedo_of(SHADE) + 0.01;
    for (size_t i = 0; i < LIT_PIXELS; i++) {
        direction way = pixel_ray(frame, i);
        for (uint32_t j = 0; j < frame->light_count; j++) {
            const karst_light *light = &frame->lights[j];
            double x = in_voxels(light->position.x) + way.x * EYE_HEIGHT / way.y;
            double y = in_voxels(light->position.y);
            double z = in_voxels(light->position.z) + way.z * EYE_HEIGHT / way.y;
            double reach = sqrt(x * x + y * y + z * z), metres = reach / 10;
            double shown = albedo * light->intensity * y / reach / (metres * metres);
            if (light->outer_angle == 180 || y / reach > cos(RADIANS(light->outer_angle))) {
                for (size_t channel = 0; channel < 3; channel++) {
                    expected.rgb[3 * i + channel] += (float)(shown * light->colour[channel]);
                }
            }
        }
    }
    return expected;
}

TEST(a_point_light_and_a_spot_light_follow_the_inverse_square) {
    karst_world *world = make_floor(1);
    karst_renderer *renderer = make_renderer(world);
    karst_light light = karst_light_defaults();
    light.position = karst_voxel_corner(5, 20, -3);
    light.intensity = 3;
    light.colour[2] = 0.25F;
    karst_frame_desc frame = floor_frame(&light, 1);
    radiance image = expose_for(renderer, frame, 16), expected = predict(&frame);
    assert_below(mean_error(&image, &expected), 0.03);
    light.inner_angle = light.outer_angle = 35;
    image = expose_for(renderer, frame, 16);
    expected = predict(&frame);
    assert_below(mean_error(&image, &expected), 0.05);
    destroy_both(renderer, world);
}

TEST(the_most_lights_add_up) {
    karst_world *world = make_floor(1);
    karst_renderer *renderer = make_renderer(world);
    karst_light *lights = calloc(KARST_MAX_LIGHTS, sizeof *lights);
    uint64_t random = 3;
    for (int i = 0; i < KARST_MAX_LIGHTS; i++) {
        lights[i] = karst_light_defaults();
        lights[i].position = random_point(&random, (karst_box){{-100, 8, -100}, {20, 30, 100}});
        lights[i].intensity = 0.01F;
        lights[i].colour[i % 3] = 0.5F;
    }
    karst_frame_desc frame = floor_frame(lights, KARST_MAX_LIGHTS);
    radiance image = expose_for(renderer, frame, 32), expected = predict(&frame);
    assert_below(mean_error(&image, &expected), 0.06);
    free(lights);
    destroy_both(renderer, world);
}

// With the light at the eye, GGX peaks straight below at F0 / (4 roughness^4).
TEST(a_smooth_floor_has_a_highlight) {
    karst_world *world = make_floor(0.4F);
    karst_renderer *renderer = make_renderer(world);
    karst_light light = karst_light_defaults();
    karst_frame_desc frame = floor_frame(&light, 1);
    light.position = frame.camera.eye;
    radiance image = expose_for(renderer, frame, 16), matt = predict(&frame);
    size_t middle = LIT_HEIGHT / 2 * LIT_WIDTH + LIT_WIDTH / 2;
    assert_within(green_at(&image, middle), (albedo_of(SHADE) + 0.01 / pow(0.4, 4)) / 9, 0.08);
    assert_within(green_at(&image, 0), green_at(&matt, 0), 0.08);
    destroy_both(renderer, world);
}

TEST(fog_dims_by_the_same_share_in_each_step) {
    karst_world *world = make_floor(1);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = floor_frame(NULL, 0);
    frame.lighting = KARST_LIGHTING_PLAIN;
    frame.headlamp = 10;
    double seen[3];
    for (int i = 0; i < 3; i++) {
        frame.fog = 10 * (float)i;
        radiance image = expose_for(renderer, frame, 1);
        seen[i] = green_at(&image, LIT_PIXELS / 2 + LIT_WIDTH / 2);
    }
    assert_below(seen[1], 0.8 * seen[0]);
    assert_within(seen[2] / seen[1], seen[1] / seen[0], 0.01);
    destroy_both(renderer, world);
}

// A black hall, with a slot in its roof through which the sun shines straight down.
TEST(dust_shows_a_shaft_of_sunlight_in_proportion_to_its_depth) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    put_box(world, around_zero(60), add_grey(world, "soot", 0, 1, 0));
    put_box(world, (karst_box){{-50, -50, -50}, {50, 50, 50}}, KARST_AIR);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = lit_frame(karst_voxel_centre(0, 0, 40), 0, 0);
    frame.camera.fov = 10;
    frame.daylight = frame.fog = frame.sun[1] = 1;
    frame.sun[0] = frame.sun[2] = 0;
    double seen[3];
    for (int32_t i = 0; i < 3; i++) {
        put_box(world, (karst_box){{-16, 50, -30}, {16, 60, -24 + 6 * i}}, KARST_AIR);
        radiance image = expose_for(renderer, frame, 8);
        seen[i] = mean_green(&image);
    }
    assert_within(seen[2] - seen[1], seen[1] - seen[0], 0.1);
    assert_below(2.5 * seen[0], seen[2]);
    destroy_both(renderer, world);
}

static void assert_refused(karst_frame_desc frame, karst_result result, const char *words) {
    assert_int_equal(karst_frame_check(&frame), result);
    assert_non_null(strstr(karst_last_error(), words));
}

#define ASSERT_REFUSED(change, words)                                                              \
    do {                                                                                           \
        karst_light lights[2] = {karst_light_defaults(), karst_light_defaults()};                  \
        karst_frame_desc frame = floor_frame(lights, 2);                                           \
        lights[1].outer_angle = 40;                                                                \
        change;                                                                                    \
        assert_refused(frame, KARST_ERROR_ARGUMENT, words);                                        \
    } while (0)

TEST(bad_lights_are_refused_by_name) {
    ASSERT_REFUSED(lights[1].intensity = NAN, "intensity of light 1");
    ASSERT_REFUSED(lights[0].colour[2] = -1, "blue of light 0");
    ASSERT_REFUSED(lights[1].radius = INFINITY, "radius of light 1");
    ASSERT_REFUSED(lights[1].direction[1] = 0, "direction of light 1");
    ASSERT_REFUSED(lights[1].direction[0] = NAN, "direction of light 1");
    ASSERT_REFUSED(lights[1].outer_angle = 181, "outer angle of light 1");
    ASSERT_REFUSED(lights[1].size = 0, "karst_light");
    ASSERT_REFUSED(frame.lights = NULL, "NULL");
    karst_light light = karst_light_defaults();
    assert_refused(floor_frame(&light, KARST_MAX_LIGHTS + 1), KARST_ERROR_LIMIT, "limit is 4096");
}

TEST(bad_options_are_refused_by_name) {
    ASSERT_REFUSED(frame.sun[0] = frame.sun[1] = frame.sun[2] = 0, "sun");
    ASSERT_REFUSED(frame.fog = NAN, "fog");
    ASSERT_REFUSED(frame.light_scale = 3, "light scale");
    ASSERT_REFUSED(frame.bounces = 0, "bounces");
    ASSERT_REFUSED(frame.probe_reach = KARST_MAX_PROBE_REACH + 1, "reach");
    ASSERT_REFUSED(frame.filter_passes = KARST_MAX_FILTER_PASSES + 1, "filter passes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_point_light_and_a_spot_light_follow_the_inverse_square),
        cmocka_unit_test(the_most_lights_add_up),
        cmocka_unit_test(a_smooth_floor_has_a_highlight),
        cmocka_unit_test(fog_dims_by_the_same_share_in_each_step),
        cmocka_unit_test(dust_shows_a_shaft_of_sunlight_in_proportion_to_its_depth),
        cmocka_unit_test(bad_lights_are_refused_by_name),
        cmocka_unit_test(bad_options_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
