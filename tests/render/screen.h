// A window to present to, and a spy on the renderer's Vulkan calls that can change their results.
#ifndef KARST_TESTS_SCREEN_H
#define KARST_TESTS_SCREEN_H

#include "gpu/device.h"

#include <karst/render.h>

// Each fault is given once, by the next such call, unless it is VK_SUCCESS.
typedef struct window_spy {
    VkResult acquire_fault, submit_fault, present_fault, swapchain_fault;
    bool always_suboptimal;
    bool minimised;
    // Acquires one image ahead, since a software driver would give the same one every time. Set it
    // before the first frame.
    bool rotates;
    bool only_srgb; // Set it before the surface is made.
    uint32_t swapchains, presents, idles, allocations;
    uint32_t presented_images; // A bit for each.
    VkSwapchainCreateInfoKHR last_swapchain;
} window_spy;

extern window_spy spy;

// Opens an X window, and resets the spy. Without a display, it is a VK_EXT_headless_surface.
karst_window_desc window_open(uint32_t width, uint32_t height);
void window_close(void);
void window_resize(uint32_t width, uint32_t height);

// Whether the window comes to show these pixels. A headless one is taken to, if its size is right.
bool window_shows(const uint8_t *rgba, uint32_t width, uint32_t height);

void spy_on(karst_renderer *renderer);

#endif
