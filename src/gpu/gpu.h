// The thin layer over Vulkan: a device, buffers, compute programs and one stream of commands.
//
// Shaders reach buffers by their device addresses, so no limit on a storage binding applies, and
// the only binding is a block of constants at set 0, binding 0. One thread at a time.
#ifndef KARST_GPU_GPU_H
#define KARST_GPU_GPU_H

#include "base/heap.h"

#include <karst/gpu.h>

enum {
    GPU_STAGING_BYTES = 4 << 20, // What one batch of commands can upload.
    GPU_CONSTANTS_BYTES = 4096,
    GPU_MAX_MARKS = 16,
    GPU_NAME_SIZE = 256,
};

typedef struct karst_gpu karst_gpu;
typedef struct karst_gpu_buffer karst_gpu_buffer;
typedef struct karst_gpu_program karst_gpu_program;

typedef struct karst_gpu_info {
    char name[GPU_NAME_SIZE];
    bool software, integrated;
    bool presents;
    uint64_t memory_bytes; // Of the device's largest heap.
    uint64_t max_buffer_bytes;
} karst_gpu_info;

// All zero gives the best device, without a window.
typedef struct karst_gpu_desc {
    const char *name; // Part of a device's name.
    bool validate;
    const karst_surface_desc *surface;
    const struct karst_vulkan_desc *host; // The game's device, in place of all the above.
} karst_gpu_desc;

karst_result karst_gpu_create(karst_heap *heap, karst_gpu_desc desc, karst_gpu **gpu);

// Its buffers and programs must have been destroyed. NULL is allowed.
void karst_gpu_destroy(karst_gpu *gpu);

const karst_gpu_info *karst_gpu_describe(const karst_gpu *gpu);

// Resources. Destroying one waits for the commands that were submitted, and NULL is allowed
// --------

// `purpose` names the buffer in messages.
karst_result karst_gpu_buffer_create(karst_gpu *gpu, uint64_t size, const char *purpose,
                                     karst_gpu_buffer **buffer);
void karst_gpu_buffer_destroy(karst_gpu *gpu, karst_gpu_buffer *buffer);

// For a shader's buffer_reference.
uint64_t karst_gpu_address(const karst_gpu_buffer *buffer);

typedef struct karst_shader {
    const uint32_t *words; // SPIR-V.
    size_t bytes;
} karst_shader;

// `variant` is the value of specialisation constant 0.
karst_result karst_gpu_program_create(karst_gpu *gpu, karst_shader shader, uint32_t variant,
                                      karst_gpu_program **program);
void karst_gpu_program_destroy(karst_gpu *gpu, karst_gpu_program *program);

// Commands, which are recorded between karst_gpu_begin() and karst_gpu_submit()
// --------------------

// Opens a batch, unless one is open. It waits if two batches are still running.
karst_result karst_gpu_begin(karst_gpu *gpu);

// Starts the open batch, if there is one.
karst_result karst_gpu_submit(karst_gpu *gpu);

// Waits for all that was submitted.
karst_result karst_gpu_wait(karst_gpu *gpu);

// Gives room in the staging ring for bytes that will be copied to a buffer. Fill it before the next
// call. A full batch is submitted, and another begun. Uploads between two barriers must not
// overlap.
karst_result karst_gpu_upload(karst_gpu *gpu, karst_gpu_buffer *buffer, uint64_t offset,
                              size_t size, void **bytes);

// The bytes that can still be uploaded in this batch.
size_t karst_gpu_upload_room(const karst_gpu *gpu);

// Uploads the block of constants that every program sees.
karst_result karst_gpu_set_constants(karst_gpu *gpu, const void *constants, size_t size);

// Zeroes a range whose ends are multiples of 4.
void karst_gpu_clear(karst_gpu *gpu, karst_gpu_buffer *buffer, uint64_t offset, uint64_t size);

// Makes later commands wait for earlier ones, and see what they wrote. Each batch starts with one.
void karst_gpu_barrier(karst_gpu *gpu);

// Runs x × y workgroups, and then a barrier.
void karst_gpu_dispatch(karst_gpu *gpu, const karst_gpu_program *program, uint32_t x, uint32_t y);

// Notes the time at which the commands so far are done. Spans lie between one mark and the next.
void karst_gpu_mark(karst_gpu *gpu);

// The span that ends a number of marks before the last, in milliseconds, in the newest finished
// batch that had marks; 0 if there is none. It does not wait.
double karst_gpu_span_ms(karst_gpu *gpu, uint32_t from_last);

// Records the way of a buffer of sRGB pixels to the surface, as a batch's last work. A window that
// is minimised, hidden or changing may miss the frame, which is no failure.
karst_result karst_gpu_show(karst_gpu *gpu, const karst_gpu_buffer *colours, uint32_t width,
                            uint32_t height, bool vsync);

// Presents what the batch that was just submitted has to show, if anything.
karst_result karst_gpu_present(karst_gpu *gpu);

// Submits what is recorded, waits, and copies a range of a buffer out.
karst_result karst_gpu_read(karst_gpu *gpu, const karst_gpu_buffer *buffer, uint64_t offset,
                            size_t size, void *bytes);

#endif
