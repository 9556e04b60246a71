// The raster path against the marcher, and the light that it has without a mirror.
#include "rasters.h"
#include "render/renderer.h"

#include <stdio.h>

static const karst_box NEAR = {{-64, -64, -64}, {64, 64, 64}};

static bool agree(picture a, picture b, size_t i) {
    if (!isfinite(a.depth[i]) || !isfinite(b.depth[i])) {
        return a.depth[i] == b.depth[i];
    }
    return a.hits[i].material == b.hits[i].material && a.hits[i].face == b.hits[i].face &&
           fabsf(a.depth[i] - b.depth[i]) <= 1e-4F * b.depth[i];
}

// Whether the true ray meets another voxel or face within a tenth of a pixel.
static bool is_on_edge(karst_world *world, const karst_frame_desc *frame, size_t pixel) {
    direction way = pixel_ray(frame, pixel);
    double step = 0.2 * tan(RADIANS(frame->camera.fov) / 2) / frame->height;
    karst_hit middle = cast_exactly(world, frame->camera.eye, way);
    for (int i = 0; i < 8; i++) {
        direction near = {way.x + (i & 1 ? step : -step), way.y + (i & 2 ? step : -step),
                          way.z + (i & 4 ? step : -step)};
        if (!is_same_hit(middle, cast_exactly(world, frame->camera.eye, near))) {
            return true;
        }
    }
    return false;
}

// Those on edges are left out, but they must be few.
static size_t count_disagreements(karst_world *world, const karst_frame_desc *frame,
                                  karst_renderer *rasteriser, picture marched) {
    picture drawn = take_picture(rasteriser, *frame);
    size_t on_edges = 0, elsewhere = 0;
    for (size_t i = 0; i < drawn.pixels; i++) {
        if (!agree(drawn, marched, i)) {
            ++*(is_on_edge(world, frame, i) ? &on_edges : &elsewhere);
        }
    }
    assert_true(elsewhere > 0 || on_edges < drawn.pixels / 20);
    free_picture(drawn);
    return elsewhere;
}

// A closed room full of random shapes, with air around its middle.
static karst_world *make_clutter(karst_int3 middle) {
    karst_box room = {int3_add(middle, int3_splat(-56)), int3_add(middle, int3_splat(56))};
    karst_world *world = make_world(&karst_solid_generator, box_grow(room, 8));
    must_apply(world, op_on_box(room, KARST_CARVE, KARST_AIR));
    uint64_t random = 7;
    for (int i = 0; i < 40; i++) {
        karst_op op =
            karst_carve_sphere(random_point(&random, box_grow(room, -8)), KARST_VOXELS(3 + i % 11));
        must_apply(world, karst_with_mode(op, KARST_FILL, (karst_material)(KARST_ROCK + i % 3)));
    }
    must_apply(world, op_on_box(box_grow(room, -48), KARST_CARVE, KARST_AIR));
    return world;
}

static void assert_paths_agree(karst_int3 middle, int views) {
    karst_world *world = make_clutter(middle);
    karst_box region = {int3_add(middle, NEAR.min), int3_add(middle, NEAR.max)};
    karst_renderer *marcher = make_renderer(world);
    karst_renderer *rasteriser = make_rasteriser(world, karst_raster_defaults(), region);
    uint64_t random = 3;
    for (int i = 0; i < views; i++) {
        karst_frame_desc frame = daylit_frame(random_point(&random, box_grow(region, -58)),
                                              (float)(67 * i + 3), (float)(i * 53 % 170 - 85));
        picture marched = take_picture(marcher, frame);
        assert_int_equal(count_disagreements(world, &frame, rasteriser, marched), 0);
        frame.camera.eye.y += KARST_FIXED_ONE / 4;
        assert_true(i > 0 || count_disagreements(world, &frame, rasteriser, marched) > 1000);
        free_picture(marched);
        karst_op dig =
            karst_carve_sphere(random_point(&random, box_grow(region, -30)), KARST_VOXELS(14));
        must_apply(world, dig);
    }
    drop_renderer(marcher);
    destroy_both(rasteriser, world);
}

TEST(both_paths_agree_on_depth_and_material_while_the_world_is_dug) {
    assert_paths_agree(int3_splat(0), 8);
}

TEST(they_agree_far_from_the_origin) {
    assert_paths_agree((karst_int3){1 << 29, -(1 << 28), 64}, 2);
}

