// Several views in a frame, the quality presets, and running out of GPU memory.
#include "gpu/device.h"
#include "render/pictures.h"
#include "render/renderer.h"

static karst_world *make_blocks(karst_int3 at) {
    karst_world *world =
        make_world(&karst_empty_generator, box_cube(int3_add(at, int3_splat(-64)), 128));
    const karst_box boxes[] = {{{-15, -4, -30}, {9, 9, -20}}, {{-40, -12, -40}, {40, -8, 40}}};
    for (size_t i = 0; i < COUNT_OF(boxes); i++) {
        karst_box box = {int3_add(boxes[i].min, at), int3_add(boxes[i].max, at)};
        must_apply(world, op_on_box(box, KARST_FILL, i ? KARST_ROCK : KARST_ORE));
    }
    return world;
}

static karst_view view_of(karst_camera camera, uint32_t x, uint32_t y, uint32_t width,
                          uint32_t height) {
    karst_view view = karst_view_defaults();
    view.x = x;
    view.y = y;
    view.width = width;
    view.height = height;
    assert_ok(karst_view_aim(&view, &camera));
    return view;
}

static karst_frame_desc frame_of(const karst_view *views, uint32_t count) {
    karst_frame_desc frame = frame_from(karst_voxel_corner(0, 0, 0), 0, 0);
    frame.views = views;
    frame.view_count = count;
    return frame;
}

// The pixels of a view whose hits are not those of the rays that its fields describe.
static size_t count_wrong_rays(karst_world *world, const karst_view *view, picture taken) {
    const float *f = view->forward, *u = view->up;
    direction right = {f[1] * u[2] - f[2] * u[1], f[2] * u[0] - f[0] * u[2],
                       f[0] * u[1] - f[1] * u[0]};
    size_t wrong = 0;
    for (uint32_t i = 0; i < view->width * view->height && wrong < 20; i++) {
        uint32_t x = i % view->width, y = i / view->width;
        double across = view->left + (view->right - view->left) * (x + 0.5) / view->width;
        double up = view->top + (view->bottom - view->top) * (y + 0.5) / view->height;
        double length = sqrt(1 + across * across + up * up);
        direction way = {(f[0] + across * right.x + up * u[0]) / length,
                         (f[1] + across * right.y + up * u[1]) / length,
                         (f[2] + across * right.z + up * u[2]) / length};
        karst_hit hit = taken.hits[(view->y + y) * PICTURE_WIDTH + view->x + x];
        wrong += !explains(cast_exactly, world, view->eye, way, hit);
    }
    return wrong;
}

// The eyes lie on both sides of a corner of the coarsest chunks, where frame space moves.
TEST(each_view_traces_its_own_frustum_into_its_own_rectangle) {
    karst_int3 at = int3_splat(1 << 29);
    karst_world *world = make_blocks(at);
    karst_renderer *renderer = make_renderer(world);
    karst_view views[KARST_MAX_VIEWS];
    for (int32_t i = 0; i < KARST_MAX_VIEWS; i++) {
        karst_camera camera = {karst_voxel_centre(at.x + 9 * i - 14, at.y + 3 * i - 2, at.z + i),
                               20 - 13.0F * (float)i, -9, 60};
        views[i] = view_of(camera, 1 + 51 * (i % 2), 31 * (i / 2), 47, 27);
        views[i].left -= 0.3F * (float)i;
        views[i].top -= 0.25F * (float)i;
    }
    memcpy(views[1].forward, (float[]){0, 0, -1}, sizeof views[1].forward);
    memcpy(views[1].up, (float[]){0.6F, 0.8F, 0}, sizeof views[1].up);
    picture taken = take_picture(renderer, frame_of(views, KARST_MAX_VIEWS));
    for (size_t i = 0; i < KARST_MAX_VIEWS; i++) {
        assert_int_equal(count_wrong_rays(world, &views[i], taken), 0);
        karst_hit hit;
        assert_ok(karst_renderer_pick(renderer, views[i].x + 30, views[i].y + 22, &hit));
        assert_true(
            is_same_hit(hit, taken.hits[(views[i].y + 22) * PICTURE_WIDTH + views[i].x + 30]));
    }
    assert_memory_equal(taken.colour, "\0\0\0\xFF", 4);
    assert_true(isinf(taken.depth[0]) && taken.hits[0].outcome == KARST_RAY_MISSED);

    views[1].forward[2] = -1e-20F; // Lengths do not matter, nor need `up` be square.
    views[1].up[2] = 5;
    assert_draws(renderer, frame_of(views, KARST_MAX_VIEWS), taken);
    views[1] = views[0];
    views[1].left -= 0.1F;
    assert_true(count_wrong_rays(world, &views[1], taken) > 0);
    free_picture(taken);
    destroy_both(renderer, world);
}

