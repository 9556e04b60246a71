// The thin layer over Vulkan: a device, buffers, compute programs and one stream of commands.
//
// Shaders reach buffers by their device addresses, so no limit on a storage binding applies, and
// the only binding is a block of constants at set 0, binding 0. A dispatch's own arguments are push
// constants. One thread at a time.
#ifndef KARST_GPU_GPU_H
#define KARST_GPU_GPU_H

#include "base/heap.h"

#include <karst/gpu.h>

enum {
    GPU_STAGING_BYTES = 4 << 20, // What one batch of commands can upload.
    GPU_CONSTANTS_BYTES = 4096,
    GPU_ARGUMENT_BYTES = 128,
    GPU_SPECIALISATIONS = 8,
    GPU_MAX_MARKS = 128,
    GPU_NAME_SIZE = 256,
};

typedef struct karst_gpu karst_gpu;
typedef struct karst_gpu_buffer karst_gpu_buffer;

typedef struct karst_gpu_info {
    char name[GPU_NAME_SIZE];
    bool software, integrated;
    bool presents;
    // What gpu/draw.h can do: anything at all, lists of indirect draws, lines, and fragments that
    // count in a buffer.
    bool draws, draws_lists, draws_lines, counts;
    bool has_mesh_shaders;
    uint64_t memory_bytes; // Of the device's largest heap.
    uint64_t max_buffer_bytes;
} karst_gpu_info;

// All zero gives the best device, without a window.
typedef struct karst_gpu_desc {
    const char *name; // Part of a device's name.
    bool validate;
    const karst_window_desc *surface;
    const struct karst_vulkan_desc *host; // The game's device, in place of all the above.
} karst_gpu_desc;

karst_result karst_gpu_create(karst_heap *heap, karst_gpu_desc desc, karst_gpu **gpu);

// Buffers from karst_gpu_buffer_create() must have been destroyed. NULL is allowed.
void karst_gpu_destroy(karst_gpu *gpu);

// Finishes all commands, frees every room and forgets the last frame's times. The programs stay.
void karst_gpu_start_afresh(karst_gpu *gpu);

const karst_gpu_info *karst_gpu_describe(const karst_gpu *gpu);

// The memory of all its buffers and images.
uint64_t karst_gpu_held_bytes(const karst_gpu *gpu);

// Resources. Destroying one waits for the commands that were submitted, and NULL is allowed
// --------

// `purpose` names the buffer in messages.
karst_result karst_gpu_buffer_create(karst_gpu *gpu, uint64_t size, const char *purpose,
                                     karst_gpu_buffer **buffer);
void karst_gpu_buffer_destroy(karst_gpu *gpu, karst_gpu_buffer *buffer);

// For a shader's buffer_reference.
uint64_t karst_gpu_address(const karst_gpu_buffer *buffer);

// Commands, which are recorded between karst_gpu_begin() and karst_gpu_submit()
// --------------------

// Opens a batch, unless one is open. It waits if two batches are still running.
karst_result karst_gpu_begin(karst_gpu *gpu);

// Starts the open batch, if there is one. If one of its programs does not compile, none of it runs.
karst_result karst_gpu_submit(karst_gpu *gpu);

// Whether the last batch that was closed, here or by a call that needed room, failed to start.
bool karst_gpu_has_lost_batch(const karst_gpu *gpu);

// Waits for all that was submitted.
karst_result karst_gpu_wait(karst_gpu *gpu);

// Gives room in the staging ring for bytes that will be copied to a buffer. Fill it before the next
// call. A full batch is submitted, and another begun. Uploads between two barriers must not
// overlap.
karst_result karst_gpu_upload(karst_gpu *gpu, karst_gpu_buffer *buffer, uint64_t offset,
                              size_t size, void **bytes);

// Uploads any number of bytes, in pieces.
karst_result karst_gpu_write(karst_gpu *gpu, karst_gpu_buffer *buffer, uint64_t offset,
                             const void *bytes, size_t size);

