// The stream of commands: a ring of batches, each with its own part of the staging memory.
#include "base/bits.h"
#include "gpu/device.h"

#include <string.h>

enum { STAGING_ALIGNMENT = 4, UPLOAD_PIECE = GPU_STAGING_BYTES / 4 };

karst_result karst_gpu_semaphore_create(karst_gpu *gpu, VkSemaphore *semaphore) {
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    return karst_gpu_check(gpu->vk.vkCreateSemaphore(gpu->device, &info, NULL, semaphore),
                           "create a semaphore");
}

static karst_result allocate_part(karst_gpu *gpu, gpu_batch *batch) {
    TRY(ARRAY_RESERVE(gpu->heap, &batch->parts, batch->parts.count + 1));
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = batch->pool,
        .commandBufferCount = 1,
    };
    VkCommandBuffer *part = &batch->parts.items[batch->parts.count];
    TRY_VULKAN(gpu->vk.vkAllocateCommandBuffers(gpu->device, &info, part),
               "allocate a command buffer");
    batch->parts.count++;
    return KARST_OK;
}

static VkCommandBuffer last_part(const gpu_batch *batch) {
    return batch->parts.items[batch->parts.count - 1];
}

static void keep_parts(karst_gpu *gpu, gpu_batch *batch, size_t count) {
    while (batch->parts.count > count) {
        gpu->vk.vkFreeCommandBuffers(gpu->device, batch->pool, 1,
                                     &batch->parts.items[--batch->parts.count]);
    }
}

static karst_result begin_part(karst_gpu *gpu, VkCommandBuffer part) {
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    TRY_VULKAN(gpu->vk.vkBeginCommandBuffer(part, &info), "record commands");
    gpu->vk.vkCmdBindDescriptorSets(part, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->layout, 0, 1,
                                    &gpu->set, 0, NULL);
    return KARST_OK;
}

karst_result karst_gpu_add_part(karst_gpu *gpu) {
    gpu_batch *batch = &gpu->batches[gpu->current];
    TRY(allocate_part(gpu, batch));
    karst_result result = begin_part(gpu, last_part(batch));
    if (result != KARST_OK) {
        keep_parts(gpu, batch, batch->parts.count - 1);
    }
    return result;
}

static karst_result batch_init(karst_gpu *gpu, gpu_batch *batch) {
    VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
        .queueFamilyIndex = gpu->family,
    };
    TRY_VULKAN(gpu->vk.vkCreateCommandPool(gpu->device, &pool, NULL, &batch->pool),
               "create a command pool");
    TRY(allocate_part(gpu, batch));
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    TRY_VULKAN(gpu->vk.vkCreateFence(gpu->device, &fence, NULL, &batch->done), "create a fence");
    TRY(karst_gpu_semaphore_create(gpu, &batch->acquired));
    VkQueryPoolCreateInfo queries = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = GPU_MAX_MARKS,
    };
    TRY_VULKAN(gpu->vk.vkCreateQueryPool(gpu->device, &queries, NULL, &batch->timestamps),
               "create the GPU timers");
    return karst_gpu_buffer_create_in(gpu, MEMORY_UPLOAD, GPU_STAGING_BYTES, "the staging ring",
                                      &batch->staging);
}

karst_result karst_gpu_batches_init(karst_gpu *gpu) {
    for (uint32_t i = 0; i < GPU_BATCHES; i++) {
        TRY(batch_init(gpu, &gpu->batches[i]));
    }
    return karst_gpu_buffer_create_in(gpu, MEMORY_READBACK, GPU_STAGING_BYTES, "reading back",
                                      &gpu->readback);
}

void karst_gpu_batches_release(karst_gpu *gpu) {
    for (uint32_t i = 0; i < GPU_BATCHES; i++) {
        gpu_batch *batch = &gpu->batches[i];
        gpu->vk.vkDestroyCommandPool(gpu->device, batch->pool, NULL);
        ARRAY_RELEASE(gpu->heap, &batch->parts);
        gpu->vk.vkDestroyFence(gpu->device, batch->done, NULL);
        gpu->vk.vkDestroySemaphore(gpu->device, batch->acquired, NULL);
        gpu->vk.vkDestroyQueryPool(gpu->device, batch->timestamps, NULL);
        karst_gpu_buffer_destroy(gpu, batch->staging);
    }
    karst_gpu_buffer_destroy(gpu, gpu->readback);
}

static void lock_queue(const karst_gpu *gpu) {
    if (gpu->host.desc.lock_queue) {
        gpu->host.desc.lock_queue(gpu->host.desc.user);
    }
}

static void unlock_queue(const karst_gpu *gpu) {
    if (gpu->host.desc.unlock_queue) {
        gpu->host.desc.unlock_queue(gpu->host.desc.user);
    }
}

void karst_gpu_idle(karst_gpu *gpu) {
    lock_queue(gpu);
    gpu->vk.vkQueueWaitIdle(gpu->queue); // A failure comes up again at the next submission.
    unlock_queue(gpu);
}

