// A window to present to, and a spy on the renderer's Vulkan calls.
#include "render/screen.h"

#include "render/renderer.h"
#include "support/test.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <unistd.h>
#include <vulkan/vulkan_xlib.h>

window_spy spy;

static Display *display;
static Window window;
static struct VolkDeviceTable real;
static PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR real_capabilities;
static PFN_vkGetPhysicalDeviceSurfaceFormatsKHR real_formats;
static VkSemaphore presented_with[GPU_MAX_SWAPCHAIN_IMAGES];

static VkResult take(VkResult *fault) {
    VkResult result = *fault;
    *fault = VK_SUCCESS;
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL list_formats(VkPhysicalDevice physical, VkSurfaceKHR surface,
                                                   uint32_t *count, VkSurfaceFormatKHR *formats) {
    VkResult result = real_formats(physical, surface, count, formats);
    for (uint32_t i = 0; i < *count; i++) {
        if (spy.only_srgb && formats[i].format != VK_FORMAT_B8G8R8A8_SRGB) {
            formats[i].format = VK_FORMAT_R5G6B5_UNORM_PACK16;
        }
    }
    return result;
}

static bool create_surface(void *user, void *instance, void *surface) {
    (void)user;
    real_formats = vkGetPhysicalDeviceSurfaceFormatsKHR;
    vkGetPhysicalDeviceSurfaceFormatsKHR = list_formats;
    if (!display) {
        VkHeadlessSurfaceCreateInfoEXT info = {
            .sType = VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
        return vkCreateHeadlessSurfaceEXT(instance, &info, NULL, surface) == VK_SUCCESS;
    }
    VkXlibSurfaceCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR, .dpy = display, .window = window};
    PFN_vkCreateXlibSurfaceKHR create =
        (PFN_vkCreateXlibSurfaceKHR)vkGetInstanceProcAddr(instance, "vkCreateXlibSurfaceKHR");
    return create(instance, &info, NULL, surface) == VK_SUCCESS;
}

karst_window_desc window_open(uint32_t width, uint32_t height) {
    static const char *extensions[2] = {VK_KHR_SURFACE_EXTENSION_NAME};
    spy = (window_spy){0};
    // It stays open, since an X server resets, and refuses others, when its last client leaves.
    if (!display && getenv("DISPLAY")) {
        display = XOpenDisplay(NULL);
        assert_non_null(display);
    }
    if (display) {
        window =
            XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, width, height, 0, 0, 0);
        XMapWindow(display, window);
        XSync(display, False);
    }
    extensions[1] =
        display ? VK_KHR_XLIB_SURFACE_EXTENSION_NAME : VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME;
    karst_window_desc surface = karst_window_defaults();
    surface.extension_count = 2;
    surface.extensions = extensions;
    surface.create = create_surface;
    return surface;
}

void window_close(void) {
    if (display) {
        XDestroyWindow(display, window);
        XSync(display, False);
    }
}

void window_resize(uint32_t width, uint32_t height) {
    if (display) {
        XResizeWindow(display, window, width, height);
        XSync(display, False);
    }
}

static bool shows_now(const uint8_t *rgba, uint32_t width, uint32_t height) {
    XImage *image = XGetImage(display, window, 0, 0, width, height, AllPlanes, ZPixmap);
    bool same = true;
    for (uint32_t i = 0; i < width * height && same; i++) {
        unsigned long shown = XGetPixel(image, (int)(i % width), (int)(i / width));
        for (int channel = 0; channel < 3; channel++) {
            int error = (int)(shown >> (16 - 8 * channel) & 255) - rgba[4 * i + channel];
            same = same && abs(error) <= (spy.only_srgb ? 1 : 0);
        }
    }
    XDestroyImage(image);
    return same;
}

bool window_shows(const uint8_t *rgba, uint32_t width, uint32_t height) {
    if (!same_extent(spy.last_swapchain.imageExtent, (VkExtent2D){width, height})) {
        return false;
    }
    for (int turn = 0; display && !shows_now(rgba, width, height); turn++) {
        if (turn == 500) {
            return false;
        }
        usleep(10000);
    }
    return true;
}