// A buffer that grows when it is asked to, and is destroyed with the device. Zero it to start.
typedef struct gpu_room {
    karst_gpu_buffer *buffer;
    uint64_t address;
    uint64_t bytes;
} gpu_room;

static inline void swap_rooms(gpu_room pair[2]) {
    gpu_room first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

// Gives a room at least this size. Growing it waits for the GPU, and leaves it all zeros.
karst_result karst_gpu_provide(karst_gpu *gpu, gpu_room *room, uint64_t bytes, const char *purpose);

// The bytes that can still be uploaded in this batch.
size_t karst_gpu_upload_room(const karst_gpu *gpu);

// Uploads the block of constants that every later program sees, and then a barrier.
karst_result karst_gpu_set_constants(karst_gpu *gpu, const void *constants, size_t size);

// Repeats a word over a range whose ends are multiples of 4.
void karst_gpu_fill(karst_gpu *gpu, karst_gpu_buffer *buffer, uint64_t offset, uint64_t size,
                    uint32_t word);
void karst_gpu_clear(karst_gpu *gpu, karst_gpu_buffer *buffer, uint64_t offset, uint64_t size);

// Copies a range within a buffer, to one that it does not overlap.
void karst_gpu_copy(karst_gpu *gpu, karst_gpu_buffer *buffer, uint64_t from, uint64_t to,
                    uint64_t size);

// Makes later commands wait for earlier ones, and see what they wrote. Each batch starts with one.
void karst_gpu_barrier(karst_gpu *gpu);

// One run of a compute program.
typedef struct gpu_dispatch {
    const uint32_t *words; // SPIR-V, which outlives the device.
    size_t bytes;
    uint32_t constants[GPU_SPECIALISATIONS]; // The values of the specialisation constants, by id.
    const void *arguments;
    size_t argument_bytes;
    uint32_t groups[3];               // A y or z of 0 counts as 1.
    const karst_gpu_buffer *indirect; // If set, it holds the three counts instead.
    uint64_t indirect_offset;
    bool overlaps; // The next command need not wait for this one.
} gpu_dispatch;

// These fill a gpu_dispatch's code, from an embedded shader, and its arguments, from a struct.
#define SHADER(name) .words = karst_##name##_words, .bytes = sizeof karst_##name##_words
#define ARGUMENTS(value) .arguments = &(value), .argument_bytes = sizeof(value)

// Records a dispatch, and then a barrier. A program is compiled for each set of constants, at the
// latest by the submission of the first batch that runs it, and lasts as long as the device.
karst_result karst_gpu_run(karst_gpu *gpu, const gpu_dispatch *dispatch);

// Has the next submission compile a program, whose first run would otherwise stall a later frame.
karst_result karst_gpu_foresee(karst_gpu *gpu, const gpu_dispatch *dispatch);

// How many threads a submission may start, to compile its programs side by side. None at first.
void karst_gpu_set_helpers(karst_gpu *gpu, uint32_t threads);

// Ends a span of time, which began at the mark before or at the start of the batch.
void karst_gpu_mark(karst_gpu *gpu, uint32_t label);

// The sum of the spans with a label, in milliseconds, in the newest finished batch that had marks.
// It does not wait.
double karst_gpu_span_ms(karst_gpu *gpu, uint32_t label);

// Records the way of a buffer of sRGB pixels to the surface, as a batch's last work. A window that
// is minimised, hidden or changing may miss the frame, which is no failure.
karst_result karst_gpu_show(karst_gpu *gpu, const karst_gpu_buffer *colours, uint32_t width,
                            uint32_t height, bool vsync);

// Presents what the batch that was just submitted has to show, if anything.
karst_result karst_gpu_present(karst_gpu *gpu);

// Submits what is recorded, waits, and copies a range of a buffer out. That batch is not timed.
karst_result karst_gpu_read(karst_gpu *gpu, const karst_gpu_buffer *buffer, uint64_t offset,
                            size_t size, void *bytes);

#endif
