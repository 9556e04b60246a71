// Rays that go on: through translucent voxels, and through solid that is cut away.
#include "render/surfaces.h"

#include <stdio.h>

enum { MIDDLE = PICTURE_PIXELS / 2, ALPHA = 180 };

static const karst_box WALL = {{-40, -40, -44}, {40, 40, -40}};

static karst_material add_glass(karst_world *world, const char *name, uint8_t red, uint8_t green) {
    karst_material_desc desc = karst_material_defaults();
    (void)snprintf(desc.name, sizeof desc.name, "%s", name);
    memcpy(desc.colour, (const uint8_t[]){red, green, 255, ALPHA}, sizeof desc.colour);
    desc.opacity = KARST_TRANSLUCENT;
    desc.roughness = 1;
    karst_material material;
    assert_ok(karst_world_set_material(world, &desc, &material));
    return material;
}

static karst_frame_desc clear_frame(karst_look look, karst_point eye) {
    karst_frame_desc frame = frame_in(look, eye, 0, 0);
    frame.translucency = true;
    frame.cutaway = true;
    return frame;
}

static double middle_light(karst_renderer *renderer, karst_frame_desc frame, int channel) {
    assert_ok(karst_render(renderer, &frame));
    float *rgb = read_light(renderer);
    double light = rgb[3 * MIDDLE + channel];
    free(rgb);
    return light;
}

// The middle pixel's layer, as shaders/layers.glsl stores it.
static void assert_layer(karst_renderer *renderer, size_t nth, karst_material material,
                         float entry) {
    struct {
        float entry;
        uint32_t fields;
    } layer;
    assert_ok(karst_gpu_read(renderer->gpu, renderer->views[0].visibility.layers.buffer,
                             (nth * PICTURE_PIXELS + MIDDLE) * LAYER_BYTES, LAYER_BYTES, &layer));
    assert_int_equal(layer.fields & 0xFFFF, material);
    assert_float_equal(layer.entry, entry, 1e-3);
}

// The wall glows, and nothing else gives light. Glass with no red in it scatters none.
TEST(each_pane_tints_what_lies_behind_it) {
    for (karst_look look = KARST_LOOK_FACE; look <= KARST_LOOK_CONTOUR;
         look += KARST_LOOK_CONTOUR) {
        karst_world *world = make_world(&karst_empty_generator, around_zero(64));
        karst_material panes[] = {add_glass(world, "green", 0, 255),
                                  add_glass(world, "red", 255, 0)};
        put_box(world, WALL, KARST_CRYSTAL);
        karst_renderer *renderer = make_renderer(world);
        karst_frame_desc frame = clear_frame(look, karst_voxel_corner(0, 0, 0));
        frame.camera.eye.x = frame.camera.eye.y = KARST_FIXED_ONE / 2;
        frame.headlamp = 0;
        double light[2] = {middle_light(renderer, frame, 0), middle_light(renderer, frame, 1)};
        for (int nth = 0; nth < MAX_LAYERS; nth++) {
            // The last two touch, and the second is two voxels thick and lies across two bricks.
            static const int32_t fronts[] = {-4, -7, -20, -21}, backs[] = {-5, -9, -21, -22};
            put_box(world, (karst_box){{-9, -9, backs[nth]}, {9, 9, fronts[nth]}}, panes[nth % 2]);
            double dimmed = middle_light(renderer, frame, nth % 2);
            double expected = pow(1 - ALPHA / 255.0, 0.5 + 0.05 * (fronts[nth] - backs[nth]));
            assert_true(fabs(dimmed / light[nth % 2] - expected) < 0.02);
            light[nth % 2] = dimmed;
            assert_layer(renderer, nth, panes[nth % 2], (float)-fronts[nth]);
        }
        put_box(world, (karst_box){{-9, -9, -38}, {9, 9, -26}}, panes[1]);
        assert_true(middle_light(renderer, frame, 1) < 0.85 * light[1]);
        assert_int_equal(look_ahead(renderer, frame).material, KARST_CRYSTAL);
        assert_skips_change_nothing(renderer, frame);
        frame.translucency = false;
        assert_int_equal(look_ahead(renderer, frame).material, panes[0]);
        destroy_both(renderer, world);
    }
}

TEST(water_leaves_the_ground_under_it_as_it_was) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    must_apply(world, karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(25)));
    karst_renderer *renderer = make_renderer(world);
    for (karst_look look = KARST_LOOK_FACE; look <= KARST_LOOK_CONTOUR;
         look += KARST_LOOK_CONTOUR) {
        karst_frame_desc frame = clear_frame(look, karst_voxel_centre(0, 0, 9));
        frame.camera.pitch = -40;
        must_apply(world, karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(25)));
        picture dry = take_picture(renderer, frame);
        // First with the eye over the water, and then in it.
        for (int32_t level = -9; level < 20; level += 14) {
            must_apply(world, op_on_box((karst_box){{-30, -30, -30}, {30, level, 30}}, KARST_FILL,
                                        KARST_WATER));
            picture wet = take_picture(renderer, frame);
            for (size_t i = 0; i < PICTURE_PIXELS; i++) {
                assert_float_equal(wet.depth[i], dry.depth[i], 1e-3);
            }
            assert_layer(renderer, 0, KARST_WATER,
                         level < 0 ? (float)((0.5 - level) / sin(RADIANS(40))) : 0);
            assert_layer(renderer, 1, KARST_AIR, 0);
            free_picture(wet);
        }
        free_picture(dry);
    }
    destroy_both(renderer, world);
}

