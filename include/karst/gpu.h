// What karst::render's headers share, and the game's window. Needs no Vulkan header.
#ifndef KARST_GPU_H
#define KARST_GPU_H

#include <karst/base.h>

#define KARST_MAX_WINDOW_EXTENSIONS 30 // Of the Vulkan instance, that a window may ask for.

typedef struct karst_renderer karst_renderer;       // See karst/render.h.
typedef struct karst_vulkan_desc karst_vulkan_desc; // See karst/vulkan.h.

// The game's window, in the terms that SDL and GLFW use.
typedef struct karst_window_desc {
    uint32_t size;
    // The Vulkan instance extensions that the window needs.
    uint32_t extension_count;
    const char *const *extensions;
    // Makes a VkSurfaceKHR, which the renderer then owns, from a VkInstance. `surface` points to
    // the VkSurfaceKHR. It returns false if it fails. karst_renderer_create() calls it once.
    bool (*create)(void *user, void *instance, void *surface);
    void *user;
} karst_window_desc;

KARST_API void karst_window_init(karst_window_desc *desc, size_t size);

static inline karst_window_desc karst_window_defaults(void) {
    karst_window_desc desc;
    karst_window_init(&desc, sizeof desc);
    return desc;
}

#endif
