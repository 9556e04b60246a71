// The Vulkan that a game has already: a device, buffers, and a model to draw.
#ifndef EMBED_GAME_H
#define EMBED_GAME_H

#include <karst/vulkan.h>

#define CHECK_VULKAN(call) check_vulkan(call, #call)

// Ends the program if a call failed.
void check_vulkan(VkResult result, const char *call);

typedef struct game_gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceVulkan12Features features;
    VkDeviceQueueCreateInfo queue_info;
    VkDeviceCreateInfo device_info;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
} game_gpu;

void gpu_open(game_gpu *gpu);
void gpu_close(game_gpu *gpu);

VkCommandBuffer gpu_begin(const game_gpu *gpu);
void gpu_submit_and_wait(const game_gpu *gpu, VkCommandBuffer commands);

// Memory that both the CPU and the GPU can reach.
typedef struct game_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *bytes;
} game_buffer;

game_buffer buffer_create(const game_gpu *gpu, size_t size, VkBufferUsageFlags usage);
void buffer_destroy(const game_gpu *gpu, game_buffer buffer);

// A mesh, and all that draws it into Karst's images. Make it again if their `generation` changes.
typedef struct game_ring {
    game_buffer vertices;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} game_ring;

game_ring ring_create(const game_gpu *gpu, const karst_vulkan_frame *frame);
void ring_destroy(const game_gpu *gpu, game_ring ring);

// `centre` is in voxels from the eye. It leaves the colour image ready to be copied.
void ring_draw(const game_ring *ring, VkCommandBuffer commands, const karst_vulkan_frame *frame,
               const float centre[3]);

#endif