TEST(light_through_glass_is_tinted_and_not_blocked) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    karst_material glass = add_glass(world, "green", 0, 255);
    put_box(world, (karst_box){{-40, -40, -14}, {40, 40, -10}}, KARST_ROCK);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = clear_frame(KARST_LOOK_CONTOUR, karst_voxel_centre(0, 0, 0));
    double red = middle_light(renderer, frame, 0), green = middle_light(renderer, frame, 1);
    // It stands before the lamp, and beside the eye.
    put_box(world, (karst_box){{1, -4, -2}, {6, 3, -1}}, glass);
    assert_true(middle_light(renderer, frame, 0) < 0.6 * red);
    assert_true(middle_light(renderer, frame, 1) > 0.95 * green);
    destroy_both(renderer, world);
}

TEST(the_walk_heeds_translucency_only_while_such_voxels_are_loaded) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    put_box(world, WALL, KARST_ROCK);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = clear_frame(KARST_LOOK_CONTOUR, karst_voxel_centre(5, 5, 30));
    (void)look_ahead(renderer, frame);
    assert_false(renderer->visibility.translucent);
    assert_int_equal(renderer->views[0].visibility.layers.bytes, 0);
    karst_box pane = {{0, 0, 9}, {9, 9, 10}};
    put_box(world, pane, KARST_WATER);
    assert_int_equal(look_ahead(renderer, frame).material, KARST_ROCK);
    assert_true(renderer->visibility.translucent);

    karst_material_desc water = karst_material_defaults();
    karst_material id;
    assert_ok(karst_world_get_material(world, KARST_WATER, &water));
    water.opacity = KARST_OPAQUE;
    water.flags = 0;
    assert_ok(karst_world_set_material(world, &water, &id));
    assert_int_equal(look_ahead(renderer, frame).material, KARST_WATER);
    assert_false(renderer->visibility.translucent);
    destroy_both(renderer, world);
}

// As the cutaway does: on to the first air, and from there to the first solid.
static karst_hit cast_past_solid(karst_world *world, karst_point eye, direction way) {
    karst_material material = KARST_ROCK;
    double start[3] = {(double)eye.x / 256, (double)eye.y / 256, (double)eye.z / 256};
    double speed[3] = {way.x, way.y, way.z}, time = 0;
    int32_t at[3] = {(int32_t)floor(start[0]), (int32_t)floor(start[1]), (int32_t)floor(start[2])};
    karst_hit hit = {.outcome = KARST_RAY_UNLOADED};
    for (bool has_met_air = false; !has_met_air || material == KARST_AIR;) {
        has_met_air = material == KARST_AIR;
        int axis = 0;
        time = INFINITY;
        for (int i = 0; i < 3; i++) {
            double crossing = fabs((at[i] + (speed[i] > 0) - start[i]) / speed[i]);
            axis = crossing < time ? i : axis;
            time = fmin(time, crossing);
        }
        at[axis] += speed[axis] > 0 ? 1 : -1;
        hit.voxel = (karst_int3){at[0], at[1], at[2]};
        hit.face = (karst_face)(2 * axis + (speed[axis] < 0));
        if (karst_world_get(world, hit.voxel, &material) != KARST_OK) {
            return hit;
        }
    }
    return (karst_hit){KARST_RAY_HIT, hit.voxel, hit.face, material, KARST_VOXELS(time)};
}

TEST(from_inside_rock_rays_go_on_to_the_far_walls_of_caves) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    must_apply(world, karst_carve_sphere(karst_voxel_centre(0, 0, -20), KARST_VOXELS(15)));
    must_apply(world, op_on_box((karst_box){{9, -9, 0}, {30, 4, 9}}, KARST_CARVE, KARST_AIR));
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame =
        clear_frame(KARST_LOOK_FACE, (karst_point){133, 77, KARST_VOXELS(40.3)});
    assert_agrees_with(cast_past_solid, renderer, world, frame);
    assert_skips_change_nothing(renderer, frame);
    frame.look = KARST_LOOK_CONTOUR;
    assert_true(llabs(look_ahead(renderer, frame).distance - KARST_VOXELS(74.8)) <
                KARST_VOXELS(0.5));
    frame.cutaway = false;
    assert_int_equal(look_ahead(renderer, frame).distance, 0);
    destroy_both(renderer, world);
}

TEST(from_outside_a_level_is_a_lit_dolls_house_and_unloaded_space_is_not_air) {
    karst_generator level = karst_solid_generator;
    level.bounds = (karst_box){{-64, -64, -128}, {64, 64, 64}};
    karst_world *world = make_world(&level, (karst_box){{-64, -64, -128}, {64, 64, -64}});
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = clear_frame(KARST_LOOK_CONTOUR, karst_voxel_centre(0, 0, 200));
    assert_int_equal(look_ahead(renderer, frame).outcome, KARST_RAY_UNLOADED);
    assert_ok(karst_world_load(world, level.bounds, NULL));
    assert_int_equal(look_ahead(renderer, frame).outcome, KARST_RAY_MISSED);
    double unbroken = middle_light(renderer, frame, 1);
    must_apply(world, op_on_box((karst_box){{-20, -20, 0}, {20, 20, 50}}, KARST_CARVE, KARST_AIR));
    assert_int_equal(look_ahead(renderer, frame).distance, KARST_VOXELS(200.5));
    assert_true(middle_light(renderer, frame, 1) > 10 * unbroken);
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pane_tints_what_lies_behind_it),
        cmocka_unit_test(water_leaves_the_ground_under_it_as_it_was),
        cmocka_unit_test(light_through_glass_is_tinted_and_not_blocked),
        cmocka_unit_test(the_walk_heeds_translucency_only_while_such_voxels_are_loaded),
        cmocka_unit_test(from_inside_rock_rays_go_on_to_the_far_walls_of_caves),
        cmocka_unit_test(from_outside_a_level_is_a_lit_dolls_house_and_unloaded_space_is_not_air),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
