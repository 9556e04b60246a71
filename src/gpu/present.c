// Taking a frame to the screen: acquiring an image, blitting to it and presenting it.
#include "gpu/device.h"

// A hidden window may be given no image for as long as it stays hidden.
#define ACQUIRE_NANOSECONDS 250000000

// No other command of a batch has this stage, so only the blit waits for the swapchain's image.
#define ACQUIRED_STAGE VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT

// Notes what acquiring or presenting said about the swapchain, and fails for what is beyond repair.
static karst_result heed(gpu_display *display, VkResult result, const char *action) {
    if (result == VK_SUCCESS || result == VK_TIMEOUT || result == VK_NOT_READY) {
        return KARST_OK;
    }
    // Some surfaces call every swapchain suboptimal, and a new one each frame would not help.
    bool doubtful = result == VK_SUBOPTIMAL_KHR && !display->swapchain.has_fitted;
    display->fit = MAX(display->fit, doubtful ? SWAPCHAIN_DOUBTFUL : SWAPCHAIN_STALE);
    bool repairable = result == VK_SUBOPTIMAL_KHR || result == VK_ERROR_OUT_OF_DATE_KHR;
    return repairable ? KARST_OK : karst_gpu_check(result, action);
}

// It may succeed without an image, and then the frame is not shown.
static karst_result acquire(karst_gpu *gpu, VkSemaphore acquired, bool vsync) {
    gpu_display *display = &gpu->display;
    VkResult result = VK_ERROR_OUT_OF_DATE_KHR;
    for (int attempt = 0; attempt < 2 && result == VK_ERROR_OUT_OF_DATE_KHR; attempt++) {
        TRY(karst_gpu_swapchain_refit(gpu, display->picture.extent, vsync));
        if (display->fit != SWAPCHAIN_FITS) {
            return KARST_OK;
        }
        result = gpu->vk.vkAcquireNextImageKHR(gpu->device, display->swapchain.handle,
                                               ACQUIRE_NANOSECONDS, acquired, VK_NULL_HANDLE,
                                               &display->image);
        TRY(heed(display, result, "get the window's next image"));
    }
    display->holds_image = result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR;
    return KARST_OK;
}

static VkOffset3D far_corner(VkExtent2D extent) {
    return (VkOffset3D){(int32_t)extent.width, (int32_t)extent.height, 1};
}

static void blit(karst_gpu *gpu, const karst_gpu_buffer *colours) {
    const gpu_display *display = &gpu->display;
    image_use source = {VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_PIPELINE_STAGE_TRANSFER_BIT,
                        VK_ACCESS_TRANSFER_READ_BIT};
    karst_gpu_image_fill(gpu, &display->picture, colours, source);

    VkImage target = display->swapchain.images[display->image];
    image_use acquired = {VK_IMAGE_LAYOUT_UNDEFINED, ACQUIRED_STAGE, 0};
    karst_gpu_image_barrier(gpu, target, VK_IMAGE_ASPECT_COLOR_BIT, acquired, IMAGE_COPIED_TO);
    VkImageSubresourceLayers whole = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1};
    VkImageBlit region = {
        .srcSubresource = whole,
        .srcOffsets[1] = far_corner(display->picture.extent),
        .dstSubresource = whole,
        .dstOffsets[1] = far_corner(display->swapchain.extent),
    };
    gpu->vk.vkCmdBlitImage(karst_gpu_commands(gpu), display->picture.handle, source.layout, target,
                           IMAGE_COPIED_TO.layout, 1, &region, VK_FILTER_NEAREST);
    image_use shown = {VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0};
    karst_gpu_image_barrier(gpu, target, VK_IMAGE_ASPECT_COLOR_BIT, IMAGE_COPIED_TO, shown);
}

karst_result karst_gpu_show(karst_gpu *gpu, const karst_gpu_buffer *colours, uint32_t width,
                            uint32_t height, bool vsync) {
    gpu_display *display = &gpu->display;
    if (display->holds_image) {
        return FAIL(KARST_ERROR_DEVICE, "the window is lost, since an earlier frame failed");
    }
    VkExtent2D extent = {width, height};
    if (!same_extent(extent, display->picture.extent)) {
        display->fit = MAX(display->fit, SWAPCHAIN_DOUBTFUL);
    }
    TRY(karst_gpu_image_resize(gpu, &display->picture, extent));
    gpu_batch *batch = &gpu->batches[gpu->current];
    TRY(acquire(gpu, batch->acquired, vsync));
    if (display->holds_image) {
        blit(gpu, colours);
        batch->acquired_stage = ACQUIRED_STAGE;
        batch->filled = display->swapchain.filled[display->image];
    }
    return KARST_OK;
}

karst_result karst_gpu_present(karst_gpu *gpu) {
    gpu_display *display = &gpu->display;
    if (!display->holds_image) {
        return KARST_OK;
    }
    display->holds_image = false;
    VkPresentInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &display->swapchain.filled[display->image],
        .swapchainCount = 1,
        .pSwapchains = &display->swapchain.handle,
        .pImageIndices = &display->image,
    };
    VkResult result = gpu->vk.vkQueuePresentKHR(gpu->queue, &info);
    display->swapchain.has_fitted |= result == VK_SUCCESS;
    TRY(heed(display, result, "present a frame"));
    return karst_gpu_check_validation(gpu);
}
