// Rendering on a game's device. A device of src/gpu, under the validation layer, plays the game's.
#include "gpu/device.h"
#include "render/pictures.h"
#include "render/renderer.h"

typedef struct game {
    karst_heap heap;
    karst_gpu *gpu;
    VkPhysicalDeviceVulkan12Features features;
    VkDeviceQueueCreateInfo queues;
    VkDeviceCreateInfo device_info;
    karst_vulkan_desc vulkan;
    karst_renderer_desc desc;
    karst_world *world;
} game;

static void open_game(game *g) {
    *g = (game){.features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                             .bufferDeviceAddress = VK_TRUE},
                .device_info = {.pNext = &g->features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &g->queues},
                .vulkan = karst_vulkan_defaults(),
                .desc = karst_renderer_defaults(),
                .world = make_world(&karst_empty_generator, around_zero(64))};
    must_apply(g->world, op_on_box((karst_box){{-9, -4, -30}, {9, 9, -20}}, KARST_FILL, KARST_ORE));
    karst_heap_init(&g->heap, NULL);
    assert_ok(karst_gpu_create(&g->heap, (karst_gpu_desc){.validate = true}, &g->gpu));
    g->queues = (VkDeviceQueueCreateInfo){.queueFamilyIndex = g->gpu->family, .queueCount = 1};
    g->vulkan.api_version = VK_API_VERSION_1_2;
    g->vulkan.instance = g->gpu->instance;
    g->vulkan.physical_device = g->gpu->physical;
    g->vulkan.device = g->gpu->device;
    g->vulkan.device_info = &g->device_info;
    g->vulkan.queue_family = g->gpu->family;
    g->desc.vulkan = &g->vulkan;
}

static void close_game(game *g) {
    assert_ok(karst_gpu_wait(g->gpu));
    karst_gpu_destroy(g->gpu);
    karst_world_destroy(g->world);
}

// Four bytes a pixel, for free(). The barrier only changes the layout: it waits for no write.
static void *read_image(game *g, const karst_vulkan_frame *frame, bool depth) {
    size_t size = (size_t)4 * frame->width * frame->height;
    karst_gpu_buffer *buffer;
    assert_ok(karst_gpu_buffer_create(g->gpu, size, "a copy", &buffer));
    assert_ok(karst_gpu_begin(g->gpu));
    VkImage image = depth ? frame->depth : frame->colour;
    VkImageAspectFlags aspect = depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    image_use given = {depth ? VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL
                             : VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                       VK_PIPELINE_STAGE_TRANSFER_BIT, 0};
    image_use source = {VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_PIPELINE_STAGE_TRANSFER_BIT,
                        VK_ACCESS_TRANSFER_READ_BIT};
    karst_gpu_image_barrier(g->gpu, image, aspect, given, source);
    VkBufferImageCopy copy = {.imageSubresource = {.aspectMask = aspect, .layerCount = 1},
                              .imageExtent = {frame->width, frame->height, 1}};
    g->gpu->vk.vkCmdCopyImageToBuffer(karst_gpu_commands(g->gpu), image, source.layout,
                                      buffer->handle, 1, &copy);
    void *pixels = malloc(size);
    assert_ok(karst_gpu_read(g->gpu, buffer, 0, size, pixels));
    karst_gpu_buffer_destroy(g->gpu, buffer);
    return pixels;
}

// The matrix must take what a pixel shows to that pixel, and to its depth.
static void assert_projects(const karst_vulkan_frame *frame, size_t pixel, direction way,
                            double distance, float depth) {
    double clip[4];
    const float *m = frame->view_projection;
    for (int i = 0; i < 4; i++) {
        clip[i] = (m[i] * way.x + m[4 + i] * way.y + m[8 + i] * way.z) * distance + m[12 + i];
    }
    size_t row = pixel / frame->width;
    double x = (clip[0] / clip[3] + 1) / 2 * frame->width;
    double y = (clip[1] / clip[3] + 1) / 2 * frame->height;
    assert_true(fabs(x - 0.5 - (double)(pixel % frame->width)) < 1e-3);
    assert_true(fabs(y - 0.5 - (double)row) < 1e-3);
    assert_true(fabs(clip[2] / clip[3] / depth - 1) < 1e-5);
}

