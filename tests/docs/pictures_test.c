// The manual's code for the renderer.
#include "docs/harness.h"

#include <karst/gpu_mesh.h>
#include <karst/render.h>

#include <SDL.h>
#include <SDL_vulkan.h>

enum { WIDTH = 64, HEIGHT = 36, MIDDLE = HEIGHT / 2 * WIDTH + WIDTH / 2 };

static const karst_point origin = {0};

// Unlit cubes in few pixels, which a software device is quickest to compile and to draw.
static karst_frame_desc cheap_frame(void) {
    karst_frame_desc frame = karst_frame_defaults();
    assert_ok(karst_frame_set_quality(&frame, KARST_QUALITY_LOWEST));
    frame.width = WIDTH;
    frame.height = HEIGHT;
    frame.render_scale = 1;
    frame.look = KARST_LOOK_FACE;
    frame.exposure = 1;
    frame.wait_until_current = true;
    return frame;
}

static karst_renderer *make_renderer(karst_world *world) {
    karst_renderer_desc desc = karst_renderer_defaults();
    karst_renderer *renderer;
    assert_ok(karst_renderer_create(world, &desc, &renderer));
    return renderer;
}

// Draws a frame, and gives one pixel's RGBA until the next call.
static const uint8_t *colour_of(karst_renderer *renderer, const karst_frame_desc *frame,
                                int pixel) {
    static uint8_t rgba[WIDTH * HEIGHT][4];
    assert_ok(karst_render(renderer, frame));
    assert_ok(karst_renderer_read_colour(renderer, rgba[0], COUNT_OF(rgba)));
    return rgba[pixel];
}

// Draws a frame, and gives the voxels to what is in its middle.
static double distance_ahead(karst_renderer *renderer, const karst_frame_desc *frame) {
    static float depths[WIDTH * HEIGHT];
    assert_ok(karst_render(renderer, frame));
    assert_ok(karst_renderer_read_depth(renderer, depths, COUNT_OF(depths)));
    return depths[MIDDLE];
}

// The room in which the reference level starts, with a wall 10 voxels from its middle.
static karst_world *make_start(void) {
    karst_box room = box_cube((karst_int3){630, 246, 630}, 20);
    karst_world *world = make_world(&karst_solid_generator, box_grow(room, 8));
    must_apply(world, op_on_box(room, KARST_CARVE, KARST_AIR));
    return world;
}

TEST(a_still_shows_the_wall_in_the_headlamp) {
    karst_world *world = make_start();
    static uint8_t rgba[WIDTH * HEIGHT * 4];
#define karst_frame_defaults cheap_frame
#include "rendering/still.inc"
#undef karst_frame_defaults
    assert_true(rgba[4 * MIDDLE] > 64);
    assert_float_equal(distance_ahead(renderer, &frame), 10.5, 0.05);
    karst_renderer_destroy(renderer);
    karst_world_destroy(world);
}

TEST(a_torch_lights_a_dark_room_in_orange) {
    karst_box room = box_cube((karst_int3){630, 250, 590}, 20);
    karst_world *world = make_world(&karst_solid_generator, box_grow(room, 8));
    must_apply(world, op_on_box(room, KARST_CARVE, KARST_AIR));
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = cheap_frame();
    frame.camera.eye = karst_voxel_centre(640, 260, 605);
    frame.lighting = KARST_LIGHTING_REFERENCE;
    frame.headlamp = 0;
#include "lighting/torch.inc"
    const uint8_t *lit = colour_of(renderer, &frame, MIDDLE);
    assert_true(lit[0] > 32 && lit[0] > lit[1] && lit[1] > lit[2]);
    karst_renderer_destroy(renderer);
    karst_world_destroy(world);
}

TEST(two_eyes_fill_a_frame_of_1920_by_1080) {
    karst_camera cameras[2] = {{.eye = origin, .fov = 90}, {.eye = {160, 0, 0}, .fov = 90}};
    karst_frame_desc frame = karst_frame_defaults();
#include "frames/stereo.inc"
    assert_int_equal(karst_frame_check(&frame), KARST_ERROR_ARGUMENT); // They do not fit in 720p.
    frame.width = 1920;
    frame.height = 1080;
    assert_ok(karst_frame_check(&frame));
    assert_int_equal(eyes[1].eye.x, 160);
    assert_float_equal(eyes[1].top, 1, 1e-6);
}