// Waits for a batch and keeps its times. Batches are retired oldest first.
static VkResult retire(karst_gpu *gpu, gpu_batch *batch, uint64_t nanoseconds) {
    if (!batch->running) {
        return VK_SUCCESS;
    }
    VkResult result = gpu->vk.vkWaitForFences(gpu->device, 1, &batch->done, VK_TRUE, nanoseconds);
    if (result != VK_SUCCESS) {
        return result;
    }
    batch->running = false;
    if (batch->marks < 2) {
        return VK_SUCCESS;
    }
    gpu->tick_count = batch->marks;
    memcpy(gpu->labels, batch->labels, sizeof gpu->labels);
    return gpu->vk.vkGetQueryPoolResults(gpu->device, batch->timestamps, 0, batch->marks,
                                         sizeof gpu->ticks, gpu->ticks, sizeof gpu->ticks[0],
                                         VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

static VkResult retire_all(karst_gpu *gpu, uint64_t nanoseconds) {
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < GPU_BATCHES && result == VK_SUCCESS; i++) {
        result = retire(gpu, &gpu->batches[(gpu->current + i) % GPU_BATCHES], nanoseconds);
    }
    return result;
}

karst_result karst_gpu_wait(karst_gpu *gpu) {
    TRY_VULKAN(retire_all(gpu, UINT64_MAX), "finish a frame");
    return karst_gpu_check_validation(gpu);
}

karst_result karst_gpu_begin(karst_gpu *gpu) {
    if (gpu->recording) {
        return KARST_OK;
    }
    gpu_batch *batch = &gpu->batches[gpu->current];
    TRY_VULKAN(retire(gpu, batch, UINT64_MAX), "finish a frame");
    TRY_VULKAN(gpu->vk.vkResetFences(gpu->device, 1, &batch->done), "reset a fence");
    keep_parts(gpu, batch, 1);
    TRY_VULKAN(gpu->vk.vkResetCommandPool(gpu->device, batch->pool, 0), "reset a command pool");
    TRY(begin_part(gpu, last_part(batch)));
    gpu->recording = true;
    batch->staged = 0;
    batch->marks = 0;
    batch->filled = VK_NULL_HANDLE;
    gpu->vk.vkCmdResetQueryPool(last_part(batch), batch->timestamps, 0, GPU_MAX_MARKS);
    karst_gpu_barrier(gpu);
    karst_gpu_mark(gpu, 0); // The first mark ends no span.
    return KARST_OK;
}

VkCommandBuffer karst_gpu_commands(karst_gpu *gpu) {
    gpu_batch *batch = &gpu->batches[gpu->current];
    if (gpu->copy_count > 0) {
        gpu->vk.vkCmdCopyBuffer(last_part(batch), batch->staging->handle, gpu->copy_target,
                                gpu->copy_count, gpu->copies);
        gpu->copy_count = 0;
    }
    return last_part(batch);
}

karst_result karst_gpu_submit(karst_gpu *gpu) {
    if (!gpu->recording) {
        return KARST_OK;
    }
    gpu_batch *batch = &gpu->batches[gpu->current];
    gpu->recording = false;
    gpu->has_lost_batch = true;
    karst_gpu_commands(gpu);
    TRY(karst_gpu_launch_held(gpu, batch->parts.items));
    for (size_t i = 0; i < batch->parts.count; i++) {
        TRY_VULKAN(gpu->vk.vkEndCommandBuffer(batch->parts.items[i]), "record commands");
    }
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .waitSemaphoreCount = batch->filled ? 1 : 0,
        .pWaitSemaphores = &batch->acquired,
        .pWaitDstStageMask = &batch->acquired_stage,
        .commandBufferCount = (uint32_t)batch->parts.count,
        .pCommandBuffers = batch->parts.items,
        .signalSemaphoreCount = batch->filled ? 1 : 0,
        .pSignalSemaphores = &batch->filled,
    };
    lock_queue(gpu);
    VkResult submitted = gpu->vk.vkQueueSubmit(gpu->queue, 1, &info, batch->done);
    unlock_queue(gpu);
    TRY_VULKAN(submitted, "submit a frame");
    gpu->has_lost_batch = false;
    batch->running = true;
    gpu->current = (gpu->current + 1) % GPU_BATCHES;
    return karst_gpu_check_validation(gpu);
}

bool karst_gpu_has_lost_batch(const karst_gpu *gpu) {
    return gpu->has_lost_batch;
}

size_t karst_gpu_upload_room(const karst_gpu *gpu) {
    return GPU_STAGING_BYTES - gpu->batches[gpu->current].staged;
}

static void gather_copy(karst_gpu *gpu, VkBuffer target, VkBufferCopy copy) {
    if (gpu->copy_target != target || gpu->copy_count == GPU_MAX_PENDING_COPIES) {
        karst_gpu_commands(gpu);
        gpu->copy_target = target;
    }
    VkBufferCopy *last = gpu->copy_count > 0 ? &gpu->copies[gpu->copy_count - 1] : NULL;
    if (last && last->srcOffset + last->size == copy.srcOffset &&
        last->dstOffset + last->size == copy.dstOffset) {
        last->size += copy.size;
    } else {
        gpu->copies[gpu->copy_count++] = copy;
    }
}