static karst_vulkan_frame check_frame(game *g, karst_renderer *renderer, karst_frame_desc desc) {
    picture taken = take_picture(renderer, desc);
    karst_vulkan_frame frame = {.size = sizeof frame};
    assert_ok(karst_renderer_vulkan_frame(renderer, &frame));
    uint8_t *colour = read_image(g, &frame, false);
    float *depth = read_image(g, &frame, true);
    assert_memory_equal(colour, taken.colour, 4 * taken.pixels);
    size_t hits = 0;
    for (size_t i = 0; i < taken.pixels; i++) {
        bool hit = depth[i] > 0;
        hits += hit;
        assert_true(desc.render_scale < 1 || hit == (taken.hits[i].outcome == KARST_RAY_HIT));
        if (hit && desc.render_scale == 1) {
            assert_projects(&frame, i, pixel_ray(&desc, i), taken.depth[i], depth[i]);
        }
        // Seen square on, the whole face is at one depth.
        assert_true(!hit || desc.camera.yaw != 0 || fabsf(depth[i] * 20 / 0.5F - 1) < 1e-5F);
    }
    assert_in_range(hits, 100, taken.pixels - 100);
    free(colour);
    free(depth);
    free_picture(taken);
    return frame;
}

TEST(the_images_hold_the_frame_and_agree_with_the_matrix) {
    game g;
    open_game(&g);
    g.vulkan.near_plane = 0.5F;
    g.vulkan.get_instance_proc_addr = vkGetInstanceProcAddr;
    karst_renderer *renderer;
    assert_ok(karst_renderer_create(g.world, &g.desc, &renderer));
    karst_frame_desc desc = frame_from(karst_voxel_centre(20, 15, -3), -40, -25);
    uint32_t first = check_frame(&g, renderer, desc).generation;
    desc.restart = false;
    desc.antialiasing = true; // Its jitter reaches neither the depths nor the matrix.
    check_frame(&g, renderer, desc);
    desc = frame_from(karst_voxel_corner(0, 0, 0), 0, 0);
    desc.render_scale = 0.4F;
    assert_int_equal(check_frame(&g, renderer, desc).generation, first);
    desc.width = 77;
    assert_int_not_equal(check_frame(&g, renderer, desc).generation, first);
    karst_renderer_destroy(renderer);
    close_game(&g);
}

TEST(each_view_has_a_matrix_for_its_own_frustum) {
    game g;
    open_game(&g);
    karst_renderer *renderer;
    assert_ok(karst_renderer_create(g.world, &g.desc, &renderer));
    karst_view views[] = {karst_view_defaults(), karst_view_defaults()};
    views[0].width = views[1].width = views[0].height = views[1].height = views[1].x = 40;
    views[1].left = -0.25F;
    views[1].top = 0.5F;
    karst_frame_desc desc = frame_from(karst_voxel_corner(0, 0, 0), 0, 0);
    desc.views = views;
    desc.view_count = 2;
    assert_ok(karst_render(renderer, &desc));
    karst_vulkan_frame frame = {.size = sizeof frame};
    assert_ok(karst_renderer_vulkan_frame(renderer, &frame));
    float *depth = read_image(&g, &frame, true);
    assert_true(depth[PICTURE_PIXELS - 1] == 0);
    assert_ok(karst_renderer_view_projection(renderer, 1, frame.view_projection));
    frame.width = frame.height = 40;
    direction way = {-0.25 + 1.25 * 5.5 / 40, 0.5 - 1.5 * 9.5 / 40, -1};
    assert_projects(&frame, 9 * 40 + 5, way, 20, depth[9 * PICTURE_WIDTH + 45]);
    assert_fails(karst_renderer_view_projection(renderer, 2, frame.view_projection),
                 KARST_ERROR_ARGUMENT, "no view 2");
    free(depth);
    karst_renderer_destroy(renderer);
    close_game(&g);
}

static struct {
    bool held;
    uint32_t uses;
    struct VolkDeviceTable real;
} queue;

