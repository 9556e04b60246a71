// Writes little-endian PLY, with a colour at each vertex.
#include "format/mesh/writer.h"

static karst_result put_vertex(const karst_mesh_writer *writer, const file_vertex *vertex,
                               mesh_cursor *out) {
    uint8_t *next = out->next[STREAM_VERTICES];
    if (writer->is_far) {
        next = put_bytes(next, vertex->position, sizeof vertex->position);
    } else {
        float position[3];
        TRY(karst_writer_narrow(writer, vertex->position, writer->centre, position));
        next = put_bytes(next, position, sizeof position);
    }
    if (writer->desc.normals) {
        next = put_bytes(next, vertex->normal, sizeof vertex->normal);
    }
    const uint8_t *colour = writer->materials.items[vertex->material].desc.colour;
    out->next[STREAM_VERTICES] = put_bytes(next, colour, 4);
    return KARST_OK;
}

static karst_result put_triangle(const karst_mesh_writer *writer, const uint32_t indices[3],
                                 const file_vertex corners[3], mesh_cursor *out) {
    (void)writer;
    (void)corners;
    uint8_t *next = put_bytes(out->next[STREAM_TRIANGLES], "\3", 1);
    out->next[STREAM_TRIANGLES] = put_bytes(next, indices, 3 * sizeof *indices);
    return KARST_OK;
}

static karst_result print_header(const karst_mesh_writer *writer, karst_printer *header) {
    karst_print(header, "ply\nformat binary_little_endian 1.0\ncomment Karst " KARST_VERSION "\n");
    karst_print(header, "element vertex %u\n", (uint32_t)writer->vertex_count);
    for (int axis = 0; axis < 3; axis++) {
        karst_print(header, "property %s %c\n", writer->is_far ? "double" : "float", 'x' + axis);
    }
    if (writer->desc.normals) {
        karst_print(header, "property float nx\nproperty float ny\nproperty float nz\n");
    }
    karst_print(header, "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                        "property uchar alpha\n");
    karst_print(header, "element face %u\n", (uint32_t)writer->triangle_count);
    karst_print(header, "property list uchar int vertex_indices\nend_header\n");
    return KARST_OK;
}

const mesh_encoder karst_ply_encoder = {
    .name = "PLY",
    .max_bytes = UINT64_MAX,
    .vertex = put_vertex,
    .triangle = put_triangle,
    .print_header = print_header,
};