karst_result karst_gpu_upload(karst_gpu *gpu, karst_gpu_buffer *buffer, uint64_t offset,
                              size_t size, void **bytes) {
    if (size > karst_gpu_upload_room(gpu)) {
        TRY(karst_gpu_submit(gpu));
        TRY(karst_gpu_begin(gpu));
    }
    gpu_batch *batch = &gpu->batches[gpu->current];
    gather_copy(gpu, buffer->handle, (VkBufferCopy){batch->staged, offset, size});
    *bytes = batch->staging->mapped + batch->staged;
    batch->staged += align_up(size, STAGING_ALIGNMENT);
    return KARST_OK;
}

karst_result karst_gpu_write(karst_gpu *gpu, karst_gpu_buffer *buffer, uint64_t offset,
                             const void *bytes, size_t size) {
    for (size_t done = 0; done < size; done += UPLOAD_PIECE) {
        size_t piece = MIN(size - done, UPLOAD_PIECE);
        void *staged = NULL;
        TRY(karst_gpu_upload(gpu, buffer, offset + done, piece, &staged));
        memcpy(staged, (const uint8_t *)bytes + done, piece);
    }
    return KARST_OK;
}

karst_result karst_gpu_set_constants(karst_gpu *gpu, const void *constants, size_t size) {
    TRY(karst_gpu_write(gpu, gpu->constants, 0, constants, size));
    karst_gpu_barrier(gpu);
    return KARST_OK;
}

void karst_gpu_fill(karst_gpu *gpu, karst_gpu_buffer *buffer, uint64_t offset, uint64_t size,
                    uint32_t word) {
    gpu->vk.vkCmdFillBuffer(karst_gpu_commands(gpu), buffer->handle, offset, size, word);
}

void karst_gpu_copy(karst_gpu *gpu, karst_gpu_buffer *buffer, uint64_t from, uint64_t to,
                    uint64_t size) {
    gpu->vk.vkCmdCopyBuffer(karst_gpu_commands(gpu), buffer->handle, buffer->handle, 1,
                            &(VkBufferCopy){from, to, size});
}

void karst_gpu_clear(karst_gpu *gpu, karst_gpu_buffer *buffer, uint64_t offset, uint64_t size) {
    karst_gpu_fill(gpu, buffer, offset, size, 0);
}

static void wait_between(karst_gpu *gpu, VkPipelineStageFlags stages, VkAccessFlags accesses) {
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = accesses,
    };
    gpu->vk.vkCmdPipelineBarrier(karst_gpu_commands(gpu),
                                 VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                                     VK_PIPELINE_STAGE_TRANSFER_BIT |
                                     VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
                                 stages, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void karst_gpu_barrier(karst_gpu *gpu) {
    if (!gpu->recording) { // As after an upload that failed between two batches.
        return;
    }
    wait_between(gpu,
                 VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT |
                     VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
                 VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT |
                     VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                     VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
}

void karst_gpu_mark(karst_gpu *gpu, uint32_t label) {
    gpu_batch *batch = &gpu->batches[gpu->current];
    if (gpu->timestamp_mask != 0 && batch->marks < GPU_MAX_MARKS) {
        batch->labels[batch->marks] = label;
        gpu->vk.vkCmdWriteTimestamp(karst_gpu_commands(gpu), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                    batch->timestamps, batch->marks++);
    }
}

double karst_gpu_span_ms(karst_gpu *gpu, uint32_t label) {
    retire_all(gpu, 0); // A failure comes up again at the next wait.
    uint64_t ticks = 0;
    for (uint32_t i = 1; i < gpu->tick_count; i++) {
        if (gpu->labels[i] == label) {
            ticks += (gpu->ticks[i] - gpu->ticks[i - 1]) & gpu->timestamp_mask;
        }
    }
    return (double)ticks * gpu->tick_ms;
}

karst_result karst_gpu_read(karst_gpu *gpu, const karst_gpu_buffer *buffer, uint64_t offset,
                            size_t size, void *bytes) {
    for (size_t done = 0; done < size; done += GPU_STAGING_BYTES) {
        VkBufferCopy copy = {offset + done, 0, MIN(size - done, GPU_STAGING_BYTES)};
        TRY(karst_gpu_begin(gpu));
        karst_gpu_barrier(gpu);
        gpu->vk.vkCmdCopyBuffer(karst_gpu_commands(gpu), buffer->handle, gpu->readback->handle, 1,
                                &copy);
        wait_between(gpu, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
        gpu->batches[gpu->current].marks = 0;
        TRY(karst_gpu_submit(gpu));
        TRY(karst_gpu_wait(gpu));
        memcpy((uint8_t *)bytes + done, gpu->readback->mapped, copy.size);
    }
    return KARST_OK;
}
