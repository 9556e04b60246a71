// Buffers. They are few and large, so each has a memory allocation of its own.
#include "gpu/device.h"

#include <inttypes.h>

#define HOST_MEMORY (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

// Vulkan lists the types so that the first with the properties is the plainest and fastest.
static bool find_type(const karst_gpu *gpu, uint32_t allowed, VkMemoryPropertyFlags properties,
                      uint32_t *type) {
    for (*type = 0; *type < gpu->memory.memoryTypeCount; ++*type) {
        if (allowed >> *type & 1 &&
            (gpu->memory.memoryTypes[*type].propertyFlags & properties) == properties) {
            return true;
        }
    }
    return false;
}

static bool choose_type(const karst_gpu *gpu, uint32_t allowed, gpu_memory memory, uint32_t *type) {
    if (memory == MEMORY_DEVICE) {
        return find_type(gpu, allowed, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, type);
    }
    return (memory == MEMORY_READBACK &&
            find_type(gpu, allowed, HOST_MEMORY | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, type)) ||
           find_type(gpu, allowed, HOST_MEMORY, type);
}

karst_result karst_gpu_allocate(karst_gpu *gpu, gpu_memory memory, VkMemoryRequirements needs,
                                VkDeviceMemory *allocation) {
    VkMemoryAllocateFlagsInfo addressable = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = memory == MEMORY_DEVICE ? &addressable : NULL,
        .allocationSize = needs.size,
    };
    if (!choose_type(gpu, needs.memoryTypeBits, memory, &info.memoryTypeIndex)) {
        return FAIL(KARST_ERROR_DEVICE, "the GPU has no memory of the right type");
    }
    return karst_gpu_check(gpu->vk.vkAllocateMemory(gpu->device, &info, NULL, allocation),
                           "allocate it");
}

static karst_result give_memory(karst_gpu *gpu, gpu_memory memory, karst_gpu_buffer *buffer) {
    VkMemoryRequirements needs;
    gpu->vk.vkGetBufferMemoryRequirements(gpu->device, buffer->handle, &needs);
    TRY(karst_gpu_allocate(gpu, memory, needs, &buffer->memory));
    buffer->held_bytes = needs.size;
    gpu->held_bytes += needs.size;
    return karst_gpu_check(
        gpu->vk.vkBindBufferMemory(gpu->device, buffer->handle, buffer->memory, 0), "bind it");
}

static karst_result build(karst_gpu *gpu, gpu_memory memory, uint64_t size,
                          karst_gpu_buffer *buffer) {
    if (size > gpu->info.max_buffer_bytes) {
        return FAIL(KARST_ERROR_LIMIT, "this GPU allocates at most %" PRIu64 " bytes at once",
                    gpu->info.max_buffer_bytes);
    }
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    if (memory == MEMORY_DEVICE) {
        info.usage |= VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                      VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                      VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    }
    TRY_VULKAN(gpu->vk.vkCreateBuffer(gpu->device, &info, NULL, &buffer->handle), "create it");
    TRY(give_memory(gpu, memory, buffer));
    if (memory == MEMORY_DEVICE) {
        VkBufferDeviceAddressInfo query = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                           .buffer = buffer->handle};
        buffer->address = gpu->vk.vkGetBufferDeviceAddress(gpu->device, &query);
        return KARST_OK;
    }
    void *mapped = NULL;
    TRY_VULKAN(gpu->vk.vkMapMemory(gpu->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &mapped),
               "map it");
    buffer->mapped = mapped;
    return KARST_OK;
}

karst_result karst_gpu_buffer_create_in(karst_gpu *gpu, gpu_memory memory, uint64_t size,
                                        const char *purpose, karst_gpu_buffer **buffer) {
    karst_gpu_buffer *made = karst_allocate_zeroed(gpu->heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    karst_result result = build(gpu, memory, size, made);
    if (result != KARST_OK) {
        karst_gpu_buffer_destroy(gpu, made);
        return FAIL(result, "%s needs %" PRIu64 " bytes: %s", purpose, size, karst_last_error());
    }
    *buffer = made;
    return KARST_OK;
}

karst_result karst_gpu_buffer_create(karst_gpu *gpu, uint64_t size, const char *purpose,
                                     karst_gpu_buffer **buffer) {
    return karst_gpu_buffer_create_in(gpu, MEMORY_DEVICE, size, purpose, buffer);
}

void karst_gpu_buffer_destroy(karst_gpu *gpu, karst_gpu_buffer *buffer) {
    if (!buffer) {
        return;
    }
    karst_gpu_idle(gpu);
    gpu->vk.vkDestroyBuffer(gpu->device, buffer->handle, NULL);
    gpu->vk.vkFreeMemory(gpu->device, buffer->memory, NULL);
    gpu->held_bytes -= buffer->held_bytes;
    karst_release(gpu->heap, buffer, sizeof *buffer);
}

uint64_t karst_gpu_held_bytes(const karst_gpu *gpu) {
    return gpu->held_bytes;
}

uint64_t karst_gpu_address(const karst_gpu_buffer *buffer) {
    return buffer->address;
}

static void drop_room(karst_gpu *gpu, karst_gpu_buffer *buffer) {
    karst_gpu_buffer **link = &gpu->rooms;
    while (*link != buffer) {
        link = &(*link)->next;
    }
    *link = buffer->next;
    karst_gpu_buffer_destroy(gpu, buffer);
}

// A room that grows gets an eighth more than is asked, so that resizing a window rarely waits.
karst_result karst_gpu_provide(karst_gpu *gpu, gpu_room *room, uint64_t bytes,
                               const char *purpose) {
    if (bytes <= room->bytes) {
        return KARST_OK;
    }
    if (room->buffer) {
        TRY(karst_gpu_submit(gpu)); // What is recorded may still use it.
        drop_room(gpu, room->buffer);
        *room = (gpu_room){0};
        bytes += bytes / 8;
    }
    bytes = (bytes + 3) & ~(uint64_t)3;
    TRY(karst_gpu_begin(gpu));
    TRY(karst_gpu_buffer_create(gpu, bytes, purpose, &room->buffer));
    room->buffer->next = gpu->rooms;
    gpu->rooms = room->buffer;
    room->address = room->buffer->address;
    room->bytes = bytes;
    karst_gpu_clear(gpu, room->buffer, 0, bytes);
    karst_gpu_barrier(gpu);
    return KARST_OK;
}

void karst_gpu_rooms_release(karst_gpu *gpu) {
    while (gpu->rooms) {
        drop_room(gpu, gpu->rooms);
    }
}
