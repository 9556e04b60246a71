// Rasterising. A pass draws into the device's own target, which is then copied out to buffers, so
// that all other work stays in compute. Depth is reversed: it starts at 0, and greater is nearer.
// Vertex shaders pull what they need by device address, and see the same constants as dispatches.
#ifndef KARST_GPU_DRAW_H
#define KARST_GPU_DRAW_H

#include "gpu/gpu.h"

enum { GPU_COLOUR_BYTES = 16, GPU_INDIRECT_DRAW_BYTES = 20 };

typedef struct gpu_pass {
    uint32_t width, height;
    bool has_colour;                // Four words a pixel, which start as zeros.
    bool keeps_colour, keeps_depth; // As the last pass of this kind and size left them.
} gpu_pass;

typedef struct gpu_code {
    const uint32_t *words; // SPIR-V, which outlives the device.
    size_t bytes;
} gpu_code;

#define CODE(name) ((gpu_code){karst_##name##_words, sizeof karst_##name##_words})

// Fronts are counter-clockwise.
typedef enum gpu_sides { SIDES_FRONT, SIDES_BACK, SIDES_BOTH } gpu_sides;

// All that a pipeline is compiled from.
typedef struct gpu_style {
    gpu_code vertex, fragment; // The second is left out of a pass without colour.
    uint32_t constants[GPU_SPECIALISATIONS];
    gpu_sides sides;
    uint32_t kept_words;  // A bit for each word of the colour that is left as it is.
    bool lines;           // Only the triangles' edges. Needs `draws_lines`.
    bool has_mesh_shader; // In `vertex`. It needs `has_mesh_shaders`, and an indirect draw.
} gpu_style;

typedef struct gpu_draw {
    gpu_style style;
    const void *arguments;
    size_t argument_bytes;
    const karst_gpu_buffer *indices;    // Of 32 bits. NULL draws the vertices in order.
    uint32_t first, count;              // Of the indices, or else of the vertices.
    uint32_t first_instance, instances; // 0 instances count as 1.
    // If set, it holds Vulkan's command for the draw in place of those four.
    const karst_gpu_buffer *indirect;
    uint64_t indirect_offset;
    // If not 0, it holds up to this many indexed commands, and their number at `count_offset`.
    // Needs `draws_lists`.
    uint32_t most_commands;
    uint64_t count_offset;
} gpu_draw;

// Opens a pass, which sees all earlier commands. Only draws may follow until it ends. It waits for
// the GPU if the target has to grow.
karst_result karst_gpu_begin_pass(karst_gpu *gpu, const gpu_pass *pass);

// A style is compiled when it is first drawn. A failure comes up at the end of the pass.
void karst_gpu_draw(karst_gpu *gpu, const gpu_draw *draw);

// Later commands see all that the pass did.
karst_result karst_gpu_end_pass(karst_gpu *gpu);

// Each copies the last pass's pixels to packed rows in a buffer, and records a barrier.
void karst_gpu_copy_colour(karst_gpu *gpu, const karst_gpu_buffer *buffer, uint64_t offset);
void karst_gpu_copy_depth(karst_gpu *gpu, const karst_gpu_buffer *buffer, uint64_t offset);

#endif
