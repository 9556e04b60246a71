// Making and destroying a device.
#include "gpu/device.h"

#include <string.h>

void karst_gpu_take_device(karst_gpu *gpu, VkDevice device, uint32_t queue_index) {
    gpu->device = device;
    volkLoadDeviceTable(&gpu->vk, device);
    gpu->vk.vkGetDeviceQueue(device, gpu->family, queue_index, &gpu->queue);
}

void karst_gpu_note_features(karst_gpu *gpu, const VkDeviceCreateInfo *info) {
    VkPhysicalDeviceFeatures core = {0};
    bool has_draw_counts = false;
    if (info->pEnabledFeatures) {
        core = *info->pEnabledFeatures;
    }
    for (const VkBaseInStructure *link = info->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2) {
            core = ((const VkPhysicalDeviceFeatures2 *)link)->features;
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES) {
            has_draw_counts = ((const VkPhysicalDeviceVulkan12Features *)link)->drawIndirectCount;
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT) {
            gpu->info.has_mesh_shaders =
                ((const VkPhysicalDeviceMeshShaderFeaturesEXT *)link)->meshShader;
        }
    }
    gpu->info.draws_lists =
        has_draw_counts && core.multiDrawIndirect && core.drawIndirectFirstInstance;
    gpu->info.draws_lines = core.fillModeNonSolid;
    gpu->info.counts = core.fragmentStoresAndAtomics;
}

// Adds what the device offers of the features for drawing.
static void wish_for_drawing(const karst_gpu *gpu, VkPhysicalDeviceFeatures *core,
                             VkPhysicalDeviceVulkan12Features *newer) {
    VkPhysicalDeviceVulkan12Features offered_newer = {.sType = newer->sType};
    VkPhysicalDeviceFeatures2 offered = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                         .pNext = &offered_newer};
    vkGetPhysicalDeviceFeatures2(gpu->physical, &offered);
    newer->drawIndirectCount = offered_newer.drawIndirectCount;
    core->multiDrawIndirect = offered.features.multiDrawIndirect;
    core->drawIndirectFirstInstance = offered.features.drawIndirectFirstInstance;
    core->fillModeNonSolid = offered.features.fillModeNonSolid;
    core->fragmentStoresAndAtomics = offered.features.fragmentStoresAndAtomics;
}

static karst_result find_extension(const karst_gpu *gpu, const char *name, bool *is_found) {
    uint32_t count = 0;
    vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, NULL);
    size_t size = count * sizeof(VkExtensionProperties);
    VkExtensionProperties *offered = count > 0 ? karst_allocate(gpu->heap, size) : NULL;
    if (count > 0 && !offered) {
        return FAIL_MEMORY();
    }
    bool is_listed =
        offered && vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, offered) >= 0;
    *is_found = false;
    for (uint32_t i = 0; is_listed && i < count; i++) {
        *is_found = *is_found || strcmp(offered[i].extensionName, name) == 0;
    }
    karst_release(gpu->heap, offered, size);
    return KARST_OK;
}

static karst_result find_mesh_shaders(const karst_gpu *gpu, bool *is_found) {
    VkPhysicalDeviceMeshShaderFeaturesEXT meshes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT};
    VkPhysicalDeviceFeatures2 offered = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                         .pNext = &meshes};
    TRY(find_extension(gpu, VK_EXT_MESH_SHADER_EXTENSION_NAME, is_found));
    if (*is_found) {
        vkGetPhysicalDeviceFeatures2(gpu->physical, &offered);
    }
    *is_found = meshes.meshShader;
    return KARST_OK;
}