TEST(an_atlas_colours_the_walls) {
    static uint8_t green[16 * 16][4];
    for (size_t i = 0; i < COUNT_OF(green); i++) {
        green[i][1] = green[i][3] = 255;
    }
    assert_ok(karst_png_save("tiles.png", green[0], 16, 16));
    karst_world *world = make_room(10);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = cheap_frame();
#include "looks/atlas.inc"
    const uint8_t *wall = colour_of(renderer, &frame, MIDDLE);
    assert_true(wall[1] > 2 * wall[0]);
    karst_renderer_destroy(renderer);
    karst_world_destroy(world);
}

TEST(the_overlay_draws_its_line_over_its_panel) {
    karst_world *world = make_room(10);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = cheap_frame();
    frame.height = 48;
    frame.width = WIDTH * HEIGHT / frame.height;
#include "embedding/overlay.inc"
    const uint8_t *line = colour_of(renderer, &frame, 40 * 48 + 30);
    assert_true(line[1] > 180 && line[0] < 110);
    karst_overlay_destroy(hud);
    karst_renderer_destroy(renderer);
    karst_world_destroy(world);
}

#include "embedding/create_surface.inc"

TEST(frames_go_to_an_sdl_window) {
    assert_int_equal(SDL_Init(SDL_INIT_VIDEO), 0);
    SDL_Window *window = SDL_CreateWindow("Karst", 0, 0, WIDTH, HEIGHT, SDL_WINDOW_VULKAN);
    assert_non_null(window);
    karst_world *world = make_room(10);
#include "embedding/window.inc"
    karst_frame_desc frame = cheap_frame();
    assert_float_equal(distance_ahead(renderer, &frame), 10, 0.05);
    assert_true(karst_renderer_pass_ms(renderer, "present") > 0);
    karst_renderer_destroy(renderer);
    karst_world_destroy(world);
    SDL_DestroyWindow(window);
    SDL_Quit();
}

TEST(the_raster_path_draws_the_room_and_a_crate_in_it) {
    karst_world *world = make_room(40);
    karst_viewer_desc near = short_sighted();
    karst_viewer *viewer;
    assert_ok(karst_viewer_create(world, &near, &viewer));
    karst_frame_desc frame = cheap_frame();
    frame.camera.eye = karst_voxel_corner(10, 20, 35);
    const float facing[3] = {0, 0, -1};
#include "raster/create.inc"

#include "raster/frame.inc"
    assert_float_equal(distance_ahead(renderer, &frame), 75, 0.1);

    karst_mesh mesh = karst_mesh_defaults();
    mesh.positions = (float[]){-4, -4, 0, 4, -4, 0, 0, 4, 0};
    mesh.indices = (uint32_t[]){0, 1, 2};
    mesh.vertex_count = mesh.index_count = 3;
#include "raster/crate.inc"
    assert_float_equal(distance_ahead(renderer, &frame), 4.5, 0.05);
    karst_renderer_destroy(renderer);
    karst_world_destroy(world);
}

TEST(a_brush_is_meshed_on_the_gpu_in_cells_of_half_a_unit) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(128));
    karst_renderer *renderer = make_renderer(world);
    karst_brush_tape *brushes;
    assert_ok(karst_brush_tape_create(NULL, NULL, &brushes));
    karst_brush ball = karst_sphere_brush(KARST_BRUSH_ADD, 10, 10, 10, 5);
    assert_ok(karst_brush_tape_push(brushes, &ball));
    karst_frame_desc frame = cheap_frame();
    frame.camera.eye = karst_voxel_corner(20, 20, 50);
#include "gpu-meshing/mesh.inc"
    assert_float_equal(distance_ahead(renderer, &frame), 50 - 2 * (10 + 5), 0.1);
    karst_gpu_mesh_destroy(mesh);
    karst_brush_tape_destroy(brushes);
    karst_renderer_destroy(renderer);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_still_shows_the_wall_in_the_headlamp),
        cmocka_unit_test(a_torch_lights_a_dark_room_in_orange),
        cmocka_unit_test(two_eyes_fill_a_frame_of_1920_by_1080),
        cmocka_unit_test(an_atlas_colours_the_walls),
        cmocka_unit_test(the_overlay_draws_its_line_over_its_panel),
        cmocka_unit_test(frames_go_to_an_sdl_window),
        cmocka_unit_test(the_raster_path_draws_the_room_and_a_crate_in_it),
        cmocka_unit_test(a_brush_is_meshed_on_the_gpu_in_cells_of_half_a_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