TEST(t_junctions_leave_no_pinholes) {
    karst_world *world = make_clutter(int3_splat(0));
    karst_renderer *renderer = make_rasteriser(world, karst_raster_defaults(), NEAR);
    for (int i = 0; i < 4; i++) {
        karst_frame_desc frame = daylit_frame(karst_voxel_centre(i, 1, 2), 83.0F * (float)i, 11);
        frame.width = 400;
        frame.height = 300;
        picture drawn = take_picture(renderer, frame);
        for (size_t pixel = 0; pixel < drawn.pixels; pixel++) {
            assert_true(isfinite(drawn.depth[pixel]));
        }
        free_picture(drawn);
    }
    destroy_both(renderer, world);
}

TEST(occlusion_culling_drops_what_a_wall_hides_and_changes_no_pixel) {
    const karst_box region = {{-64, -64, -320}, {64, 64, 64}};
    karst_world *world = make_world(&karst_empty_generator, region);
    must_apply(world,
               op_on_box((karst_box){{-60, -60, -20}, {60, 60, -18}}, KARST_FILL, KARST_ORE));
    karst_op ball = karst_carve_sphere(karst_voxel_centre(0, 0, -250), KARST_VOXELS(30));
    must_apply(world, karst_with_mode(ball, KARST_FILL, KARST_ROCK));
    karst_raster_desc desc = karst_raster_defaults();
    karst_renderer *culling = make_rasteriser(world, desc, region);
    desc.occlusion_culling = false;
    desc.counts_fragments = true;
    karst_renderer *plain = make_rasteriser(world, desc, region);
    karst_frame_desc frame = daylit_frame(karst_voxel_centre(0, 0, 0), 0, 0);
    for (int is_open = 0; is_open < 2; is_open++) {
        picture expected = take_picture(plain, frame);
        assert_draws(culling, frame, expected);
        free_picture(expected);
        karst_raster_stats all = raster_stats_of(plain);
        assert_in_range(all.drawn_triangles, 1000, all.triangles * 6 / 10);
        assert_true(all.fragments >= PICTURE_PIXELS / 2);
        assert_int_equal(raster_stats_of(culling).drawn_triangles > 1000, is_open);
        must_apply(world, karst_carve_sphere(karst_voxel_centre(0, 0, -19), KARST_VOXELS(4)));
    }
    karst_renderer_destroy(plain);
    destroy_both(culling, world);
}

TEST(ambient_occlusion_darkens_an_inside_corner_and_leaves_a_plane_alone) {
    karst_world *world = make_floor();
    must_apply(world, op_on_box((karst_box){{-60, 0, -34}, {60, 12, -30}}, KARST_FILL, KARST_ROCK));
    karst_renderer *renderer = make_rasteriser(world, karst_raster_defaults(), NEAR);
    karst_frame_desc corner = daylit_frame(karst_voxel_centre(0, 12, -17), 0, -45);
    karst_frame_desc plane = daylit_frame(karst_voxel_centre(0, 12, 0), 160, -30);
    corner.sun[1] = corner.sun[2] = -1; // Only the sky lights the corner.
    float shaded = light_ahead(renderer, corner);
    picture flat = take_picture(renderer, plane);
    corner.ambient_occlusion = plane.ambient_occlusion = 0;
    float open = light_ahead(renderer, corner);
    assert_true(shaded < 0.8F * open && shaded > 0.2F * open);
    assert_draws(renderer, plane, flat);
    free_picture(flat);
    destroy_both(renderer, world);
}

TEST(the_sun_casts_the_shadows_that_rays_find_with_or_without_a_mirror) {
    karst_world *world = make_floor();
    must_apply(world, op_on_box((karst_box){{10, 20, -10}, {30, 21, 10}}, KARST_FILL, KARST_ROCK));
    karst_raster_desc desc = karst_raster_defaults();
    karst_renderer *mapped = make_rasteriser(world, desc, NEAR);
    desc.mirror = true;
    karst_renderer *traced = make_rasteriser(world, desc, NEAR);
    float lights[2];
    for (int is_lit = 0; is_lit < 2; is_lit++) {
        karst_frame_desc frame = daylit_frame(karst_voxel_centre(is_lit ? -13 : -9, 8, 0), 0, -90);
        memcpy(frame.sun, (float[]){1, 1, 0}, sizeof frame.sun);
        lights[is_lit] = light_ahead(mapped, frame);
        assert_float_equal(lights[is_lit], light_ahead(traced, frame), 0.02F * lights[is_lit]);
    }
    assert_true(lights[1] > 3 * lights[0]);
    assert_int_equal(stats_of(mapped).chunks, 0);
    karst_renderer_destroy(traced);
    destroy_both(mapped, world);
}

