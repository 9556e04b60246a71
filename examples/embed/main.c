// Runs Karst on a game's own Vulkan device, draws the game's ring around a pillar of rock, and
// writes the picture: example-embed OUT.png
#include "game.h"

#include <karst/karst.h>
#include <karst/render.h>

#include <stdio.h>
#include <stdlib.h>

static void check(karst_result result) {
    if (result != KARST_OK) {
        (void)fprintf(stderr, "embed: %s\n", karst_last_error());
        exit(1);
    }
}

// A round chamber in solid rock, with a pillar in the middle and a block of ore beside it.
static karst_world *create_world(void) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_solid_generator;
    karst_world *world = NULL;
    check(karst_world_create(&desc, &world));
    check(karst_world_load(world, (karst_box){{-128, -128, -128}, {128, 128, 128}}, NULL));

    karst_op chamber = karst_carve_sphere(karst_voxel_corner(0, 20, 0), KARST_VOXELS(70));
    karst_op pillar =
        karst_carve_box(karst_voxel_corner(-5, -60, -5), karst_voxel_corner(5, 99, 5));
    karst_op ore = karst_carve_box(karst_voxel_corner(12, -60, -4), karst_voxel_corner(24, 1, 8));
    pillar = karst_with_mode(pillar, KARST_FILL, KARST_ROCK);
    ore = karst_with_mode(ore, KARST_FILL, KARST_ORE);
    check(karst_world_apply(world, &chamber, NULL));
    check(karst_world_apply(world, &pillar, NULL));
    check(karst_world_apply(world, &ore, NULL));
    return world;
}

static karst_renderer *create_renderer(karst_world *world, const game_gpu *gpu) {
    karst_vulkan_desc vulkan = karst_vulkan_defaults();
    vulkan.api_version = VK_API_VERSION_1_2;
    vulkan.instance = gpu->instance;
    vulkan.physical_device = gpu->physical;
    vulkan.device = gpu->device;
    vulkan.device_info = &gpu->device_info;
    vulkan.queue_family = gpu->queue_info.queueFamilyIndex;

    karst_renderer_desc desc = karst_renderer_defaults();
    desc.vulkan = &vulkan;
    desc.mirror_bytes = 64 << 20;
    karst_renderer *renderer = NULL;
    check(karst_renderer_create(world, &desc, &renderer));
    return renderer;
}

// Subtracting in fixed point first keeps models steady however far they are from the origin.
static float voxels_from(karst_fixed eye, karst_fixed position) {
    return (float)(position - eye) / KARST_FIXED_ONE;
}

static void draw(karst_renderer *renderer, const game_gpu *gpu, const char *path) {
    karst_frame_desc desc = karst_frame_defaults();
    desc.width = 960;
    desc.height = 540;
    desc.camera = (karst_camera){karst_voxel_corner(20, 22, 44), -23, -26, 50};
    desc.daylight = 0;
    desc.lighting = KARST_LIGHTING_PLAIN; // The full lighting takes several frames to settle.
    desc.wait_until_current = true;
    check(karst_render(renderer, &desc));
    karst_vulkan_frame frame = {.size = sizeof frame};
    check(karst_renderer_vulkan_frame(renderer, &frame));

    // The game's commands follow Karst's on the same queue, which is all the ordering they need.
    game_ring ring = ring_create(gpu, &frame);
    karst_point eye = desc.camera.eye, at = karst_voxel_corner(0, 0, 0);
    float centre[] = {voxels_from(eye.x, at.x), voxels_from(eye.y, at.y), voxels_from(eye.z, at.z)};
    VkCommandBuffer commands = gpu_begin(gpu);
    ring_draw(&ring, commands, &frame, centre);

    // A game would blit to its swapchain here.
    game_buffer pixels = buffer_create(gpu, (size_t)4 * frame.width * frame.height,
                                       VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    VkBufferImageCopy copy = {
        .imageSubresource = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
        .imageExtent = {frame.width, frame.height, 1},
    };
    vkCmdCopyImageToBuffer(commands, frame.colour, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                           pixels.handle, 1, &copy);
    gpu_submit_and_wait(gpu, commands);
    check(karst_png_save(path, pixels.bytes, frame.width, frame.height));
    buffer_destroy(gpu, pixels);
    ring_destroy(gpu, ring);
}

int main(int count, char **arguments) {
    if (count != 2 || arguments[1][0] == '-') {
        (void)fprintf(stderr, "Usage: example-embed OUT.png\n");
        return 2;
    }
    check(karst_check_output(arguments[1]));
    game_gpu gpu;
    gpu_open(&gpu);
    karst_world *world = create_world();
    karst_renderer *renderer = create_renderer(world, &gpu);
    draw(renderer, &gpu, arguments[1]);
    printf("Drawn on %s\n", karst_renderer_device_name(renderer));
    karst_renderer_destroy(renderer);
    karst_world_destroy(world);
    gpu_close(&gpu);
    return 0;
}