static void lock(void *user) {
    assert_ptr_equal(user, &queue);
    assert_false(queue.held);
    queue.held = true;
}

static void unlock(void *user) {
    assert_ptr_equal(user, &queue);
    assert_true(queue.held);
    queue.held = false;
}

static VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue handle, uint32_t count,
                                             const VkSubmitInfo *batches, VkFence fence) {
    assert_true(queue.held);
    queue.uses++;
    return queue.real.vkQueueSubmit(handle, count, batches, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL idle(VkQueue handle) {
    assert_true(queue.held);
    queue.uses++;
    return queue.real.vkQueueWaitIdle(handle);
}

TEST(the_queue_is_used_only_under_the_games_lock) {
    game g;
    open_game(&g);
    g.vulkan.lock_queue = lock;
    g.vulkan.unlock_queue = unlock;
    g.vulkan.user = &queue;
    karst_renderer *renderer;
    assert_ok(karst_renderer_create(g.world, &g.desc, &renderer));
    queue.real = renderer->gpu->vk;
    renderer->gpu->vk.vkQueueSubmit = submit;
    renderer->gpu->vk.vkQueueWaitIdle = idle;
    karst_frame_desc desc = frame_from(karst_voxel_corner(0, 0, 0), 0, 0);
    for (; desc.width < 500; desc.width *= 2) {
        free_picture(take_picture(renderer, desc));
    }
    karst_renderer_destroy(renderer);
    assert_true(queue.uses > 10 && !queue.held);
    close_game(&g);
}

// Spoils one field, expects the refusal, and mends it.
#define assert_refused(field, value, result, words)                                                \
    do {                                                                                           \
        game kept = g;                                                                             \
        g.field = value;                                                                           \
        assert_fails(karst_renderer_create(g.world, &g.desc, &renderer), result, words);           \
        g = kept;                                                                                  \
    } while (0)

TEST(what_the_device_lacks_is_named_and_the_device_is_left_alone) {
    game g;
    open_game(&g);
    karst_renderer *renderer;
    assert_refused(features.bufferDeviceAddress, 0, KARST_ERROR_UNSUPPORTED, "bufferDeviceAddress");
    assert_refused(device_info.pNext, NULL, KARST_ERROR_UNSUPPORTED, "bufferDeviceAddress");
    assert_refused(vulkan.api_version, VK_API_VERSION_1_1, KARST_ERROR_UNSUPPORTED, "is 1.1");
    assert_refused(vulkan.queue_index, 1, KARST_ERROR_ARGUMENT, "no queue 1");
    assert_refused(vulkan.queue_family, 9, KARST_ERROR_ARGUMENT, "in family 9");
    assert_refused(vulkan.device, NULL, KARST_ERROR_ARGUMENT, "`device`");
    assert_refused(vulkan.lock_queue, lock, KARST_ERROR_ARGUMENT, "both");
    assert_refused(vulkan.near_plane, NAN, KARST_ERROR_ARGUMENT, "near plane");
    assert_refused(desc.validate, true, KARST_ERROR_ARGUMENT, "`validate`");

    karst_vulkan_frame frame = {.size = sizeof frame};
    assert_ok(karst_renderer_create(g.world, &g.desc, &renderer));
    assert_fails(karst_renderer_vulkan_frame(renderer, &frame), KARST_ERROR_ARGUMENT, "no frame");
    karst_renderer_destroy(renderer);
    renderer = make_renderer_with(g.world, karst_renderer_defaults());
    look_ahead(renderer, karst_frame_defaults());
    assert_fails(karst_renderer_vulkan_frame(renderer, &frame), KARST_ERROR_ARGUMENT, "`vulkan`");
    karst_renderer_destroy(renderer);
    close_game(&g);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_images_hold_the_frame_and_agree_with_the_matrix),
        cmocka_unit_test(each_view_has_a_matrix_for_its_own_frustum),
        cmocka_unit_test(the_queue_is_used_only_under_the_games_lock),
        cmocka_unit_test(what_the_device_lacks_is_named_and_the_device_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