TEST(no_sun_leaks_through_the_steps_of_a_roof) {
    karst_world *world = make_floor();
    must_apply(world, op_on_box((karst_box){{-40, 0, -40}, {40, 40, 40}}, KARST_FILL, KARST_ROCK));
    must_apply(world, karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(30)));
    karst_renderer *renderer = make_rasteriser(world, karst_raster_defaults(), NEAR);
    karst_frame_desc frame = daylit_frame(karst_voxel_centre(8, 12, 8), -50, 45);
    picture day = take_picture(renderer, frame);
    frame.daylight = 0;
    assert_draws(renderer, frame, day);
    free_picture(day);
    destroy_both(renderer, world);
}

TEST(water_tints_what_lies_under_it_as_it_does_for_rays) {
    karst_world *world = make_floor();
    karst_renderer *marcher = make_renderer(world);
    karst_renderer *rasteriser = make_rasteriser(world, karst_raster_defaults(), NEAR);
    must_apply(world, op_on_box((karst_box){{-20, 0, -20}, {20, 9, 20}}, KARST_FILL, KARST_WATER));
    const karst_camera cameras[] = {{karst_voxel_centre(0, 15, 10), 0, -50, 70},
                                    {karst_voxel_centre(0, 5, 10), 0, -30, 70},
                                    {karst_voxel_centre(0, 5, 40), 0, -3, 70}};
    for (size_t i = 0; i < COUNT_OF(cameras); i++) {
        karst_frame_desc frame = daylit_frame(cameras[i].eye, 0, cameras[i].pitch);
        frame.sun[1] = -1; // Maps let the sun through water, and rays dim it.
        frame.translucency = true;
        float expected = light_ahead(marcher, frame);
        assert_float_equal(light_ahead(rasteriser, frame), expected, 0.03F * expected);
    }
    karst_frame_desc opaque = daylit_frame(cameras[0].eye, 0, -50);
    assert_int_equal(look_ahead(rasteriser, opaque).material, KARST_WATER);
    drop_renderer(marcher);
    destroy_both(rasteriser, world);
}

TEST(a_smooth_ball_lies_where_its_equation_says_in_every_mesher) {
    karst_world *world = make_smooth_world(&karst_empty_generator, NEAR);
    karst_op ball = karst_carve_sphere(karst_voxel_corner(0, 0, 0), KARST_VOXELS(20));
    must_apply(world, karst_with_mode(ball, KARST_FILL, KARST_ORE));
    karst_raster_desc desc = karst_raster_defaults();
    for (karst_mesher mesher = KARST_MESHER_MARCHING_CUBES; mesher <= KARST_MESHER_DUAL_CONTOURING;
         mesher++) {
        desc.smooth_mesher = mesher;
        karst_renderer *renderer = make_rasteriser(world, desc, NEAR);
        karst_hit hit = look_ahead(renderer, daylit_frame(karst_voxel_corner(-30, 0, 30), 45, 0));
        assert_int_equal(hit.material, KARST_ORE);
        assert_float_equal((float)hit.distance / KARST_FIXED_ONE, sqrtf(1800) - 20, 0.1F);
        karst_renderer_destroy(renderer);
    }
    karst_world_destroy(world);
}

TEST(debug_views_mark_the_picture) {
    karst_world *world = make_clutter(int3_splat(0));
    karst_renderer *renderer = make_rasteriser(world, karst_raster_defaults(), NEAR);
    karst_frame_desc frame = frame_from(karst_voxel_centre(1, 2, 3), 20, 10);
    frame.exposure = 8;
    picture plain = take_picture(renderer, frame);
    for (int view = KARST_DEBUG_WIREFRAME; view <= KARST_DEBUG_CHUNKS; view++) {
        frame.debug_view = (karst_debug_view)view;
        picture marked = take_picture(renderer, frame);
        assert_true(count_differences(plain, marked) > PICTURE_PIXELS / 20);
        free_picture(marked);
    }
    frame.debug_view = KARST_DEBUG_STEPS;
    assert_fails(karst_render(renderer, &frame), KARST_ERROR_ARGUMENT, "no steps");
    free_picture(plain);
    destroy_both(renderer, world);
}

static bool are_shadows_behind(const raster_shadows *shadows) {
    bool is_behind = shadows->drafted_cascade != 0;
    for (uint32_t i = 0; i < shadows->ground.count; i++) {
        is_behind |= shadows->ground.maps[i].is_stale;
    }
    return is_behind;
}

// Draws on until nothing is drafted, and counts the frames whose shadow maps took triangles.
static size_t frames_until_kept(karst_renderer *renderer, karst_frame_desc frame) {
    size_t busy = 0;
    do {
        assert_ok(karst_render(renderer, &frame));
        busy += raster_stats_of(renderer).shadow_triangles > 0;
        assert_true(busy < 60);
    } while (are_shadows_behind(&renderer->raster.shadows));
    return busy;
}

