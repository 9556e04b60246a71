// What a GPU mesh is made of.
#ifndef KARST_RENDER_GPU_MESH_H
#define KARST_RENDER_GPU_MESH_H

#include "gpu/draw.h"
#include "render/field_program.h"
#include "render/passes.h"

#include <karst/gpu_mesh.h>

// An update's timers, whose labels follow the frame's.
enum { SPAN_BEFORE = PASS_COUNT, SPAN_UPLOAD, SPAN_SURVEY, SPAN_EVALUATE, SPAN_EXTRACT };

// Choices that change an update's time, and not its mesh.
typedef struct gpu_mesh_tuning {
    bool surveys;
    bool shares_registers; // They are in shared memory, if they are few enough.
    uint32_t quads;        // Fours of samples to a thread: 1 or 2.
} gpu_mesh_tuning;

struct karst_gpu_mesh {
    karst_renderer *renderer;
    karst_gpu_buffer *buffer; // Holds all that `arguments` points to.
    field_arguments arguments;
    gpu_mesh_tuning tuning;
    field_program program;
    ARRAY(field_step) sent_base; // The base field's steps, as the GPU has them.
    device_address palette_address;
    uint32_t palette[KARST_MAX_FIELD_MATERIALS + 1]; // As the GPU has it.
    uint32_t uploaded_bytes;
    bool mesh_shaders;
};

static inline uint64_t gpu_mesh_offset(const karst_gpu_mesh *mesh, device_address address) {
    return address - karst_gpu_address(mesh->buffer);
}

// In an open pass, at the place that an instance_record gives. Set all of the style but its code.
void karst_gpu_mesh_draw(const karst_gpu_mesh *mesh, const raster_lens *clip,
                         device_address instance, gpu_style style);

#endif
