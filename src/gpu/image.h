// Images, which are drawn into, or hand a finished frame on: to a swapchain, or to the game.
#ifndef KARST_GPU_IMAGE_H
#define KARST_GPU_IMAGE_H

#include "gpu/gpu.h"

#include <karst_volk.h>

// Zero it, and set its format and any use beyond transfers.
typedef struct gpu_image {
    VkFormat format;
    VkImageUsageFlags usage;
    VkExtent2D extent;
    VkImage handle;
    VkDeviceMemory memory;
    uint64_t held_bytes;
    VkImageView view; // If it has a `usage`.
} gpu_image;

static inline bool same_extent(VkExtent2D a, VkExtent2D b) {
    return a.width == b.width && a.height == b.height;
}

// Makes the image anew unless it has this size already. That waits for the queue to go idle.
karst_result karst_gpu_image_resize(karst_gpu *gpu, gpu_image *image, VkExtent2D extent);

// Nothing may be using it.
void karst_gpu_image_release(karst_gpu *gpu, gpu_image *image);

// One side of an image barrier.
typedef struct image_use {
    VkImageLayout layout;
    VkPipelineStageFlags stages;
    VkAccessFlags accesses;
} image_use;

#define IMAGE_COPIED_TO                                                                            \
    ((image_use){VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_PIPELINE_STAGE_TRANSFER_BIT,             \
                 VK_ACCESS_TRANSFER_WRITE_BIT})

void karst_gpu_image_barrier(karst_gpu *gpu, VkImage image, VkImageAspectFlags aspect,
                             image_use before, image_use after);

// Records a copy of a buffer's packed rows over the whole image, after every earlier use of it on
// the queue, and readies it for the next.
void karst_gpu_image_fill(karst_gpu *gpu, const gpu_image *image, const karst_gpu_buffer *buffer,
                          image_use next);

#endif
