// A game's own model: a ring, rasterised on Karst's colour and tested against Karst's depth.
#include "game.h"

#include <math.h>
#include <ring_frag.h>
#include <ring_vert.h>
#include <string.h>

#define RING_RADIUS 17.0F // In voxels.
#define TUBE_RADIUS 2.5F
#define TURN 6.2831853F

enum { SEGMENTS = 96, SIDES = 32, VERTICES = SEGMENTS * SIDES * 6 };

typedef struct vertex {
    float position[3], normal[3];
} vertex;

typedef struct placement {
    float view_projection[16];
    float centre[3];
} placement;

static vertex ring_vertex(int segment, int side) {
    float around = TURN * (float)(segment % SEGMENTS) / SEGMENTS;
    float about = TURN * (float)(side % SIDES) / SIDES;
    float x = cosf(around), z = sinf(around), out = cosf(about), up = sinf(about);
    float reach = RING_RADIUS + TUBE_RADIUS * out;
    return (vertex){{reach * x, TUBE_RADIUS * up, reach * z}, {out * x, up, out * z}};
}

static game_buffer create_mesh(const game_gpu *gpu) {
    static const int corners[6][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    game_buffer buffer =
        buffer_create(gpu, VERTICES * sizeof(vertex), VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    vertex *vertices = buffer.bytes;
    for (int i = 0; i < VERTICES; i++) {
        int quad = i / 6;
        vertices[i] = ring_vertex(quad / SIDES + corners[i % 6][0], quad + corners[i % 6][1]);
    }
    return buffer;
}

// It loads both images in the layouts that Karst leaves them in. Karst's own barriers come before
// it, so its only dependency is on the copy that follows.
static VkRenderPass create_pass(const game_gpu *gpu) {
    VkAttachmentReference colour = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkAttachmentReference depth = {1, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL};
    VkAttachmentDescription attachments[] = {
        {.format = KARST_VULKAN_COLOUR_FORMAT,
         .samples = VK_SAMPLE_COUNT_1_BIT,
         .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
         .initialLayout = colour.layout,
         .finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL},
        {.format = KARST_VULKAN_DEPTH_FORMAT,
         .samples = VK_SAMPLE_COUNT_1_BIT,
         .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
         .initialLayout = depth.layout,
         .finalLayout = depth.layout},
    };
    VkSubpassDescription subpass = {
        .colorAttachmentCount = 1, .pColorAttachments = &colour, .pDepthStencilAttachment = &depth};
    VkSubpassDependency to_copy = {
        .dstSubpass = VK_SUBPASS_EXTERNAL,
        .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
        .dstStageMask = VK_PIPELINE_STAGE_TRANSFER_BIT,
        .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT,
    };
    VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = 2,
        .pAttachments = attachments,
        .subpassCount = 1,
        .pSubpasses = &subpass,
        .dependencyCount = 1,
        .pDependencies = &to_copy,
    };
    VkRenderPass pass = VK_NULL_HANDLE;
    CHECK_VULKAN(vkCreateRenderPass(gpu->device, &info, NULL, &pass));
    return pass;
}

static VkPipelineShaderStageCreateInfo create_stage(const game_gpu *gpu, VkShaderStageFlagBits kind,
                                                    const uint32_t *words, size_t bytes) {
    VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = bytes, .pCode = words};
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = kind,
        .pName = "main",
    };
    CHECK_VULKAN(vkCreateShaderModule(gpu->device, &code, NULL, &stage.module));
    return stage;
}

static void create_pipeline(const game_gpu *gpu, const karst_vulkan_frame *frame, game_ring *ring) {
    VkPipelineShaderStageCreateInfo stages[] = {
        create_stage(gpu, VK_SHADER_STAGE_VERTEX_BIT, vert_words, sizeof vert_words),
        create_stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, frag_words, sizeof frag_words),
    };
    VkVertexInputBindingDescription binding = {.stride = sizeof(vertex)};
    VkVertexInputAttributeDescription attributes[] = {
        {0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(vertex, position)},
        {1, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(vertex, normal)},
    };
    VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &binding,
        .vertexAttributeDescriptionCount = 2,
        .pVertexAttributeDescriptions = attributes,
    };
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    };
    VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, (float)frame->width, (float)frame->height, 0, 1},
        .scissorCount = 1,
        .pScissors = &(VkRect2D){.extent = {frame->width, frame->height}},
    };
    VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .cullMode = VK_CULL_MODE_BACK_BIT,
        .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
        .lineWidth = 1,
    };
    VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    VkPipelineDepthStencilStateCreateInfo depth = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = VK_TRUE,
        .depthWriteEnable = VK_TRUE,
        .depthCompareOp = VK_COMPARE_OP_GREATER, // Nearer is greater.
    };
    VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xF},
    };
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pDepthStencilState = &depth,
        .pColorBlendState = &blend,
        .layout = ring->layout,
        .renderPass = ring->pass,
    };
    CHECK_VULKAN(
        vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &ring->pipeline));
    vkDestroyShaderModule(gpu->device, stages[0].module, NULL);
    vkDestroyShaderModule(gpu->device, stages[1].module, NULL);
}

game_ring ring_create(const game_gpu *gpu, const karst_vulkan_frame *frame) {
    game_ring ring = {.vertices = create_mesh(gpu), .pass = create_pass(gpu)};
    VkFramebufferCreateInfo framebuffer = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = ring.pass,
        .attachmentCount = 2,
        .pAttachments = (VkImageView[]){frame->colour_view, frame->depth_view},
        .width = frame->width,
        .height = frame->height,
        .layers = 1,
    };
    CHECK_VULKAN(vkCreateFramebuffer(gpu->device, &framebuffer, NULL, &ring.framebuffer));
    VkPushConstantRange constants = {VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(placement)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &constants};
    CHECK_VULKAN(vkCreatePipelineLayout(gpu->device, &layout, NULL, &ring.layout));
    create_pipeline(gpu, frame, &ring);
    return ring;
}

void ring_destroy(const game_gpu *gpu, game_ring ring) {
    vkDestroyPipeline(gpu->device, ring.pipeline, NULL);
    vkDestroyPipelineLayout(gpu->device, ring.layout, NULL);
    vkDestroyFramebuffer(gpu->device, ring.framebuffer, NULL);
    vkDestroyRenderPass(gpu->device, ring.pass, NULL);
    buffer_destroy(gpu, ring.vertices);
}

void ring_draw(const game_ring *ring, VkCommandBuffer commands, const karst_vulkan_frame *frame,
               const float centre[3]) {
    placement place;
    memcpy(place.view_projection, frame->view_projection, sizeof place.view_projection);
    memcpy(place.centre, centre, sizeof place.centre);
    VkRenderPassBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = ring->pass,
        .framebuffer = ring->framebuffer,
        .renderArea.extent = {frame->width, frame->height},
    };
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, ring->pipeline);
    vkCmdPushConstants(commands, ring->layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof place, &place);
    vkCmdBindVertexBuffers(commands, 0, 1, &ring->vertices.handle, &(VkDeviceSize){0});
    vkCmdDraw(commands, VERTICES, 1, 0, 0);
    vkCmdEndRenderPass(commands);
}
