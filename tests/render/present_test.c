// Presenting to a window, and every way in which a swapchain can go wrong.
#include "render/pictures.h"
#include "render/screen.h"

typedef struct game {
    karst_world *world;
    karst_window_desc surface;
    karst_renderer *renderer;
    karst_frame_desc frame;
} game;

static void start_renderer(game *g) {
    karst_renderer_desc desc = karst_renderer_defaults();
    desc.window = &g->surface;
    desc.mirror_bytes = 16 << 20;
    g->renderer = make_renderer_with(g->world, desc);
    spy_on(g->renderer);
}

static game open_game(void) {
    game g = {.world = make_world(&karst_empty_generator, around_zero(64)),
              .surface = window_open(PICTURE_WIDTH, PICTURE_HEIGHT),
              .frame = frame_from(karst_voxel_centre(0, 0, 0), 0, 0)};
    must_apply(g.world, op_on_box((karst_box){{-9, -4, -30}, {9, 9, -20}}, KARST_FILL, KARST_ORE));
    return g;
}

static void close_game(game *g) {
    destroy_both(g->renderer, g->world);
    window_close();
}

// The camera turns, so that no earlier frame can pass for this one.
static void assert_presents(game *g) {
    g->frame.camera.yaw += 1;
    uint32_t before = spy.presents;
    picture taken = take_picture(g->renderer, g->frame);
    assert_int_equal(spy.presents, before + 1);
    assert_true(window_shows(taken.colour, g->frame.width, g->frame.height));
    free_picture(taken);
}

static game open_running_game(void) {
    game g = open_game();
    start_renderer(&g);
    assert_presents(&g);
    return g;
}

TEST(the_window_shows_the_bytes_that_are_read_back_whether_its_format_is_plain_or_srgb) {
    karst_overlay *ramp;
    assert_ok(karst_overlay_create(NULL, &ramp));
    for (int32_t i = 0; i < 256; i++) {
        assert_ok(karst_overlay_rectangle(ramp, i % 64, i / 64, 1, 1, (uint32_t)i << 24 | 0x40FF));
    }
    for (int srgb = 0; srgb < 2; srgb++) {
        game g = open_game();
        spy.only_srgb = srgb;
        g.frame.overlay = ramp;
        start_renderer(&g);
        assert_presents(&g);
        g.frame.render_scale = 0.5F;
        assert_presents(&g);
        assert_int_equal(spy.last_swapchain.imageFormat == VK_FORMAT_B8G8R8A8_SRGB, srgb);
        assert_true(karst_renderer_pass_ms(g.renderer, "present") > 0);
        close_game(&g);
    }
    karst_overlay_destroy(ramp);
}

TEST(steady_frames_at_changing_scales_never_idle_the_queue_nor_allocate) {
    game g = open_game();
    start_renderer(&g);
    g.frame.render_scale = KARST_MIN_RENDER_SCALE;
    assert_presents(&g);
    window_spy before = spy;
    for (int i = 0; i < 60; i++) {
        g.frame.render_scale = (float)(1 + i * 7 % 16) / 16;
        assert_ok(karst_render(g.renderer, &g.frame));
    }
    assert_int_equal(spy.presents, before.presents + 60);
    assert_int_equal(spy.idles, before.idles);
    assert_int_equal(spy.allocations, before.allocations);
    assert_int_equal(spy.swapchains, 1);
    close_game(&g);
}

TEST(images_that_take_turns_never_share_a_semaphore) {
    game g = open_game();
    spy.rotates = true;
    start_renderer(&g);
    for (int i = 0; i < 12; i++) {
        assert_presents(&g);
    }
    assert_true(spy.presented_images & (spy.presented_images - 1));
    close_game(&g);
}

TEST(the_swapchain_follows_the_size_and_vsync_beside_another_renderer) {
    game g = open_running_game();
    karst_renderer_destroy(make_renderer_with(g.world, karst_renderer_defaults()));
    assert_int_equal(spy.last_swapchain.presentMode, VK_PRESENT_MODE_FIFO_KHR);
    g.frame.vsync = false;
    assert_presents(&g);
    assert_int_not_equal(spy.last_swapchain.presentMode, VK_PRESENT_MODE_FIFO_KHR);
    const uint32_t sizes[][2] = {{300, 200}, {1, 1}, {64, 333}};
    for (uint32_t i = 0; i < COUNT_OF(sizes); i++) {
        window_resize(sizes[i][0], sizes[i][1]);
        assert_ok(karst_render(g.renderer, &g.frame)); // The game hears of it a frame late.
        g.frame.width = sizes[i][0];
        g.frame.height = sizes[i][1];
        assert_presents(&g);
    }
    close_game(&g);
}

TEST(an_out_of_date_or_suboptimal_swapchain_is_replaced_without_missing_a_frame) {
    game g = open_running_game();
    for (uint32_t i = 0; i < 4; i++) {
        *(i & 1 ? &spy.present_fault : &spy.acquire_fault) =
            i & 2 ? VK_SUBOPTIMAL_KHR : VK_ERROR_OUT_OF_DATE_KHR;
        assert_presents(&g);
        assert_presents(&g);
        assert_int_equal(spy.swapchains, 2 + i);
    }
    spy.always_suboptimal = true;
    for (int i = 0; i < 5; i++) {
        assert_presents(&g);
    }
    assert_int_equal(spy.swapchains, 6); // One try, and no more.
    close_game(&g);
}

