// Compute programs, and the one layout that they share.
#include "gpu/device.h"

#include <string.h>

static karst_result create_layouts(karst_gpu *gpu) {
    VkDescriptorSetLayoutBinding binding = {
        .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
        .descriptorCount = 1,
        .stageFlags = VK_SHADER_STAGE_ALL,
    };
    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &binding,
    };
    TRY_VULKAN(gpu->vk.vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &gpu->set_layout),
               "create a descriptor layout");
    VkPushConstantRange arguments = {VK_SHADER_STAGE_ALL, 0, GPU_ARGUMENT_BYTES};
    VkPipelineLayoutCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &gpu->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &arguments,
    };
    return karst_gpu_check(
        gpu->vk.vkCreatePipelineLayout(gpu->device, &pipeline, NULL, &gpu->layout),
        "create a pipeline layout");
}

static karst_result create_set(karst_gpu *gpu) {
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1};
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &size,
    };
    TRY_VULKAN(gpu->vk.vkCreateDescriptorPool(gpu->device, &pool, NULL, &gpu->set_pool),
               "create a descriptor pool");
    VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = gpu->set_pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &gpu->set_layout,
    };
    TRY_VULKAN(gpu->vk.vkAllocateDescriptorSets(gpu->device, &set, &gpu->set),
               "allocate a descriptor set");
    VkDescriptorBufferInfo constants = {gpu->constants->handle, 0, GPU_CONSTANTS_BYTES};
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = gpu->set,
        .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
        .pBufferInfo = &constants,
    };
    gpu->vk.vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    return KARST_OK;
}

karst_result karst_gpu_layout_init(karst_gpu *gpu) {
    TRY(karst_gpu_buffer_create(gpu, GPU_CONSTANTS_BYTES, "the constants", &gpu->constants));
    TRY(create_layouts(gpu));
    return create_set(gpu);
}

void karst_gpu_layout_release(karst_gpu *gpu) {
    while (gpu->programs) {
        gpu_program *program = gpu->programs;
        gpu->programs = program->next;
        gpu->vk.vkDestroyPipeline(gpu->device, program->pipeline, NULL);
        karst_release(gpu->heap, program, sizeof *program);
    }
    gpu->vk.vkDestroyDescriptorPool(gpu->device, gpu->set_pool, NULL);
    gpu->vk.vkDestroyPipelineLayout(gpu->device, gpu->layout, NULL);
    gpu->vk.vkDestroyDescriptorSetLayout(gpu->device, gpu->set_layout, NULL);
    karst_gpu_buffer_destroy(gpu, gpu->constants);
}

VkResult karst_gpu_stage_init(karst_gpu *gpu, VkShaderStageFlagBits kind, gpu_code code,
                              const uint32_t constants[GPU_SPECIALISATIONS], gpu_stage *stage) {
    for (uint32_t id = 0; id < GPU_SPECIALISATIONS; id++) {
        stage->entries[id] = (VkSpecializationMapEntry){id, id * (uint32_t)sizeof id, sizeof id};
    }
    stage->specialisation = (VkSpecializationInfo){
        GPU_SPECIALISATIONS, stage->entries, GPU_SPECIALISATIONS * sizeof *constants, constants};
    stage->info = (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = kind,
        .pName = "main",
        .pSpecializationInfo = &stage->specialisation,
    };
    VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = code.bytes,
        .pCode = code.words,
    };
    return gpu->vk.vkCreateShaderModule(gpu->device, &module, NULL, &stage->info.module);
}

void karst_gpu_push(karst_gpu *gpu, const void *arguments, size_t bytes) {
    if (bytes > 0) {
        gpu->vk.vkCmdPushConstants(karst_gpu_commands(gpu), gpu->layout, VK_SHADER_STAGE_ALL, 0,
                                   (uint32_t)bytes, arguments);
    }
}

static VkResult create_pipeline(karst_gpu *gpu, const gpu_dispatch *dispatch,
                                VkPipeline *pipeline) {
    gpu_stage stage;
    VkResult result = karst_gpu_stage_init(gpu, VK_SHADER_STAGE_COMPUTE_BIT,
                                           (gpu_code){dispatch->words, dispatch->bytes},
                                           dispatch->constants, &stage);
    if (result != VK_SUCCESS) {
        return result;
    }
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = stage.info,
        .layout = gpu->layout,
    };
    result =
        gpu->vk.vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
    gpu->vk.vkDestroyShaderModule(gpu->device, stage.info.module, NULL);
    return result;
}

static karst_result find_pipeline(karst_gpu *gpu, const gpu_dispatch *dispatch,
                                  VkPipeline *pipeline) {
    for (const gpu_program *known = gpu->programs; known; known = known->next) {
        if (known->words == dispatch->words &&
            memcmp(known->constants, dispatch->constants, sizeof known->constants) == 0) {
            *pipeline = known->pipeline;
            return KARST_OK;
        }
    }
    TRY_VULKAN(create_pipeline(gpu, dispatch, pipeline), "compile a shader");
    gpu_program *made = karst_allocate(gpu->heap, sizeof *made);
    if (!made) {
        gpu->vk.vkDestroyPipeline(gpu->device, *pipeline, NULL);
        return FAIL_MEMORY();
    }
    *made = (gpu_program){.words = dispatch->words, .pipeline = *pipeline, .next = gpu->programs};
    memcpy(made->constants, dispatch->constants, sizeof made->constants);
    gpu->programs = made;
    return KARST_OK;
}

karst_result karst_gpu_compile(karst_gpu *gpu, const gpu_dispatch *dispatch) {
    VkPipeline pipeline = VK_NULL_HANDLE;
    return find_pipeline(gpu, dispatch, &pipeline);
}

karst_result karst_gpu_run(karst_gpu *gpu, const gpu_dispatch *dispatch) {
    if (!dispatch->indirect && dispatch->groups[0] == 0) {
        return KARST_OK;
    }
    VkPipeline pipeline = VK_NULL_HANDLE;
    TRY(find_pipeline(gpu, dispatch, &pipeline));
    VkCommandBuffer commands = karst_gpu_commands(gpu);
    gpu->vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    karst_gpu_push(gpu, dispatch->arguments, dispatch->argument_bytes);
    if (dispatch->indirect) {
        gpu->vk.vkCmdDispatchIndirect(commands, dispatch->indirect->handle,
                                      dispatch->indirect_offset);
    } else {
        gpu->vk.vkCmdDispatch(commands, dispatch->groups[0], MAX(dispatch->groups[1], 1),
                              MAX(dispatch->groups[2], 1));
    }
    if (!dispatch->overlaps) {
        karst_gpu_barrier(gpu);
    }
    return KARST_OK;
}
