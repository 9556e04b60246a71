// Draws a GPU mesh, with counts that the CPU never sees.
#include "render/gpu_mesh.h"
#include "render/renderer.h"

#include <raster_field_vert.h>
#include <raster_meshlet_mesh.h>

void karst_gpu_mesh_draw(const karst_gpu_mesh *mesh, const raster_lens *clip,
                         device_address instance, gpu_style style) {
    const field_arguments *parts = &mesh->arguments;
    field_draw_arguments arguments = {*clip,          instance,      parts->vertices,
                                      parts->indices, parts->counts, mesh->palette_address};
    style.has_mesh_shader = mesh->mesh_shaders;
    style.vertex = mesh->mesh_shaders ? CODE(raster_meshlet) : CODE(raster_field);
    style.fragment = karst_triangle_code();
    size_t command = mesh->mesh_shaders ? offsetof(field_counts, meshlets_across)
                                        : offsetof(field_counts, indices);
    karst_gpu_draw(mesh->renderer->gpu,
                   &(gpu_draw){style, ARGUMENTS(arguments),
                               .indices = mesh->mesh_shaders ? NULL : mesh->buffer,
                               .indirect = mesh->buffer,
                               .indirect_offset = gpu_mesh_offset(mesh, parts->counts) + command});
}