TEST(kept_shadow_maps_cost_nothing_and_follow_edits_the_eye_and_the_sun) {
    const karst_box region = {{-64, -64, -1024}, {64, 64, 64}};
    karst_world *world = make_world(&karst_empty_generator, region);
    must_apply(world,
               op_on_box((karst_box){{-60, -4, -1000}, {60, 0, 60}}, KARST_FILL, KARST_ROCK));
    karst_renderer *kept = make_rasteriser(world, karst_raster_defaults(), region);
    karst_frame_desc frame = daylit_frame(karst_voxel_centre(0, 50, 0), 0, 0);
    frame.shadow_cascades = 4;
    frame.shadow_size = 500;
    frame.camera.fov = 3;
    frame.ambient_occlusion = 0;
    frame.meshing_microseconds = 1000000;
    memcpy(frame.sun, (float[]){1, 1, 0}, sizeof frame.sun);
    assert_ok(karst_render(kept, &frame));
    frame.restart = frame.wait_until_current = false;
    assert_int_equal(frames_until_kept(kept, frame), 0);
    for (int32_t away = 40; away < 1000; away = away * 9 / 2) { // One in each of three cascades.
        frame.camera.pitch = -atanf(50.5F / (float)away) * 57.2958F;
        float lit = light_ahead(kept, frame);
        karst_box roof = {{5, 30, -away - 30}, {55, 34, -away + 30}};
        must_apply(world, op_on_box(roof, KARST_FILL, KARST_ROCK));
        assert_true(frames_until_kept(kept, frame) > 1);
        assert_true(light_ahead(kept, frame) < lit / 2);
        frame.sun[0] = -1;
        assert_true(light_ahead(kept, frame) > lit / 2);
        frame.sun[0] = 1.02F;
        assert_true(light_ahead(kept, frame) < lit / 2);
        frame.sun[0] = 1;
        assert_true(frames_until_kept(kept, frame) > 1);
    }
    frame.camera = (karst_camera){karst_voxel_centre(-5, 9, -810), 0, -90, 3};
    float after_a_jump = light_ahead(kept, frame);
    frame.restart = true;
    assert_float_equal(after_a_jump, light_ahead(kept, frame), 1e-3);
    destroy_both(kept, world);
}

TEST(smooth_materials_meet_halfway_between_their_vertices) {
    karst_world *world = make_smooth_world(&karst_empty_generator, NEAR);
    karst_material_desc desc = karst_material_defaults();
    karst_material other = KARST_AIR;
    while (other < 300) {
        (void)snprintf(desc.name, sizeof desc.name, "m%d", other);
        assert_ok(karst_world_set_material(world, &desc, &other));
    }
    must_apply(world, op_on_box((karst_box){{-20, -4, -20}, {20, 0, 20}}, KARST_FILL, KARST_ORE));
    must_apply(world, op_on_box((karst_box){{0, -9, -20}, {20, 0, 20}}, KARST_REPLACE, other));
    karst_renderer *renderer = make_rasteriser(world, karst_raster_defaults(), NEAR);
    picture drawn = take_picture(renderer, daylit_frame(karst_voxel_corner(0, 3, 0), 0, -90));
    for (size_t i = 0; i < drawn.pixels; i++) {
        size_t column = i % PICTURE_WIDTH;
        assert_true(column == PICTURE_WIDTH / 2 ||
                    drawn.hits[i].material == (column < PICTURE_WIDTH / 2 ? KARST_ORE : other));
    }
    free_picture(drawn);
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_paths_agree_on_depth_and_material_while_the_world_is_dug),
        cmocka_unit_test(they_agree_far_from_the_origin),
        cmocka_unit_test(t_junctions_leave_no_pinholes),
        cmocka_unit_test(occlusion_culling_drops_what_a_wall_hides_and_changes_no_pixel),
        cmocka_unit_test(ambient_occlusion_darkens_an_inside_corner_and_leaves_a_plane_alone),
        cmocka_unit_test(the_sun_casts_the_shadows_that_rays_find_with_or_without_a_mirror),
        cmocka_unit_test(no_sun_leaks_through_the_steps_of_a_roof),
        cmocka_unit_test(water_tints_what_lies_under_it_as_it_does_for_rays),
        cmocka_unit_test(a_smooth_ball_lies_where_its_equation_says_in_every_mesher),
        cmocka_unit_test(debug_views_mark_the_picture),
        cmocka_unit_test(kept_shadow_maps_cost_nothing_and_follow_edits_the_eye_and_the_sun),
        cmocka_unit_test(smooth_materials_meet_halfway_between_their_vertices),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
