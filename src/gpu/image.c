// Making images, and filling them from buffers.
#include "gpu/device.h"

static VkImageAspectFlags aspect_of(const gpu_image *image) {
    return image->usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT ? VK_IMAGE_ASPECT_DEPTH_BIT
                                                                      : VK_IMAGE_ASPECT_COLOR_BIT;
}

static karst_result create_view(karst_gpu *gpu, gpu_image *image) {
    VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image->handle,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = image->format,
        .subresourceRange = {.aspectMask = aspect_of(image), .levelCount = 1, .layerCount = 1},
    };
    return karst_gpu_check(gpu->vk.vkCreateImageView(gpu->device, &info, NULL, &image->view),
                           "create a view of it");
}

static karst_result build(karst_gpu *gpu, gpu_image *image, VkExtent2D extent) {
    if (MAX(extent.width, extent.height) > gpu->max_image_size) {
        return FAIL(KARST_ERROR_LIMIT, "this GPU's images have at most %u pixels a side",
                    gpu->max_image_size);
    }
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = image->format,
        .extent = {extent.width, extent.height, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = image->usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    TRY_VULKAN(gpu->vk.vkCreateImage(gpu->device, &info, NULL, &image->handle), "create it");
    VkMemoryRequirements needs;
    gpu->vk.vkGetImageMemoryRequirements(gpu->device, image->handle, &needs);
    TRY(karst_gpu_allocate(gpu, MEMORY_DEVICE, needs, &image->memory));
    image->held_bytes = needs.size;
    gpu->held_bytes += needs.size;
    TRY_VULKAN(gpu->vk.vkBindImageMemory(gpu->device, image->handle, image->memory, 0), "bind it");
    return image->usage ? create_view(gpu, image) : KARST_OK;
}

karst_result karst_gpu_image_resize(karst_gpu *gpu, gpu_image *image, VkExtent2D extent) {
    if (same_extent(image->extent, extent)) {
        return KARST_OK;
    }
    karst_gpu_idle(gpu);
    karst_gpu_image_release(gpu, image);
    karst_result result = build(gpu, image, extent);
    if (result != KARST_OK) {
        return FAIL(result, "an image of %ux%u: %s", extent.width, extent.height,
                    karst_last_error());
    }
    image->extent = extent;
    return KARST_OK;
}

void karst_gpu_image_release(karst_gpu *gpu, gpu_image *image) {
    gpu->vk.vkDestroyImageView(gpu->device, image->view, NULL);
    gpu->vk.vkDestroyImage(gpu->device, image->handle, NULL);
    gpu->vk.vkFreeMemory(gpu->device, image->memory, NULL);
    gpu->held_bytes -= image->held_bytes;
    *image = (gpu_image){.format = image->format, .usage = image->usage};
}

void karst_gpu_image_barrier(karst_gpu *gpu, VkImage image, VkImageAspectFlags aspect,
                             image_use before, image_use after) {
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = before.accesses,
        .dstAccessMask = after.accesses,
        .oldLayout = before.layout,
        .newLayout = after.layout,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = {.aspectMask = aspect, .levelCount = 1, .layerCount = 1},
    };
    gpu->vk.vkCmdPipelineBarrier(karst_gpu_commands(gpu), before.stages, after.stages, 0, 0, NULL,
                                 0, NULL, 1, &barrier);
}

void karst_gpu_image_fill(karst_gpu *gpu, const gpu_image *image, const karst_gpu_buffer *buffer,
                          image_use next) {
    image_use any = {VK_IMAGE_LAYOUT_UNDEFINED, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                     VK_ACCESS_MEMORY_WRITE_BIT};
    karst_gpu_image_barrier(gpu, image->handle, aspect_of(image), any, IMAGE_COPIED_TO);
    VkBufferImageCopy copy = {
        .imageSubresource = {.aspectMask = aspect_of(image), .layerCount = 1},
        .imageExtent = {image->extent.width, image->extent.height, 1},
    };
    gpu->vk.vkCmdCopyBufferToImage(karst_gpu_commands(gpu), buffer->handle, image->handle,
                                   IMAGE_COPIED_TO.layout, 1, &copy);
    karst_gpu_image_barrier(gpu, image->handle, aspect_of(image), IMAGE_COPIED_TO, next);
}
