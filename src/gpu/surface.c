// The game's surface, and the format and present mode that suit it.
#include "base/options.h"
#include "gpu/device.h"

enum { MAX_FORMATS = 256, MAX_MODES = 16 };

// Frames are sRGB already, so the blit has to keep their values: its two ends are either both
// plain, or both sRGB, where decoding and encoding cancel.
static const struct {
    VkFormat surface, picture;
} FORMATS[] = {
    {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_UNORM},
    {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R8G8B8A8_UNORM},
    {VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_R8G8B8A8_SRGB},
    {VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_R8G8B8A8_SRGB},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_FORMAT_R8G8B8A8_UNORM},
    {VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_FORMAT_R8G8B8A8_UNORM},
};

void karst_window_init(karst_window_desc *desc, size_t size) {
    karst_window_desc defaults = {0};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

karst_result karst_gpu_surface_read(const karst_window_desc *theirs, karst_window_desc *surface) {
    *surface = karst_window_defaults();
    TRY(karst_options_read(surface, sizeof *surface, theirs, "karst_window_desc"));
    if (!surface->create) {
        return FAIL(KARST_ERROR_ARGUMENT, "the window has no `create` function");
    }
    if (surface->extension_count > KARST_MAX_WINDOW_EXTENSIONS) {
        return FAIL(KARST_ERROR_LIMIT, "the window needs %u extensions, past the limit of %d",
                    surface->extension_count, KARST_MAX_WINDOW_EXTENSIONS);
    }
    for (uint32_t i = 0; i < surface->extension_count; i++) {
        if (!surface->extensions || !surface->extensions[i]) {
            return FAIL(KARST_ERROR_ARGUMENT, "the window's extension %u is NULL", i);
        }
    }
    return KARST_OK;
}

karst_result karst_gpu_surface_init(karst_gpu *gpu, const karst_window_desc *desc) {
    gpu->display.get_capabilities = vkGetPhysicalDeviceSurfaceCapabilitiesKHR;
    if (!gpu->display.get_capabilities) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "the window's extensions lack " VK_KHR_SURFACE_EXTENSION_NAME);
    }
    VkSurfaceKHR surface = VK_NULL_HANDLE;
    if (!desc->create(desc->user, gpu->instance, &surface) || !surface) {
        return FAIL(KARST_ERROR_DEVICE, "could not make a Vulkan surface for the window");
    }
    gpu->display.surface = surface;
    return KARST_OK;
}

static karst_result choose_format(karst_gpu *gpu) {
    gpu_display *display = &gpu->display;
    VkSurfaceFormatKHR offered[MAX_FORMATS];
    uint32_t count = MAX_FORMATS;
    TRY_VULKAN(allow_incomplete(vkGetPhysicalDeviceSurfaceFormatsKHR(
                   gpu->physical, display->surface, &count, offered)),
               "list the window's formats");
    for (size_t choice = 0; choice < COUNT_OF(FORMATS); choice++) {
        for (uint32_t i = 0; i < count; i++) {
            if (offered[i].format == FORMATS[choice].surface &&
                offered[i].colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR) {
                display->format = FORMATS[choice].surface;
                display->picture.format = FORMATS[choice].picture;
                return KARST_OK;
            }
        }
    }
    return FAIL(KARST_ERROR_UNSUPPORTED, "the window has no sRGB format of 8 or 10 bits a channel");
}

static karst_result choose_unpaced_mode(karst_gpu *gpu) {
    gpu_display *display = &gpu->display;
    VkPresentModeKHR offered[MAX_MODES];
    uint32_t count = MAX_MODES;
    TRY_VULKAN(allow_incomplete(vkGetPhysicalDeviceSurfacePresentModesKHR(
                   gpu->physical, display->surface, &count, offered)),
               "list the window's present modes");
    display->unpaced_mode = VK_PRESENT_MODE_FIFO_KHR;
    for (uint32_t i = 0; i < count && display->unpaced_mode != VK_PRESENT_MODE_IMMEDIATE_KHR; i++) {
        if (offered[i] == VK_PRESENT_MODE_IMMEDIATE_KHR ||
            offered[i] == VK_PRESENT_MODE_MAILBOX_KHR) {
            display->unpaced_mode = offered[i];
        }
    }
    return KARST_OK;
}

karst_result karst_gpu_surface_survey(karst_gpu *gpu) {
    TRY(choose_format(gpu));
    return choose_unpaced_mode(gpu);
}
