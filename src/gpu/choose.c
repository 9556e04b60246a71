// Choosing among the machine's devices.
#include "base/text.h"
#include "gpu/device.h"

#include <stdio.h>
#include <string.h>

enum { MAX_DEVICES = 32, MAX_FAMILIES = 16, ANY_FAMILY = INT32_MAX };

typedef struct candidate {
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    uint32_t family;
    uint32_t timestamp_bits;
    bool draws;
    const char *lack; // What keeps it from being used, or NULL.
} candidate;

static bool holds_name(const char *text, const char *part) {
    for (;; text++) {
        size_t same = 0;
        while (part[same] && ascii_lower(text[same]) == ascii_lower(part[same])) {
            same++;
        }
        if (!part[same] || !*text) {
            return !part[same];
        }
    }
}

// Blits and copies to a depth image need a graphics queue, besides the compute one.
static bool suits(const karst_gpu *gpu, VkPhysicalDevice physical, uint32_t family,
                  VkQueueFlags abilities) {
    VkSurfaceKHR surface = gpu->display.surface;
    VkQueueFlags needed =
        VK_QUEUE_COMPUTE_BIT | (surface || karst_gpu_host(gpu) ? VK_QUEUE_GRAPHICS_BIT : 0);
    VkBool32 presents = !surface;
    if (surface && vkGetPhysicalDeviceSurfaceSupportKHR(physical, family, surface, &presents)) {
        return false;
    }
    return (abilities & needed) == needed && presents;
}

static bool find_family(const karst_gpu *gpu, candidate *device, uint32_t wanted) {
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(device->physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        if ((wanted == ANY_FAMILY || wanted == i) &&
            suits(gpu, device->physical, i, families[i].queueFlags)) {
            device->family = i;
            device->timestamp_bits = families[i].timestampValidBits;
            device->draws = families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT;
            return true;
        }
    }
    return false;
}

static bool has_device_addresses(VkPhysicalDevice physical) {
    VkPhysicalDeviceVulkan12Features newer = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &newer};
    vkGetPhysicalDeviceFeatures2(physical, &features);
    return newer.bufferDeviceAddress;
}

static candidate examine(const karst_gpu *gpu, VkPhysicalDevice physical, uint32_t family) {
    candidate device = {.physical = physical};
    vkGetPhysicalDeviceProperties(physical, &device.properties);
    if (device.properties.apiVersion < VK_API_VERSION_1_2) {
        device.lack = "Vulkan 1.2";
    } else if (!has_device_addresses(physical)) {
        device.lack = "buffer device addresses";
    } else if (!find_family(gpu, &device, family)) {
        device.lack = gpu->display.surface   ? "a queue that presents to this window"
                      : family == ANY_FAMILY ? "a compute queue"
                                             : "graphics and compute in that queue family";
    }
    return device;
}

static int merit(const candidate *device) {
    if (device->lack) {
        return 0;
    }
    switch (device->properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return 4;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return 3;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return 1;
    default:
        return 2;
    }
}

static karst_result settle_on(karst_gpu *gpu, const candidate *device) {
    if (device->lack) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "the Vulkan device \"%s\" lacks %s",
                    device->properties.deviceName, device->lack);
    }
    gpu->physical = device->physical;
    gpu->family = device->family;
    gpu->max_image_size = device->properties.limits.maxImageDimension2D;
    gpu->timestamp_mask = device->timestamp_bits ? UINT64_MAX >> (64 - device->timestamp_bits) : 0;
    gpu->tick_ms = device->properties.limits.timestampPeriod * 1e-6;
    memcpy(gpu->info.name, device->properties.deviceName, sizeof gpu->info.name);
    gpu->info.draws = device->draws;
    gpu->info.software = device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    gpu->info.integrated = device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;

    VkPhysicalDeviceVulkan11Properties newer = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &newer};
    vkGetPhysicalDeviceProperties2(gpu->physical, &properties);
    gpu->info.max_buffer_bytes = newer.maxMemoryAllocationSize;

    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &gpu->memory);
    for (uint32_t i = 0; i < gpu->memory.memoryHeapCount; i++) {
        VkMemoryHeap heap = gpu->memory.memoryHeaps[i];
        if (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) {
            gpu->info.memory_bytes = MAX(gpu->info.memory_bytes, heap.size);
        }
    }
    return KARST_OK;
}

karst_result karst_gpu_accept(karst_gpu *gpu, VkPhysicalDevice physical, uint32_t family) {
    candidate device = examine(gpu, physical, family);
    return settle_on(gpu, &device);
}

karst_result karst_gpu_choose(karst_gpu *gpu, const char *name) {
    VkPhysicalDevice physicals[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    VkResult listed = vkEnumeratePhysicalDevices(gpu->instance, &count, physicals);
    TRY_VULKAN(allow_incomplete(listed), "list the Vulkan devices");

    char names[ERROR_MESSAGE_SIZE] = "";
    candidate best = {0};
    for (uint32_t i = 0; i < count; i++) {
        candidate device = examine(gpu, physicals[i], ANY_FAMILY);
        size_t length = strlen(names);
        (void)snprintf(names + length, sizeof names - length, "%s\"%s\"", i > 0 ? ", " : "",
                       device.properties.deviceName);
        bool named = !name || holds_name(device.properties.deviceName, name);
        if (named && (!best.physical || merit(&device) > merit(&best))) {
            best = device;
        }
    }
    if (!best.physical) {
        return FAIL(KARST_ERROR_NOT_FOUND,
                    "no Vulkan device has \"%.64s\" in its name; there is %s", name ? name : "",
                    names);
    }
    return settle_on(gpu, &best);
}
