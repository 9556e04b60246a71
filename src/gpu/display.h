// A surface and its swapchain: what surface.c, swapchain.c and present.c share.
#ifndef KARST_GPU_DISPLAY_H
#define KARST_GPU_DISPLAY_H

#include "gpu/image.h"

enum { GPU_MAX_SWAPCHAIN_IMAGES = 16 };

typedef struct gpu_swapchain {
    VkSwapchainKHR handle;
    VkExtent2D extent;
    bool vsync;
    bool has_fitted; // The surface has taken an image without calling it suboptimal.
    uint32_t image_count;
    VkImage images[GPU_MAX_SWAPCHAIN_IMAGES];
    // Only acquiring an image again proves that its last presentation is done with the semaphore,
    // so there is one for each image rather than for each batch.
    VkSemaphore filled[GPU_MAX_SWAPCHAIN_IMAGES];
} gpu_swapchain;

// What is known about how the swapchain suits its surface, from good to bad.
typedef enum swapchain_fit {
    SWAPCHAIN_FITS,
    SWAPCHAIN_DOUBTFUL, // Rebuild it if the surface's size differs.
    SWAPCHAIN_STALE,
} swapchain_fit;

typedef struct gpu_display {
    VkSurfaceKHR surface;
    // volk's own pointer is null once an instance without surfaces has been made.
    PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR get_capabilities;
    VkFormat format;
    VkPresentModeKHR unpaced_mode;
    gpu_swapchain swapchain;
    swapchain_fit fit;
    gpu_image picture; // The frame, on its way to a blit that converts its format and size.
    bool holds_image;  // From acquiring an image until presenting it.
    uint32_t image;
} gpu_display;

// Reads a caller's options into whole ones, and checks them.
karst_result karst_gpu_surface_read(const karst_window_desc *theirs, karst_window_desc *surface);

// Has the game make the surface, once there is an instance.
karst_result karst_gpu_surface_init(karst_gpu *gpu, const karst_window_desc *desc);

// Chooses the format and the present mode, once the device is chosen.
karst_result karst_gpu_surface_survey(karst_gpu *gpu);

// Rebuilds the swapchain if it no longer fits. It is left unfit while the surface has no area.
// `wanted` is used by a surface that takes its size from its images.
karst_result karst_gpu_swapchain_refit(karst_gpu *gpu, VkExtent2D wanted, bool vsync);

// Nothing may be using it.
void karst_gpu_swapchain_release(karst_gpu *gpu, gpu_swapchain *swapchain);

#endif
