// karst::render on the game's own Vulkan device, so that the game can draw into the scene.
//
// Set `vulkan` in karst_renderer_desc. Each karst_render() then submits commands that fill a colour
// image and a depth image. Whatever the game submits to the same queue after that call, and before
// the next, may use them with no barrier or semaphore of its own, and may leave them in any layout.
#ifndef KARST_VULKAN_H
#define KARST_VULKAN_H

#include <karst/gpu.h>

#include <vulkan/vulkan_core.h>

// The formats of a frame's two images.
#define KARST_VULKAN_COLOUR_FORMAT VK_FORMAT_R8G8B8A8_SRGB
#define KARST_VULKAN_DEPTH_FORMAT VK_FORMAT_D32_SFLOAT

// The instance and the device outlive the renderer, which never destroys them.
typedef struct karst_vulkan_desc {
    uint32_t size;
    uint32_t api_version; // As in the instance's VkApplicationInfo: VK_API_VERSION_1_2 or later.
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    // What the device was made from, since Vulkan cannot be asked. It must enable
    // bufferDeviceAddress, and needs no extension. Only karst_renderer_create() reads it.
    const VkDeviceCreateInfo *device_info;
    uint32_t queue_family; // It must do both graphics and compute.
    uint32_t queue_index;
    // The renderer uses the queue only within calls on it, on the caller's thread. If another
    // thread may use the queue meanwhile, give both of these; each use is made between the two.
    void (*lock_queue)(void *user);
    void (*unlock_queue)(void *user);
    void *user;
    // The loader that made the instance. NULL takes the system's.
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    float near_plane; // The distance, in voxels, at which depth is 1. 0.25 by default.
    uint8_t reserved[4];
} karst_vulkan_desc;

KARST_API void karst_vulkan_init(karst_vulkan_desc *desc, size_t size);

static inline karst_vulkan_desc karst_vulkan_defaults(void) {
    karst_vulkan_desc desc;
    karst_vulkan_init(&desc, sizeof desc);
    return desc;
}

// A frame's images, which the renderer owns. Both can be attachments, be sampled and be copied.
typedef struct karst_vulkan_frame {
    uint32_t size;
    uint32_t width, height;
    // Changes when the images and views are new ones, as they are when the frame's size changes.
    // The queue was idle at that moment, so framebuffers of the old ones may be destroyed at once.
    uint32_t generation;
    VkImage colour; // In VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL.
    VkImageView colour_view;
    // In VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL. Depth is reversed: it is `near_plane`
    // over the distance along the view's axis, and 0 for the sky. Test with VK_COMPARE_OP_GREATER.
    VkImage depth;
    VkImageView depth_view;
    // Column-major. It takes a position minus the camera's eye, in voxels, to Vulkan's clip space,
    // for the first view's viewport. Front faces keep VK_FRONT_FACE_COUNTER_CLOCKWISE.
    float view_projection[16];
} karst_vulkan_frame;

// Describes the last frame, and does not wait for it. `frame->size` must be set.
KARST_API karst_result karst_renderer_vulkan_frame(const karst_renderer *renderer,
                                                   karst_vulkan_frame *frame);

// Gives `view_projection` for any of the last frame's views, with its rectangle as the viewport.
KARST_API karst_result karst_renderer_view_projection(const karst_renderer *renderer, uint32_t view,
                                                      float matrix[16]);

#endif
