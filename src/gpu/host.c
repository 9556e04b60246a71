// Being a guest on the game's own device, and handing frames back to it.
#include "base/options.h"
#include "gpu/device.h"

#include <math.h>

void karst_vulkan_init(karst_vulkan_desc *desc, size_t size) {
    karst_vulkan_desc defaults = {.near_plane = 0.25F};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static bool enables_device_addresses(const VkDeviceCreateInfo *info) {
    for (const VkBaseInStructure *link = info->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES) {
            return ((const VkPhysicalDeviceVulkan12Features *)link)->bufferDeviceAddress;
        }
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES) {
            return ((const VkPhysicalDeviceBufferDeviceAddressFeatures *)link)->bufferDeviceAddress;
        }
    }
    return false;
}

static bool creates_queue(const VkDeviceCreateInfo *info, uint32_t family, uint32_t index) {
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *queues = &info->pQueueCreateInfos[i];
        if (queues->queueFamilyIndex == family && index < queues->queueCount && !queues->flags) {
            return true;
        }
    }
    return false;
}

static karst_result check_desc(const karst_vulkan_desc *desc) {
    if (!desc->instance || !desc->physical_device || !desc->device || !desc->device_info) {
        return FAIL(KARST_ERROR_ARGUMENT, "the karst_vulkan_desc needs its `instance`, "
                                          "`physical_device`, `device` and `device_info`");
    }
    if (!desc->lock_queue != !desc->unlock_queue) {
        return FAIL(KARST_ERROR_ARGUMENT, "give both `lock_queue` and `unlock_queue`, or neither");
    }
    if (!(desc->near_plane > 0 && isfinite(desc->near_plane))) {
        return FAIL(KARST_ERROR_ARGUMENT, "the near plane is at %g; it must be finite and above 0",
                    desc->near_plane);
    }
    if (desc->api_version < VK_API_VERSION_1_2) {
        return FAIL(KARST_ERROR_UNSUPPORTED,
                    "the game's `api_version` is %u.%u; make its instance for Vulkan 1.2 or later",
                    VK_API_VERSION_MAJOR(desc->api_version),
                    VK_API_VERSION_MINOR(desc->api_version));
    }
    if (!enables_device_addresses(desc->device_info)) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "the game's device was made without "
                                             "bufferDeviceAddress: enable that Vulkan 1.2 feature");
    }
    if (!creates_queue(desc->device_info, desc->queue_family, desc->queue_index)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the game's device has no queue %u in family %u",
                    desc->queue_index, desc->queue_family);
    }
    return KARST_OK;
}

static karst_result choose_formats(karst_gpu *gpu) {
    VkFormatProperties depth;
    vkGetPhysicalDeviceFormatProperties(gpu->physical, KARST_VULKAN_DEPTH_FORMAT, &depth);
    if (!(depth.optimalTilingFeatures & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT)) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "the Vulkan device \"%s\" lacks 32-bit float depth",
                    gpu->info.name);
    }
    gpu->host.colour.format = KARST_VULKAN_COLOUR_FORMAT;
    gpu->host.colour.usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
    gpu->host.depth.format = KARST_VULKAN_DEPTH_FORMAT;
    gpu->host.depth.usage =
        VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
    return KARST_OK;
}

karst_result karst_gpu_adopt(karst_gpu *gpu, const karst_vulkan_desc *desc) {
    karst_vulkan_desc *whole = &gpu->host.desc;
    *whole = karst_vulkan_defaults();
    TRY(karst_options_read(whole, sizeof *whole, desc, "karst_vulkan_desc"));
    TRY(check_desc(whole));
    TRY(karst_gpu_load(whole->get_instance_proc_addr));
    volkLoadInstanceOnly(whole->instance);
    TRY(karst_gpu_accept(gpu, whole->physical_device, whole->queue_family));
    TRY(choose_formats(gpu));
    karst_gpu_note_features(gpu, whole->device_info);
    karst_gpu_take_device(gpu, whole->device, whole->queue_index);
    return KARST_OK;
}

const gpu_host *karst_gpu_host(const karst_gpu *gpu) {
    return gpu->host.desc.device ? &gpu->host : NULL;
}

static karst_result fill(karst_gpu *gpu, gpu_image *image, const karst_gpu_buffer *buffer,
                         VkExtent2D extent, VkImageLayout layout) {
    gpu->host.generation += !same_extent(image->extent, extent);
    TRY(karst_gpu_image_resize(gpu, image, extent));
    image_use any = {layout, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                     VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    karst_gpu_image_fill(gpu, image, buffer, any);
    return KARST_OK;
}

karst_result karst_gpu_hand_over(karst_gpu *gpu, const karst_gpu_buffer *colours,
                                 const karst_gpu_buffer *depths, uint32_t width, uint32_t height) {
    VkExtent2D extent = {width, height};
    TRY(fill(gpu, &gpu->host.colour, colours, extent, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL));
    return fill(gpu, &gpu->host.depth, depths, extent,
                VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
}