static picture gather(karst_renderer *renderer, karst_frame_desc frame) {
    frame.antialiasing = true;
    frame.bloom = 0.1F;
    frame.exposure = 0;
    for (int i = 0; i < 3; i++) {
        assert_ok(karst_render(renderer, &frame));
        frame.restart = false;
    }
    return take_picture(renderer, frame);
}

TEST(a_view_looks_the_same_beside_another) {
    karst_world *world = make_blocks(int3_splat(0));
    karst_renderer *renderer = make_renderer(world);
    karst_view views[] = {
        view_of((karst_camera){karst_voxel_centre(0, 0, 0), 0, -10, 70}, 0, 0, 50, 59),
        view_of((karst_camera){karst_voxel_centre(0, 0, 0), 130, 80, 70}, 50, 0, 51, 59)};
    picture alone = gather(renderer, frame_of(views, 1));
    picture beside = gather(renderer, frame_of(views, 2));
    int difference = 0;
    for (size_t i = 0; i < 4 * alone.pixels; i++) {
        difference += i / 4 % PICTURE_WIDTH < 50 ? abs(alone.colour[i] - beside.colour[i]) : 0;
    }
    assert_true(difference < 50 * 59);
    assert_true(beside.colour[4 * 75 + 2] > 100 && alone.colour[4 * 75 + 2] == 0);

    float exposures[2];
    for (int paired = 0; paired < 2; paired++) {
        views[1].paired = paired;
        free_picture(gather(renderer, frame_of(views, 2)));
        assert_ok(karst_renderer_read_exposure(renderer, 0, &exposures[0]));
        assert_ok(karst_renderer_read_exposure(renderer, 1, &exposures[1]));
        assert_int_equal(exposures[0] == exposures[1], paired);
    }
    free_picture(alone);
    free_picture(beside);
    destroy_both(renderer, world);
}

TEST(a_view_past_the_mirrors_reach_sees_unloaded_space) {
    karst_world *world = make_blocks(int3_splat(0));
    karst_renderer *renderer = make_renderer(world);
    const int32_t gaps[] = {1500, KARST_MAX_VIEW_GAP - 1};
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        karst_view views[] = {
            view_of((karst_camera){karst_voxel_centre(gaps[i], 0, 0), 0, 0, 70}, 0, 0, 9, 9),
            view_of((karst_camera){karst_voxel_centre(0, 0, 0), 0, 0, 70}, 9, 0, 9, 9)};
        karst_frame_desc frame = frame_of(views, 2);
        karst_hit hit;
        assert_ok(karst_render(renderer, &frame));
        assert_ok(karst_renderer_pick(renderer, 13, 4, &hit));
        assert_int_equal(hit.outcome, i == 0 ? KARST_RAY_HIT : KARST_RAY_UNLOADED);
    }
    destroy_both(renderer, world);
}

// Changes one field of a good second view, which must then be refused.
#define assert_refuses(field, value, result, words)                                                \
    do {                                                                                           \
        views[1] = views[0];                                                                       \
        views[1].field = (value);                                                                  \
        assert_fails(karst_frame_check(&frame), result, words);                                    \
    } while (0)

