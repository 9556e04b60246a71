// Being a guest on the game's own device, and handing frames back to it.
#ifndef KARST_GPU_HOST_H
#define KARST_GPU_HOST_H

#include "gpu/image.h"

#include <karst/vulkan.h>

// All zero on a device of Karst's own.
typedef struct gpu_host {
    karst_vulkan_desc desc;
    gpu_image colour, depth;
    uint32_t generation;
} gpu_host;

// Checks the game's instance, device and queue, and takes them in place of making its own.
karst_result karst_gpu_adopt(karst_gpu *gpu, const karst_vulkan_desc *desc);

// NULL unless the device is the game's.
const gpu_host *karst_gpu_host(const karst_gpu *gpu);

// Records copies of sRGB colours and float depths to the host's images.
karst_result karst_gpu_hand_over(karst_gpu *gpu, const karst_gpu_buffer *colours,
                                 const karst_gpu_buffer *depths, uint32_t width, uint32_t height);

#endif
