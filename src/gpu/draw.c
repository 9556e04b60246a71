// Graphics pipelines, and the draws that use them.
#include "gpu/device.h"

#include <string.h>

_Static_assert(GPU_INDIRECT_DRAW_BYTES == sizeof(VkDrawIndexedIndirectCommand), "as Vulkan has it");

static VkResult link_stages(karst_gpu *gpu, const gpu_stage stages[2], gpu_pipeline *pipeline) {
    static const VkCullModeFlags culled[] = {[SIDES_FRONT] = VK_CULL_MODE_BACK_BIT,
                                             [SIDES_BACK] = VK_CULL_MODE_FRONT_BIT,
                                             [SIDES_BOTH] = VK_CULL_MODE_NONE};
    static const VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const gpu_style *style = &pipeline->style;
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = 1U + pipeline->has_colour,
        .pStages = (VkPipelineShaderStageCreateInfo[]){stages[0].info, stages[1].info},
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                .viewportCount = 1,
                .scissorCount = 1},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                .polygonMode = style->lines ? VK_POLYGON_MODE_LINE : VK_POLYGON_MODE_FILL,
                .cullMode = culled[style->sides],
                .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
                .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pDepthStencilState =
            &(VkPipelineDepthStencilStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                .depthTestEnable = VK_TRUE,
                .depthWriteEnable = !style->lines,
                .depthCompareOp = VK_COMPARE_OP_GREATER},
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                .attachmentCount = pipeline->has_colour,
                .pAttachments =
                    &(VkPipelineColorBlendAttachmentState){.colorWriteMask =
                                                               ~style->kept_words & 15}},
        .pDynamicState =
            &(VkPipelineDynamicStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                .dynamicStateCount = COUNT_OF(dynamic),
                .pDynamicStates = dynamic},
        .layout = gpu->layout,
        .renderPass = gpu->drawing.render_pass,
    };
    return gpu->vk.vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL,
                                             &pipeline->handle);
}

static VkResult compile(karst_gpu *gpu, gpu_pipeline *pipeline) {
    const gpu_style *style = &pipeline->style;
    gpu_stage stages[2] = {0};
    VkShaderStageFlagBits first =
        style->has_mesh_shader ? VK_SHADER_STAGE_MESH_BIT_EXT : VK_SHADER_STAGE_VERTEX_BIT;
    VkResult result = karst_gpu_stage_init(gpu, first, style->vertex, style->constants, &stages[0]);
    if (result == VK_SUCCESS && pipeline->has_colour) {
        result = karst_gpu_stage_init(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, style->fragment,
                                      style->constants, &stages[1]);
    }
    result = result == VK_SUCCESS ? link_stages(gpu, stages, pipeline) : result;
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        gpu->vk.vkDestroyShaderModule(gpu->device, stages[i].info.module, NULL);
    }
    return result;
}

static bool is_same_style(const gpu_style *a, const gpu_style *b) {
    return a->vertex.words == b->vertex.words && a->fragment.words == b->fragment.words &&
           memcmp(a->constants, b->constants, sizeof a->constants) == 0 && a->sides == b->sides &&
           a->kept_words == b->kept_words && a->lines == b->lines;
}

static karst_result find_pipeline(karst_gpu *gpu, const gpu_style *style, VkPipeline *handle) {
    gpu_drawing *drawing = &gpu->drawing;
    for (const gpu_pipeline *known = drawing->pipelines; known; known = known->next) {
        if (known->has_colour == drawing->pass.has_colour && is_same_style(&known->style, style)) {
            *handle = known->handle;
            return KARST_OK;
        }
    }
    gpu_pipeline whole = {*style, drawing->pass.has_colour, .next = drawing->pipelines};
    TRY_VULKAN(compile(gpu, &whole), "compile a shader");
    gpu_pipeline *made = karst_allocate(gpu->heap, sizeof *made);
    if (!made) {
        gpu->vk.vkDestroyPipeline(gpu->device, whole.handle, NULL);
        return FAIL_MEMORY();
    }
    *made = whole;
    drawing->pipelines = made;
    *handle = made->handle;
    return KARST_OK;
}

static void issue(karst_gpu *gpu, VkCommandBuffer commands, const gpu_draw *draw) {
    uint32_t instances = MAX(draw->instances, 1);
    if (draw->style.has_mesh_shader) {
        gpu->vk.vkCmdDrawMeshTasksIndirectEXT(commands, draw->indirect->handle,
                                              draw->indirect_offset, 1, 0);
    } else if (draw->indirect && draw->most_commands > 0) {
        gpu->vk.vkCmdDrawIndexedIndirectCount(
            commands, draw->indirect->handle, draw->indirect_offset, draw->indirect->handle,
            draw->count_offset, draw->most_commands, GPU_INDIRECT_DRAW_BYTES);
    } else if (draw->indirect) {
        (draw->indices ? gpu->vk.vkCmdDrawIndexedIndirect : gpu->vk.vkCmdDrawIndirect)(
            commands, draw->indirect->handle, draw->indirect_offset, 1, 0);
    } else if (draw->indices) {
        gpu->vk.vkCmdDrawIndexed(commands, draw->count, instances, draw->first, 0,
                                 draw->first_instance);
    } else {
        gpu->vk.vkCmdDraw(commands, draw->count, instances, draw->first, draw->first_instance);
    }
}

void karst_gpu_draw(karst_gpu *gpu, const gpu_draw *draw) {
    VkPipeline pipeline = VK_NULL_HANDLE;
    if (gpu->drawing.result == KARST_OK) {
        gpu->drawing.result = find_pipeline(gpu, &draw->style, &pipeline);
    }
    if (gpu->drawing.result != KARST_OK) {
        return;
    }
    VkCommandBuffer commands = karst_gpu_commands(gpu);
    gpu->vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    karst_gpu_push(gpu, draw->arguments, draw->argument_bytes);
    if (draw->indices) {
        gpu->vk.vkCmdBindIndexBuffer(commands, draw->indices->handle, 0, VK_INDEX_TYPE_UINT32);
    }
    issue(gpu, commands, draw);
}

void karst_gpu_pipelines_release(karst_gpu *gpu) {
    while (gpu->drawing.pipelines) {
        gpu_pipeline *pipeline = gpu->drawing.pipelines;
        gpu->drawing.pipelines = pipeline->next;
        gpu->vk.vkDestroyPipeline(gpu->device, pipeline->handle, NULL);
        karst_release(gpu->heap, pipeline, sizeof *pipeline);
    }
}
