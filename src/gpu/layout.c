// The one layout that all programs share, and the stages that they are made of.
#include "gpu/device.h"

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
