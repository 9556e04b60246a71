// Building the swapchain, and building it again when its surface changes.
#include "gpu/device.h"

// One image on the screen, and one for each batch in flight.
enum { WANTED_IMAGES = 1 + GPU_BATCHES };

static uint32_t clamped(uint32_t value, uint32_t low, uint32_t high) {
    return MIN(MAX(value, low), high);
}

static VkExtent2D choose_extent(const VkSurfaceCapabilitiesKHR *surface, VkExtent2D wanted) {
    if (surface->currentExtent.width != UINT32_MAX) {
        return surface->currentExtent;
    }
    VkExtent2D low = surface->minImageExtent, high = surface->maxImageExtent;
    return (VkExtent2D){clamped(wanted.width, low.width, high.width),
                        clamped(wanted.height, low.height, high.height)};
}

static VkSwapchainCreateInfoKHR describe(const gpu_display *display,
                                         const VkSurfaceCapabilitiesKHR *surface) {
    VkCompositeAlphaFlagsKHR alphas = surface->supportedCompositeAlpha;
    return (VkSwapchainCreateInfoKHR){
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = display->surface,
        .minImageCount = clamped(WANTED_IMAGES, surface->minImageCount,
                                 surface->maxImageCount ? surface->maxImageCount : UINT32_MAX),
        .imageFormat = display->format,
        .imageColorSpace = VK_COLOR_SPACE_SRGB_NONLINEAR_KHR,
        .imageExtent = display->swapchain.extent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .preTransform = surface->supportedTransforms & VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR
                            ? VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR
                            : surface->currentTransform,
        // The lowest bit is "opaque", and any other will do for frames whose alpha is 1.
        .compositeAlpha = (VkCompositeAlphaFlagBitsKHR)(alphas & (~alphas + 1)),
        .presentMode = display->swapchain.vsync ? VK_PRESENT_MODE_FIFO_KHR : display->unpaced_mode,
        .clipped = VK_TRUE,
    };
}

static karst_result build(karst_gpu *gpu, const VkSurfaceCapabilitiesKHR *surface,
                          VkSwapchainKHR old) {
    if (!(surface->supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT)) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "the window's images cannot be copied to");
    }
    gpu_swapchain *swapchain = &gpu->display.swapchain;
    VkSwapchainCreateInfoKHR info = describe(&gpu->display, surface);
    info.oldSwapchain = old;
    VkSwapchainKHR handle = VK_NULL_HANDLE;
    VkResult created = gpu->vk.vkCreateSwapchainKHR(gpu->device, &info, NULL, &handle);
    if (created == VK_ERROR_OUT_OF_DATE_KHR) {
        return KARST_OK; // The window changed again meanwhile. The next frame tries anew.
    }
    TRY_VULKAN(created, "create a swapchain");
    swapchain->handle = handle;

    uint32_t count = 0;
    TRY_VULKAN(gpu->vk.vkGetSwapchainImagesKHR(gpu->device, handle, &count, NULL),
               "count the swapchain's images");
    count = MIN(count, GPU_MAX_SWAPCHAIN_IMAGES); // Any more, and the next call fails.
    TRY_VULKAN(gpu->vk.vkGetSwapchainImagesKHR(gpu->device, handle, &count, swapchain->images),
               "list the swapchain's images");
    for (; swapchain->image_count < count; swapchain->image_count++) {
        TRY(karst_gpu_semaphore_create(gpu, &swapchain->filled[swapchain->image_count]));
    }
    gpu->display.fit = SWAPCHAIN_FITS;
    return KARST_OK;
}

karst_result karst_gpu_swapchain_refit(karst_gpu *gpu, VkExtent2D wanted, bool vsync) {
    gpu_display *display = &gpu->display;
    if (!display->swapchain.handle || display->swapchain.vsync != vsync) {
        display->fit = SWAPCHAIN_STALE;
    }
    if (display->fit == SWAPCHAIN_FITS) {
        return KARST_OK;
    }
    VkSurfaceCapabilitiesKHR surface;
    TRY_VULKAN(display->get_capabilities(gpu->physical, display->surface, &surface),
               "measure the window");
    VkExtent2D extent = choose_extent(&surface, wanted);
    if (display->fit == SWAPCHAIN_DOUBTFUL && same_extent(extent, display->swapchain.extent)) {
        display->fit = SWAPCHAIN_FITS;
        return KARST_OK;
    }
    display->fit = SWAPCHAIN_STALE;
    if (extent.width == 0 || extent.height == 0) {
        return KARST_OK;
    }
    karst_gpu_idle(gpu);
    gpu_swapchain old = display->swapchain;
    display->swapchain = (gpu_swapchain){.extent = extent, .vsync = vsync};
    karst_result result = build(gpu, &surface, old.handle);
    karst_gpu_swapchain_release(gpu, &old);
    return result;
}

void karst_gpu_swapchain_release(karst_gpu *gpu, gpu_swapchain *swapchain) {
    if (!swapchain->handle) {
        return;
    }
    gpu->vk.vkDestroySwapchainKHR(gpu->device, swapchain->handle, NULL);
    for (uint32_t i = 0; i < swapchain->image_count; i++) {
        gpu->vk.vkDestroySemaphore(gpu->device, swapchain->filled[i], NULL);
    }
}
