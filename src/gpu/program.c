// Compute programs, and the one layout that they share.
#include "gpu/device.h"

static karst_result create_layouts(karst_gpu *gpu) {
    VkDescriptorSetLayoutBinding binding = {
        .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
        .descriptorCount = 1,
        .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
    };
    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &binding,
    };
    TRY_VULKAN(gpu->vk.vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &gpu->set_layout),
               "create a descriptor layout");
    VkPipelineLayoutCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &gpu->set_layout,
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
    gpu->vk.vkDestroyDescriptorPool(gpu->device, gpu->set_pool, NULL);
    gpu->vk.vkDestroyPipelineLayout(gpu->device, gpu->layout, NULL);
    gpu->vk.vkDestroyDescriptorSetLayout(gpu->device, gpu->set_layout, NULL);
    karst_gpu_buffer_destroy(gpu, gpu->constants);
}

static VkResult create_pipeline(karst_gpu *gpu, karst_shader shader, uint32_t variant,
                                VkPipeline *pipeline) {
    VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = shader.bytes,
        .pCode = shader.words,
    };
    VkShaderModule module = VK_NULL_HANDLE;
    VkResult result = gpu->vk.vkCreateShaderModule(gpu->device, &code, NULL, &module);
    if (result != VK_SUCCESS) {
        return result;
    }
    VkSpecializationMapEntry entry = {.size = sizeof variant};
    VkSpecializationInfo specialisation = {1, &entry, sizeof variant, &variant};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main",
                  .pSpecializationInfo = &specialisation},
        .layout = gpu->layout,
    };
    result =
        gpu->vk.vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
    gpu->vk.vkDestroyShaderModule(gpu->device, module, NULL);
    return result;
}

karst_result karst_gpu_program_create(karst_gpu *gpu, karst_shader shader, uint32_t variant,
                                      karst_gpu_program **program) {
    karst_gpu_program *made = karst_allocate_zeroed(gpu->heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    VkResult result = create_pipeline(gpu, shader, variant, &made->pipeline);
    if (result != VK_SUCCESS) {
        karst_gpu_program_destroy(gpu, made);
        return karst_gpu_check(result, "compile a shader");
    }
    *program = made;
    return KARST_OK;
}

void karst_gpu_program_destroy(karst_gpu *gpu, karst_gpu_program *program) {
    if (!program) {
        return;
    }
    karst_gpu_idle(gpu);
    gpu->vk.vkDestroyPipeline(gpu->device, program->pipeline, NULL);
    karst_release(gpu->heap, program, sizeof *program);
}
