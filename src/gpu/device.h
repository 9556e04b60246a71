// What the files of this folder share: the Vulkan objects behind gpu.h.
#ifndef KARST_GPU_DEVICE_H
#define KARST_GPU_DEVICE_H

#include "base/error.h"
#include "gpu/display.h"
#include "gpu/host.h"
#include "gpu/target.h"

enum { GPU_BATCHES = 2, GPU_MAX_PENDING_COPIES = 256 };

struct karst_gpu_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    uint64_t address;
    uint64_t held_bytes;
    uint8_t *mapped;        // Unless it is on the device.
    karst_gpu_buffer *next; // In the list of rooms.
};

typedef struct gpu_program {
    gpu_code code;
    uint32_t constants[GPU_SPECIALISATIONS];
    VkPipeline pipeline;
} gpu_program;

// What is left to record of a dispatch, after its arguments.
typedef struct gpu_launch {
    size_t program; // Its index.
    uint32_t groups[3];
    VkBuffer indirect;
    uint64_t indirect_offset;
} gpu_launch;

typedef struct gpu_programs {
    ARRAY(gpu_program) all;
    size_t compiled;        // So many come first. The rest wait for the next submission.
    ARRAY(gpu_launch) held; // The nth will end the open batch's nth part.
    uint32_t helpers;
} gpu_programs;

typedef struct gpu_batch {
    VkCommandPool pool;
    ARRAY(VkCommandBuffer) parts; // One, unless a dispatch was held. Commands go in the last.
    VkFence done;
    VkQueryPool timestamps;
    karst_gpu_buffer *staging;
    size_t staged;
    uint32_t marks;
    uint32_t labels[GPU_MAX_MARKS];
    bool running;
    // A batch that shows a frame waits for `acquired` at this stage, and signals `filled`. Its
    // fence proves that `acquired` is free again.
    VkSemaphore acquired, filled;
    VkPipelineStageFlags acquired_stage;
} gpu_batch;

struct karst_gpu {
    karst_heap *heap;
    karst_gpu_info info;

    PFN_vkGetInstanceProcAddr loader;
    VkInstance instance; // Unless it is the game's.
    VkDebugUtilsMessengerEXT messenger;
    karst_atomic complaints; // From the validation layer, which may speak on any thread.
    char first_complaint[ERROR_MESSAGE_SIZE];

    VkPhysicalDevice physical;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t family;
    uint32_t max_image_size;
    uint64_t timestamp_mask; // 0 if the queue has no clock.
    double tick_ms;
    VkDevice device;
    VkQueue queue;
    struct VolkDeviceTable vk;
    gpu_display display;
    gpu_host host;
    gpu_drawing drawing;

    karst_gpu_buffer *constants;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool set_pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    gpu_programs programs;
    karst_gpu_buffer *rooms;
    uint64_t held_bytes;

    gpu_batch batches[GPU_BATCHES];
    uint32_t current; // The batch that is open, or else the oldest.
    bool recording;
    bool has_lost_batch;
    // Uploads to one buffer gather here, and become one command.
    VkBuffer copy_target;
    VkBufferCopy copies[GPU_MAX_PENDING_COPIES];
    uint32_t copy_count;
    karst_gpu_buffer *readback;
    uint64_t ticks[GPU_MAX_MARKS];
    uint32_t labels[GPU_MAX_MARKS];
    uint32_t tick_count;
};

// Turns a Vulkan failure into Karst's. `action` completes "could not ...".
karst_result karst_gpu_check(VkResult result, const char *action);

#define TRY_VULKAN(call, action) TRY(karst_gpu_check(call, action))

// For listing into an array that is long enough for all that matters.
static inline VkResult allow_incomplete(VkResult result) {
    return result == VK_INCOMPLETE ? VK_SUCCESS : result;
}

// The parts of a device, in the order of their making. Each release takes a half-made part too.
karst_result karst_gpu_load(PFN_vkGetInstanceProcAddr loader); // NULL for the system's.
karst_result karst_gpu_instance_init(karst_gpu *gpu, bool validate,
                                     const karst_window_desc *surface);
void karst_gpu_instance_release(karst_gpu *gpu);
karst_result karst_gpu_choose(karst_gpu *gpu, const char *name);
karst_result karst_gpu_accept(karst_gpu *gpu, VkPhysicalDevice physical, uint32_t family);
void karst_gpu_take_device(karst_gpu *gpu, VkDevice device, uint32_t queue_index);
karst_result karst_gpu_layout_init(karst_gpu *gpu);
void karst_gpu_layout_release(karst_gpu *gpu);
void karst_gpu_programs_release(karst_gpu *gpu);
karst_result karst_gpu_batches_init(karst_gpu *gpu);
void karst_gpu_batches_release(karst_gpu *gpu);
void karst_gpu_rooms_release(karst_gpu *gpu);

// Fails once the validation layer has complained.
karst_result karst_gpu_check_validation(karst_gpu *gpu);

// Waits for all the queue's work, which includes presenting, and the game's on its own device.
void karst_gpu_idle(karst_gpu *gpu);

// Records the gathered uploads, and gives the command buffer for whatever follows them.
VkCommandBuffer karst_gpu_commands(karst_gpu *gpu);

// Goes on with the open batch in a new command buffer. The last one stays open.
karst_result karst_gpu_add_part(karst_gpu *gpu);

// Compiles the new programs, and records the dispatches that were held for them. After a failure,
// both are forgotten.
karst_result karst_gpu_launch_held(karst_gpu *gpu, const VkCommandBuffer *parts);

// Notes which of the features for drawing a device was made with.
void karst_gpu_note_features(karst_gpu *gpu, const VkDeviceCreateInfo *info);

// One stage of a pipeline. It points into itself, and at the constants. Destroy its module after.
typedef struct gpu_stage {
    VkPipelineShaderStageCreateInfo info;
    VkSpecializationInfo specialisation;
    VkSpecializationMapEntry entries[GPU_SPECIALISATIONS];
} gpu_stage;

VkResult karst_gpu_stage_init(karst_gpu *gpu, VkShaderStageFlagBits kind, gpu_code code,
                              const uint32_t constants[GPU_SPECIALISATIONS], gpu_stage *stage);

// Records the arguments of the next dispatch or draw, if it has any.
void karst_gpu_push(karst_gpu *gpu, const void *arguments, size_t bytes);

karst_result karst_gpu_semaphore_create(karst_gpu *gpu, VkSemaphore *semaphore);

typedef enum gpu_memory { MEMORY_DEVICE, MEMORY_UPLOAD, MEMORY_READBACK } gpu_memory;

karst_result karst_gpu_allocate(karst_gpu *gpu, gpu_memory memory, VkMemoryRequirements needs,
                                VkDeviceMemory *allocation);

karst_result karst_gpu_buffer_create_in(karst_gpu *gpu, gpu_memory memory, uint64_t size,
                                        const char *purpose, karst_gpu_buffer **buffer);

#endif
