// Making and destroying a device.
#include "gpu/device.h"

static karst_result open_device(karst_gpu *gpu) {
    const float priority = 1;
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = gpu->family,
        .queueCount = 1,
        .pQueuePriorities = &priority,
    };
    VkPhysicalDeviceVulkan12Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .bufferDeviceAddress = VK_TRUE,
    };
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
    };
    VkDevice device = VK_NULL_HANDLE;
    TRY_VULKAN(vkCreateDevice(gpu->physical, &info, NULL, &device), "open the GPU");
    gpu->device = device;
    volkLoadDeviceTable(&gpu->vk, device);
    gpu->vk.vkGetDeviceQueue(device, gpu->family, 0, &gpu->queue);
    return KARST_OK;
}

static karst_result start(karst_gpu *gpu, const char *name, bool validate) {
    TRY(karst_gpu_instance_init(gpu, validate));
    TRY(karst_gpu_choose(gpu, name));
    TRY(open_device(gpu));
    TRY(karst_gpu_layout_init(gpu));
    return karst_gpu_batches_init(gpu);
}

karst_result karst_gpu_create(karst_heap *heap, const char *name, bool validate, karst_gpu **gpu) {
    karst_gpu *made = karst_allocate_zeroed(heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    made->heap = heap;
    karst_result result = start(made, name, validate);
    if (result != KARST_OK) {
        karst_gpu_destroy(made);
        return result;
    }
    *gpu = made;
    return KARST_OK;
}

void karst_gpu_destroy(karst_gpu *gpu) {
    if (!gpu) {
        return;
    }
    if (gpu->device) {
        gpu->vk.vkQueueWaitIdle(gpu->queue);
        karst_gpu_batches_release(gpu);
        karst_gpu_layout_release(gpu);
        gpu->vk.vkDestroyDevice(gpu->device, NULL);
    }
    karst_gpu_instance_release(gpu);
    karst_release(gpu->heap, gpu, sizeof *gpu);
}

const karst_gpu_info *karst_gpu_describe(const karst_gpu *gpu) {
    return &gpu->info;
}