TEST(a_bad_view_is_named) {
    karst_camera camera = {karst_voxel_corner(0, 0, 0), 0, 0, 70};
    karst_view views[] = {view_of(camera, 0, 0, 9, 9), karst_view_defaults()};
    assert_fails(karst_view_aim(&views[1], &camera), KARST_ERROR_ARGUMENT, "width and height");
    karst_frame_desc frame = frame_of(views, 2);
    assert_refuses(forward[0], NAN, KARST_ERROR_ARGUMENT, "view 1: `forward`");
    assert_refuses(forward[2], 0, KARST_ERROR_ARGUMENT, "not zero");
    assert_refuses(up[1], INFINITY, KARST_ERROR_ARGUMENT, "`up`");
    assert_refuses(up[2], 1e9F, KARST_ERROR_ARGUMENT, "lies along");
    assert_refuses(left, 3, KARST_ERROR_ARGUMENT, "`left` and `right`");
    assert_refuses(top, NAN, KARST_ERROR_ARGUMENT, "`bottom` and `top`");
    assert_refuses(x, UINT32_MAX, KARST_ERROR_ARGUMENT, "no part of the 101x59 frame");
    assert_refuses(height, 0, KARST_ERROR_ARGUMENT, "9x0");
    assert_refuses(eye.y, INT64_MIN, KARST_ERROR_LIMIT, "eye");
    assert_refuses(eye.z, KARST_VOXELS(KARST_MAX_VIEW_GAP) + 1, KARST_ERROR_LIMIT, "of its own");
    assert_refuses(size, 0, KARST_ERROR_ARGUMENT, "size");
    views[0].paired = true;
    assert_fails(karst_frame_check(&frame), KARST_ERROR_ARGUMENT, "no view before");
    frame.view_count = KARST_MAX_VIEWS + 1;
    assert_fails(karst_frame_check(&frame), KARST_ERROR_LIMIT, "5 views");
    frame = frame_of(NULL, 1);
    assert_fails(karst_frame_check(&frame), KARST_ERROR_ARGUMENT, "NULL");
}

static double mean_colour(picture taken) {
    double sum = 0;
    for (size_t i = 0; i < taken.pixels; i++) {
        sum += taken.colour[4 * i] + taken.colour[4 * i + 1] + taken.colour[4 * i + 2];
    }
    return sum / 3 / (double)taken.pixels;
}

TEST(the_presets_may_follow_each_other_and_show_the_same_scene) {
    karst_world *world = make_blocks(int3_splat(0));
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = frame_from(karst_voxel_centre(0, 0, 0), 0, -10);
    picture first = take_picture(renderer, frame);
    frame.restart = false;
    for (karst_quality quality = 0; karst_quality_name(quality); quality++) {
        assert_ok(karst_frame_set_quality(&frame, quality));
        picture taken = take_picture(renderer, frame);
        assert_true(fabs(mean_colour(taken) / mean_colour(first) - 1) < 0.2);
        free_picture(taken);
    }
    assert_fails(karst_frame_set_quality(&frame, KARST_QUALITY_HIGH + 1), KARST_ERROR_ARGUMENT,
                 "no quality 5");
    free_picture(first);
    destroy_both(renderer, world);
}

static struct {
    PFN_vkAllocateMemory real;
    int until_failure;
} memory;

static VKAPI_ATTR VkResult VKAPI_CALL allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                                               const VkAllocationCallbacks *hooks,
                                               VkDeviceMemory *allocation) {
    return memory.until_failure-- == 0 ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                       : memory.real(device, info, hooks, allocation);
}

// The larger frame makes all its images again, and each try gets one further than the last.
TEST(too_little_gpu_memory_is_named_and_the_next_frame_is_whole) {
    karst_world *world = make_blocks(int3_splat(0));
    karst_renderer *renderer = make_renderer_with(world, karst_renderer_defaults());
    memory.real = renderer->gpu->vk.vkAllocateMemory;
    memory.until_failure = -1;
    renderer->gpu->vk.vkAllocateMemory = allocate;
    karst_frame_desc small = frame_from(karst_voxel_centre(0, 0, 0), 0, -10);
    small.width = small.height = 16;
    small.antialiasing = true;
    small.bloom = 0.1F;
    picture expected = take_picture(renderer, small);
    karst_frame_desc large = small;
    large.width = large.height = 64;
    int failures = 0;
    for (memory.until_failure = 0; karst_render(renderer, &large) != KARST_OK; failures++) {
        assert_non_null(
            strstr(karst_last_error(), "bytes: could not allocate it: out of GPU memory"));
        assert_draws(renderer, small, expected);
        memory.until_failure = 1;
    }
    assert_true(failures >= 6);
    memory.until_failure = -1;
    free_picture(expected);
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_view_traces_its_own_frustum_into_its_own_rectangle),
        cmocka_unit_test(a_view_looks_the_same_beside_another),
        cmocka_unit_test(a_view_past_the_mirrors_reach_sees_unloaded_space),
        cmocka_unit_test(a_bad_view_is_named),
        cmocka_unit_test(the_presets_may_follow_each_other_and_show_the_same_scene),
        cmocka_unit_test(too_little_gpu_memory_is_named_and_the_next_frame_is_whole),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