static karst_result open_device(karst_gpu *gpu) {
    const char *extensions[2];
    uint32_t extension_count = 0;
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
    VkPhysicalDeviceFeatures core = {0};
    wish_for_drawing(gpu, &core, &features);
    VkPhysicalDeviceMeshShaderFeaturesEXT meshes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, .meshShader = VK_TRUE};
    bool has_mesh_shaders = false;
    TRY(find_mesh_shaders(gpu, &has_mesh_shaders));
    if (has_mesh_shaders) {
        features.pNext = &meshes;
        extensions[extension_count++] = VK_EXT_MESH_SHADER_EXTENSION_NAME;
    }
    if (gpu->info.presents) {
        extensions[extension_count++] = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    }
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = extensions,
        .pEnabledFeatures = &core,
    };
    karst_gpu_note_features(gpu, &info);
    VkDevice device = VK_NULL_HANDLE;
    TRY_VULKAN(vkCreateDevice(gpu->physical, &info, NULL, &device), "open the GPU");
    karst_gpu_take_device(gpu, device, 0);
    return KARST_OK;
}

static karst_result open_own(karst_gpu *gpu, karst_gpu_desc desc) {
    karst_window_desc surface = karst_window_defaults();
    gpu->info.presents = desc.surface != NULL;
    TRY(desc.surface ? karst_gpu_surface_read(desc.surface, &surface) : KARST_OK);
    TRY(karst_gpu_instance_init(gpu, desc.validate, &surface));
    TRY(desc.surface ? karst_gpu_surface_init(gpu, &surface) : KARST_OK);
    TRY(karst_gpu_choose(gpu, desc.name));
    TRY(desc.surface ? karst_gpu_surface_survey(gpu) : KARST_OK);
    return open_device(gpu);
}

static karst_result start(karst_gpu *gpu, karst_gpu_desc desc) {
    if (desc.host && (desc.name || desc.validate || desc.surface)) {
        return FAIL(KARST_ERROR_ARGUMENT, "on the game's own Vulkan device, leave `device`, "
                                          "`validate` and `window` unset: they are the game's");
    }
    TRY(desc.host ? karst_gpu_adopt(gpu, desc.host) : open_own(gpu, desc));
    TRY(karst_gpu_layout_init(gpu));
    return karst_gpu_batches_init(gpu);
}

karst_result karst_gpu_create(karst_heap *heap, karst_gpu_desc desc, karst_gpu **gpu) {
    karst_gpu *made = karst_allocate_zeroed(heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    made->heap = heap;
    karst_result result = start(made, desc);
    if (result != KARST_OK) {
        karst_gpu_destroy(made);
        return result;
    }
    *gpu = made;
    return KARST_OK;
}

void karst_gpu_start_afresh(karst_gpu *gpu) {
    // A failure comes up again with the next frame.
    (void)karst_gpu_submit(gpu);
    (void)karst_gpu_wait(gpu);
    karst_gpu_rooms_release(gpu);
    karst_gpu_targets_release(gpu);
    gpu->tick_count = 0;
}

void karst_gpu_destroy(karst_gpu *gpu) {
    if (!gpu) {
        return;
    }
    if (gpu->device) {
        karst_gpu_idle(gpu);
        karst_gpu_swapchain_release(gpu, &gpu->display.swapchain);
        karst_gpu_image_release(gpu, &gpu->display.picture);
        karst_gpu_image_release(gpu, &gpu->host.colour);
        karst_gpu_image_release(gpu, &gpu->host.depth);
        karst_gpu_pipelines_release(gpu);
        karst_gpu_targets_release(gpu);
        karst_gpu_rooms_release(gpu);
        karst_gpu_batches_release(gpu);
        karst_gpu_programs_release(gpu);
        karst_gpu_layout_release(gpu);
    }
    if (gpu->device && !karst_gpu_host(gpu)) {
        gpu->vk.vkDestroyDevice(gpu->device, NULL);
    }
    karst_gpu_instance_release(gpu);
    karst_release(gpu->heap, gpu, sizeof *gpu);
}

const karst_gpu_info *karst_gpu_describe(const karst_gpu *gpu) {
    return &gpu->info;
}
