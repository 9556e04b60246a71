// Writes binary STL, which has neither shared vertices nor colours.
#include "format/mesh/writer.h"
#include "mesh/indexed.h"

#include <math.h>

static karst_result put_triangle(const karst_mesh_writer *writer, const uint32_t indices[3],
                                 const file_vertex corners[3], mesh_cursor *out) {
    (void)indices;
    float facet[4][3]; // The normal, and then the corners.
    for (int k = 0; k < 3; k++) {
        TRY(karst_writer_narrow(writer, corners[k].position, (const double[3]){0}, facet[k + 1]));
    }
    double cross[3];
    triangle_cross(facet[1], facet[2], facet[3], cross);
    double length = sqrt(dot_product(cross, cross));
    for (int axis = 0; axis < 3; axis++) {
        facet[0][axis] = length > 0 ? (float)(cross[axis] / length) : 0;
    }
    uint8_t *next = put_bytes(out->next[STREAM_TRIANGLES], facet, sizeof facet);
    out->next[STREAM_TRIANGLES] = put_bytes(next, "\0", 2);
    return KARST_OK;
}

// The title must not start with "solid", or some programs take the file for text.
static karst_result print_header(const karst_mesh_writer *writer, karst_printer *header) {
    uint32_t count = (uint32_t)writer->triangle_count;
    karst_print(header, "%-80s", "Karst " KARST_VERSION);
    return bytes_append(header->heap, &header->bytes, &count, sizeof count);
}

const mesh_encoder karst_stl_encoder = {
    .name = "STL",
    .max_bytes = UINT64_MAX,
    .triangle = put_triangle,
    .print_header = print_header,
};
