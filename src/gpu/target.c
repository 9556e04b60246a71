// The targets that passes draw into. Between passes their images wait to be copied from.
#include "gpu/device.h"

#define COLOUR_FORMAT VK_FORMAT_R32G32B32A32_UINT
#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT
#define RESTING VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL
#define ANY_ACCESS (VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT)

static VkAttachmentDescription describe_attachment(VkFormat format, bool is_kept) {
    return (VkAttachmentDescription){
        .format = format,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .loadOp = is_kept ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_CLEAR,
        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
        .initialLayout = is_kept ? RESTING : VK_IMAGE_LAYOUT_UNDEFINED,
        .finalLayout = RESTING,
    };
}

static karst_result create_render_pass(karst_gpu *gpu, const gpu_pass *pass, VkRenderPass *made) {
    const VkAttachmentDescription attachments[] = {
        describe_attachment(DEPTH_FORMAT, pass->keeps_depth),
        describe_attachment(COLOUR_FORMAT, pass->keeps_colour),
    };
    const VkAttachmentReference depth = {0, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL};
    const VkAttachmentReference colour = {1, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    const VkSubpassDescription subpass = {.colorAttachmentCount = pass->has_colour,
                                          .pColorAttachments = &colour,
                                          .pDepthStencilAttachment = &depth};
    const VkSubpassDependency dependencies[] = {
        {VK_SUBPASS_EXTERNAL, 0, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
         VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, VK_ACCESS_MEMORY_WRITE_BIT, ANY_ACCESS, 0},
        {0, VK_SUBPASS_EXTERNAL, VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT, ANY_ACCESS, 0},
    };
    const VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = 1U + pass->has_colour,
        .pAttachments = attachments,
        .subpassCount = 1,
        .pSubpasses = &subpass,
        .dependencyCount = COUNT_OF(dependencies),
        .pDependencies = dependencies,
    };
    return karst_gpu_check(gpu->vk.vkCreateRenderPass(gpu->device, &info, NULL, made),
                           "create a render pass");
}

static karst_result provide_target(karst_gpu *gpu, gpu_target *target, const gpu_pass *pass) {
    VkExtent2D extent = {MAX(pass->width, target->depth.extent.width),
                         MAX(pass->height, target->depth.extent.height)};
    if (target->framebuffer && same_extent(extent, target->depth.extent)) {
        return KARST_OK;
    }
    TRY(target->framebuffer ? karst_gpu_submit(gpu) : KARST_OK); // What is recorded may use it.
    karst_gpu_idle(gpu);
    gpu->vk.vkDestroyFramebuffer(gpu->device, target->framebuffer, NULL);
    target->framebuffer = VK_NULL_HANDLE;
    target->depth.format = DEPTH_FORMAT;
    target->depth.usage = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    target->colour.format = COLOUR_FORMAT;
    target->colour.usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    TRY(karst_gpu_image_resize(gpu, &target->depth, extent));
    TRY(pass->has_colour ? karst_gpu_image_resize(gpu, &target->colour, extent) : KARST_OK);
    const VkImageView views[] = {target->depth.view, target->colour.view};
    const VkFramebufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = gpu->drawing.render_pass,
        .attachmentCount = 1U + pass->has_colour,
        .pAttachments = views,
        .width = extent.width,
        .height = extent.height,
        .layers = 1,
    };
    TRY_VULKAN(gpu->vk.vkCreateFramebuffer(gpu->device, &info, NULL, &target->framebuffer),
               "create a framebuffer");
    return karst_gpu_begin(gpu);
}

karst_result karst_gpu_begin_pass(karst_gpu *gpu, const gpu_pass *pass) {
    if (!gpu->info.draws) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "the Vulkan device \"%s\" cannot draw triangles",
                    gpu->info.name);
    }
    gpu_drawing *drawing = &gpu->drawing;
    gpu_target *target = &drawing->targets[pass->has_colour];
    VkRenderPass *render_pass = &target->passes[pass->keeps_colour][pass->keeps_depth];
    TRY(*render_pass ? KARST_OK : create_render_pass(gpu, pass, render_pass));
    drawing->pass = *pass;
    drawing->render_pass = *render_pass;
    drawing->result = KARST_OK;
    TRY(provide_target(gpu, target, pass));

    static const VkClearValue zeros[2];
    const VkRenderPassBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = *render_pass,
        .framebuffer = target->framebuffer,
        .renderArea.extent = {pass->width, pass->height},
        .clearValueCount = 1U + pass->has_colour,
        .pClearValues = zeros,
    };
    const VkViewport viewport = {0, 0, (float)pass->width, (float)pass->height, 0, 1};
    VkCommandBuffer commands = karst_gpu_commands(gpu);
    gpu->vk.vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    gpu->vk.vkCmdSetViewport(commands, 0, 1, &viewport);
    gpu->vk.vkCmdSetScissor(commands, 0, 1, &info.renderArea);
    gpu->vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, gpu->layout, 0, 1,
                                    &gpu->set, 0, NULL);
    return KARST_OK;
}

karst_result karst_gpu_end_pass(karst_gpu *gpu) {
    gpu->vk.vkCmdEndRenderPass(karst_gpu_commands(gpu));
    return gpu->drawing.result;
}

static void copy_out(karst_gpu *gpu, const gpu_image *image, VkImageAspectFlags aspect,
                     const karst_gpu_buffer *buffer, uint64_t offset) {
    const VkBufferImageCopy copy = {
        .bufferOffset = offset,
        .imageSubresource = {.aspectMask = aspect, .layerCount = 1},
        .imageExtent = {gpu->drawing.pass.width, gpu->drawing.pass.height, 1},
    };
    gpu->vk.vkCmdCopyImageToBuffer(karst_gpu_commands(gpu), image->handle, RESTING, buffer->handle,
                                   1, &copy);
    karst_gpu_barrier(gpu);
}

void karst_gpu_copy_colour(karst_gpu *gpu, const karst_gpu_buffer *buffer, uint64_t offset) {
    copy_out(gpu, &gpu->drawing.targets[true].colour, VK_IMAGE_ASPECT_COLOR_BIT, buffer, offset);
}

void karst_gpu_copy_depth(karst_gpu *gpu, const karst_gpu_buffer *buffer, uint64_t offset) {
    copy_out(gpu, &gpu->drawing.targets[gpu->drawing.pass.has_colour].depth,
             VK_IMAGE_ASPECT_DEPTH_BIT, buffer, offset);
}

void karst_gpu_targets_release(karst_gpu *gpu) {
    for (size_t i = 0; i < COUNT_OF(gpu->drawing.targets); i++) {
        gpu_target *target = &gpu->drawing.targets[i];
        gpu->vk.vkDestroyFramebuffer(gpu->device, target->framebuffer, NULL);
        for (size_t kept = 0; kept < 4; kept++) {
            gpu->vk.vkDestroyRenderPass(gpu->device, target->passes[kept / 2][kept % 2], NULL);
        }
        karst_gpu_image_release(gpu, &target->colour);
        karst_gpu_image_release(gpu, &target->depth);
        *target = (gpu_target){0};
    }
}
