// A game's own device and buffers. Karst asks only for Vulkan 1.2 and buffer device addresses.
#include "game.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_LISTED = 16 };

void check_vulkan(VkResult result, const char *call) {
    if (result < VK_SUCCESS) {
        (void)fprintf(stderr, "embed: Vulkan error %d from %s\n", (int)result, call);
        exit(1);
    }
}

static uint32_t find_family(VkPhysicalDevice physical) {
    const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[MAX_LISTED];
    uint32_t count = MAX_LISTED, family = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (family + 1 < count && (families[family].queueFlags & needed) != needed) {
        family++;
    }
    return family;
}

void gpu_open(game_gpu *gpu) {
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
    CHECK_VULKAN(vkCreateInstance(&instance, NULL, &gpu->instance));
    VkPhysicalDevice physicals[MAX_LISTED];
    uint32_t count = MAX_LISTED;
    CHECK_VULKAN(vkEnumeratePhysicalDevices(gpu->instance, &count, physicals));
    check_vulkan(count > 0 ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED, "looking for a device");
    gpu->physical = physicals[0];

    static const float priority = 1;
    gpu->features = (VkPhysicalDeviceVulkan12Features){
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .bufferDeviceAddress = VK_TRUE,
    };
    gpu->queue_info = (VkDeviceQueueCreateInfo){
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = find_family(gpu->physical),
        .queueCount = 1,
        .pQueuePriorities = &priority,
    };
    gpu->device_info = (VkDeviceCreateInfo){
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &gpu->features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &gpu->queue_info,
    };
    CHECK_VULKAN(vkCreateDevice(gpu->physical, &gpu->device_info, NULL, &gpu->device));
    vkGetDeviceQueue(gpu->device, gpu->queue_info.queueFamilyIndex, 0, &gpu->queue);
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = gpu->queue_info.queueFamilyIndex};
    CHECK_VULKAN(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->pool));
}

void gpu_close(game_gpu *gpu) {
    vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
    vkDestroyDevice(gpu->device, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}

VkCommandBuffer gpu_begin(const game_gpu *gpu) {
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = gpu->pool,
                                        .commandBufferCount = 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    CHECK_VULKAN(vkAllocateCommandBuffers(gpu->device, &info, &commands));
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK_VULKAN(vkBeginCommandBuffer(commands, &begin));
    return commands;
}

void gpu_submit_and_wait(const game_gpu *gpu, VkCommandBuffer commands) {
    VkMemoryBarrier to_host = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &to_host, 0, NULL, 0, NULL);
    CHECK_VULKAN(vkEndCommandBuffer(commands));
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .commandBufferCount = 1,
                         .pCommandBuffers = &commands};
    CHECK_VULKAN(vkQueueSubmit(gpu->queue, 1, &info, VK_NULL_HANDLE));
    CHECK_VULKAN(vkQueueWaitIdle(gpu->queue));
    vkFreeCommandBuffers(gpu->device, gpu->pool, 1, &commands);
}

// Vulkan promises every buffer a type of memory like this.
static uint32_t find_host_memory(const game_gpu *gpu, uint32_t allowed) {
    const VkMemoryPropertyFlags needed =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &memory);
    uint32_t type = 0;
    while (!(allowed >> type & 1) || (memory.memoryTypes[type].propertyFlags & needed) != needed) {
        type++;
    }
    return type;
}

game_buffer buffer_create(const game_gpu *gpu, size_t size, VkBufferUsageFlags usage) {
    game_buffer buffer;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    CHECK_VULKAN(vkCreateBuffer(gpu->device, &info, NULL, &buffer.handle));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
    VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                   .allocationSize = needs.size,
                                   .memoryTypeIndex = find_host_memory(gpu, needs.memoryTypeBits)};
    CHECK_VULKAN(vkAllocateMemory(gpu->device, &memory, NULL, &buffer.memory));
    CHECK_VULKAN(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));
    CHECK_VULKAN(vkMapMemory(gpu->device, buffer.memory, 0, size, 0, &buffer.bytes));
    return buffer;
}

void buffer_destroy(const game_gpu *gpu, game_buffer buffer) {
    vkDestroyBuffer(gpu->device, buffer.handle, NULL);
    vkFreeMemory(gpu->device, buffer.memory, NULL);
}