TEST(a_window_that_gives_no_image_misses_frames_and_then_comes_back) {
    game g = open_running_game();
    spy.acquire_fault = VK_TIMEOUT;
    assert_ok(karst_render(g.renderer, &g.frame));
    spy.minimised = true;
    for (int i = 0; i < 4; i++) {
        assert_ok(karst_render(g.renderer, &g.frame));
    }
    assert_int_equal(spy.presents, 1);
    spy.minimised = false;
    assert_presents(&g);
    close_game(&g);
}

TEST(a_frame_without_pixels_draws_nothing_and_keeps_the_mirror_up) {
    game g = open_running_game();
    uint64_t uploaded = stats_of(g.renderer).uploaded_bytes;
    must_apply(g.world, karst_carve_sphere(karst_voxel_centre(0, 0, -20), KARST_VOXELS(5)));
    karst_frame_desc minimised = g.frame;
    minimised.height = 0;
    assert_ok(karst_render(g.renderer, &minimised));
    assert_true(stats_of(g.renderer).uploaded_bytes > uploaded);
    assert_int_equal(spy.presents, 1);
    karst_hit hit;
    assert_fails(karst_renderer_pick(g.renderer, 0, 0, &hit), KARST_ERROR_ARGUMENT, "no frame");
    assert_presents(&g);
    assert_int_equal(spy.swapchains, 1);
    close_game(&g);
}

TEST(after_a_lost_device_or_surface_a_new_renderer_carries_on) {
    const struct {
        VkResult *call;
        VkResult fault;
        const char *words;
    } losses[] = {
        {&spy.acquire_fault, VK_ERROR_DEVICE_LOST, "the GPU was lost"},
        {&spy.submit_fault, VK_ERROR_DEVICE_LOST, "the GPU was lost"},
        {&spy.present_fault, VK_ERROR_DEVICE_LOST, "the GPU was lost"},
        {&spy.acquire_fault, VK_ERROR_SURFACE_LOST_KHR, "surface was lost"},
        {&spy.present_fault, VK_ERROR_SURFACE_LOST_KHR, "surface was lost"},
        {&spy.swapchain_fault, VK_ERROR_SURFACE_LOST_KHR, "surface was lost"},
    };
    game g = open_running_game();
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        *losses[i].call = losses[i].fault;
        g.frame.vsync ^= losses[i].call == &spy.swapchain_fault;
        assert_fails(karst_render(g.renderer, &g.frame), KARST_ERROR_DEVICE, losses[i].words);
        if (losses[i].call == &spy.submit_fault) {
            assert_fails(karst_render(g.renderer, &g.frame), KARST_ERROR_DEVICE, "earlier frame");
        }
        assert_ok(karst_renderer_wait(g.renderer));
        karst_renderer_destroy(g.renderer);
        start_renderer(&g);
        assert_presents(&g);
    }
    close_game(&g);
}

static bool refuse(void *user, void *instance, void *surface) {
    (void)user;
    (void)instance;
    (void)surface;
    return false;
}

TEST(a_bad_surface_is_named) {
    game g = open_game();
    karst_renderer_desc desc = karst_renderer_defaults();
    desc.window = &g.surface;
    karst_renderer **made = &g.renderer;
    g.surface.create = refuse;
    assert_fails(karst_renderer_create(g.world, &desc, made), KARST_ERROR_DEVICE, "make a Vulkan");
    g.surface.extensions = (const char *[]){"VK_KHR_surface", "VK_ABSENT_surface"};
    assert_fails(karst_renderer_create(g.world, &desc, made), KARST_ERROR_UNSUPPORTED, "VK_ABSENT");
    g.surface.extensions = NULL;
    assert_fails(karst_renderer_create(g.world, &desc, made), KARST_ERROR_ARGUMENT, "is NULL");
    g.surface.extension_count = KARST_MAX_WINDOW_EXTENSIONS + 1;
    assert_fails(karst_renderer_create(g.world, &desc, made), KARST_ERROR_LIMIT, "31 extensions");
    g.surface.extension_count = 0;
    assert_fails(karst_renderer_create(g.world, &desc, made), KARST_ERROR_ARGUMENT, "KHR_surface");
    g.surface.create = NULL;
    assert_fails(karst_renderer_create(g.world, &desc, made), KARST_ERROR_ARGUMENT, "`create`");
    karst_world_destroy(g.world);
    window_close();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            the_window_shows_the_bytes_that_are_read_back_whether_its_format_is_plain_or_srgb),
        cmocka_unit_test(steady_frames_at_changing_scales_never_idle_the_queue_nor_allocate),
        cmocka_unit_test(images_that_take_turns_never_share_a_semaphore),
        cmocka_unit_test(the_swapchain_follows_the_size_and_vsync_beside_another_renderer),
        cmocka_unit_test(
            an_out_of_date_or_suboptimal_swapchain_is_replaced_without_missing_a_frame),
        cmocka_unit_test(a_window_that_gives_no_image_misses_frames_and_then_comes_back),
        cmocka_unit_test(a_frame_without_pixels_draws_nothing_and_keeps_the_mirror_up),
        cmocka_unit_test(after_a_lost_device_or_surface_a_new_renderer_carries_on),
        cmocka_unit_test(a_bad_surface_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
