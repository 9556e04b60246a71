// Reads a GPU mesh back: its counts and times, and its triangles.
#include "base/error.h"
#include "base/options.h"
#include "mesh/output.h"
#include "render/gpu_mesh.h"
#include "render/renderer.h"

#include <math.h>

enum { PIECE_BYTES = 3 << 20 }; // Whole vertices, and whole triangles.

static karst_result fetch(const karst_gpu_mesh *mesh, device_address from, size_t size, void *to) {
    return karst_gpu_read(mesh->renderer->gpu, mesh->buffer, gpu_mesh_offset(mesh, from), size, to);
}

karst_result karst_gpu_mesh_read_stats(karst_gpu_mesh *mesh, karst_gpu_mesh_stats *stats) {
    REQUIRE(mesh);
    karst_gpu *gpu = mesh->renderer->gpu;
    const field_arguments *arguments = &mesh->arguments;
    karst_gpu_mesh_stats ours = {0};
    TRY(karst_options_read(&ours, sizeof ours, stats, "karst_gpu_mesh_stats"));
    TRY(karst_gpu_submit(gpu));
    field_counts counts;
    TRY(fetch(mesh, arguments->counts, sizeof counts, &counts));
    ours = (karst_gpu_mesh_stats){.vertices = counts.vertices,
                                  .triangles = counts.triangles,
                                  .brushes = MAX(arguments->layer_count, 1) - 1,
                                  .uploaded_bytes = mesh->uploaded_bytes,
                                  .upload_ms = karst_gpu_span_ms(gpu, SPAN_UPLOAD),
                                  .survey_ms = karst_gpu_span_ms(gpu, SPAN_SURVEY),
                                  .evaluate_ms = karst_gpu_span_ms(gpu, SPAN_EVALUATE),
                                  .extract_ms = karst_gpu_span_ms(gpu, SPAN_EXTRACT)};
    karst_options_write(stats, stats->size, &ours, sizeof ours);
    if (counts.vertices > arguments->vertex_capacity ||
        counts.triangles > arguments->triangle_capacity) {
        return FAIL(KARST_ERROR_LIMIT,
                    "the GPU mesh is full: the surface has %u vertices and %u triangles, and "
                    "`vertex_capacity` and `triangle_capacity` are %u and %u",
                    counts.vertices, counts.triangles, arguments->vertex_capacity,
                    arguments->triangle_capacity);
    }
    return KARST_OK;
}

// As shaders/octahedral.glsl does.
static void unpack_normal(uint32_t word, float normal[3]) {
    float square[2];
    for (int i = 0; i < 2; i++) {
        square[i] = (float)((int32_t)((word >> 12 * i & 0xFFF) ^ 0x800) - 0x800) / 0x7FF;
    }
    float z = 1 - fabsf(square[0]) - fabsf(square[1]);
    float x = square[0] - copysignf(fminf(z, 0), square[0]);
    float y = square[1] - copysignf(fminf(z, 0), square[1]);
    float length = sqrtf(x * x + y * y + z * z);
    normal[0] = x / length;
    normal[1] = y / length;
    normal[2] = z / length;
}

static void store_vertex(karst_mesh *output, size_t index, field_vertex vertex) {
    output->positions[3 * index] = vertex.position.x;
    output->positions[3 * index + 1] = vertex.position.y;
    output->positions[3 * index + 2] = vertex.position.z;
    if (output->normals) {
        unpack_normal(vertex.look, output->normals + 3 * index);
    }
    if (output->materials) {
        output->materials[index] = (karst_material)(vertex.look >> 24);
    }
}

static karst_result copy_out(const karst_gpu_mesh *mesh, karst_gpu_mesh_stats stats, void *piece,
                             karst_mesh *output) {
    const field_vertex *vertices = piece;
    bool fits = mesh_add_vertices(output, stats.vertices);
    for (size_t done = 0, count; fits && done < stats.vertices; done += count) {
        count = MIN(stats.vertices - done, PIECE_BYTES / sizeof *vertices);
        TRY(fetch(mesh, mesh->arguments.vertices + done * sizeof *vertices,
                  count * sizeof *vertices, piece));
        for (size_t i = 0; i < count; i++) {
            store_vertex(output, done + i, vertices[i]);
        }
    }
    size_t indices = 3 * (size_t)stats.triangles;
    for (size_t done = 0, count; done < indices; done += count) {
        count = MIN(indices - done, PIECE_BYTES / sizeof(uint32_t));
        TRY(fetch(mesh, mesh->arguments.indices + done * sizeof(uint32_t), count * sizeof(uint32_t),
                  piece));
        karst_mesh_add_indices(output, piece, count);
    }
    return KARST_OK;
}

karst_result karst_gpu_mesh_read(karst_gpu_mesh *mesh, karst_mesh *copy) {
    karst_mesh output;
    TRY(karst_mesh_open(&output, copy));
    karst_gpu_mesh_stats stats = {.size = sizeof stats};
    TRY(karst_gpu_mesh_read_stats(mesh, &stats));
    void *piece = karst_allocate(&mesh->renderer->heap, PIECE_BYTES);
    if (!piece) {
        return FAIL_MEMORY();
    }
    karst_result result = copy_out(mesh, stats, piece, &output);
    karst_release(&mesh->renderer->heap, piece, PIECE_BYTES);
    TRY(result);
    return karst_mesh_close(&output, copy);
}