static VKAPI_ATTR VkResult VKAPI_CALL measure(VkPhysicalDevice physical, VkSurfaceKHR surface,
                                              VkSurfaceCapabilitiesKHR *capabilities) {
    VkResult result = real_capabilities(physical, surface, capabilities);
    if (spy.minimised) {
        capabilities->currentExtent = (VkExtent2D){0, 0};
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_swapchain(VkDevice device,
                                                       const VkSwapchainCreateInfoKHR *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkSwapchainKHR *swapchain) {
    if (spy.swapchain_fault) {
        return take(&spy.swapchain_fault);
    }
    spy.swapchains++;
    spy.last_swapchain = *info;
    memset((void *)presented_with, 0, sizeof presented_with);
    spy.last_swapchain.minImageCount += spy.rotates;
    return real.vkCreateSwapchainKHR(device, &spy.last_swapchain, allocator, swapchain);
}

static uint32_t acquire_and_wait(VkDevice device, VkSwapchainKHR swapchain) {
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    uint32_t image;
    assert_false(real.vkCreateFence(device, &info, NULL, &fence));
    assert_false(
        real.vkAcquireNextImageKHR(device, swapchain, UINT64_MAX, VK_NULL_HANDLE, fence, &image));
    assert_false(real.vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX));
    real.vkDestroyFence(device, fence, NULL);
    return image;
}

// Trades a fresh image for the one that was acquired before it.
static uint32_t rotate(VkDevice device, VkSwapchainKHR swapchain, uint32_t fresh) {
    static uint32_t held;
    uint32_t older = spy.presents == 0 ? acquire_and_wait(device, swapchain) : held;
    held = fresh;
    return older;
}

// Only a suboptimal swapchain still gives an image.
static VKAPI_ATTR VkResult VKAPI_CALL acquire(VkDevice device, VkSwapchainKHR swapchain,
                                              uint64_t timeout, VkSemaphore semaphore,
                                              VkFence fence, uint32_t *image) {
    VkResult fault = spy.minimised ? VK_ERROR_OUT_OF_DATE_KHR : take(&spy.acquire_fault);
    if (fault != VK_SUCCESS && fault != VK_SUBOPTIMAL_KHR) {
        return fault;
    }
    (void)timeout; // A busy machine must not drop frames that tests count.
    VkResult result =
        real.vkAcquireNextImageKHR(device, swapchain, UINT64_MAX, semaphore, fence, image);
    *image = spy.rotates ? rotate(device, swapchain, *image) : *image;
    return result != VK_SUCCESS ? result : fault;
}

static VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count,
                                             const VkSubmitInfo *batches, VkFence fence) {
    return spy.submit_fault ? take(&spy.submit_fault)
                            : real.vkQueueSubmit(queue, count, batches, fence);
}

// The validation layer does not see a semaphore that is reused while another image waits on it.
static VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR *info) {
    presented_with[info->pImageIndices[0]] = VK_NULL_HANDLE;
    for (size_t i = 0; i < COUNT_OF(presented_with); i++) {
        assert_true(presented_with[i] != info->pWaitSemaphores[0]);
    }
    presented_with[info->pImageIndices[0]] = info->pWaitSemaphores[0];
    spy.presents++;
    spy.presented_images |= 1U << info->pImageIndices[0];
    VkResult result = real.vkQueuePresentKHR(queue, info);
    VkResult fault = spy.always_suboptimal ? VK_SUBOPTIMAL_KHR : take(&spy.present_fault);
    return fault != VK_SUCCESS ? fault : result;
}

static VKAPI_ATTR VkResult VKAPI_CALL idle(VkQueue queue) {
    spy.idles++;
    return real.vkQueueWaitIdle(queue);
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                                               const VkAllocationCallbacks *allocator,
                                               VkDeviceMemory *memory) {
    spy.allocations++;
    return real.vkAllocateMemory(device, info, allocator, memory);
}

void spy_on(karst_renderer *renderer) {
    karst_gpu *gpu = renderer->gpu;
    real = gpu->vk;
    real_capabilities = gpu->display.get_capabilities;
    gpu->display.get_capabilities = measure;
    gpu->vk.vkCreateSwapchainKHR = create_swapchain;
    gpu->vk.vkAcquireNextImageKHR = acquire;
    gpu->vk.vkQueueSubmit = submit;
    gpu->vk.vkQueuePresentKHR = present;
    gpu->vk.vkQueueWaitIdle = idle;
    gpu->vk.vkAllocateMemory = allocate;
}
