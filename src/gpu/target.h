// The Vulkan objects behind draw.h.
#ifndef KARST_GPU_TARGET_H
#define KARST_GPU_TARGET_H

#include "gpu/draw.h"
#include "gpu/image.h"

typedef struct gpu_target {
    gpu_image colour, depth;
    VkFramebuffer framebuffer;
    VkRenderPass passes[2][2]; // By whether they keep the colour, and the depth.
} gpu_target;

typedef struct gpu_pipeline {
    gpu_style style;
    bool has_colour;
    VkPipeline handle;
    struct gpu_pipeline *next;
} gpu_pipeline;

typedef struct gpu_drawing {
    gpu_target targets[2]; // By whether they have colour.
    gpu_pipeline *pipelines;
    gpu_pass pass; // The open one, or else the last.
    VkRenderPass render_pass;
    karst_result result; // Of its draws.
} gpu_drawing;

void karst_gpu_targets_release(karst_gpu *gpu);
void karst_gpu_pipelines_release(karst_gpu *gpu);

#endif
