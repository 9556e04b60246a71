// A mesh file while it is read. Each format adds vertices and polygons, in any order, and those are
// cut into triangles at the end. Nothing is allocated for a count that a file only claims.
#ifndef KARST_FORMAT_MESH_READER_H
#define KARST_FORMAT_MESH_READER_H

#include "base/bytes.h"
#include "format/mesh/words.h"

#include <karst/mesh_file.h>

typedef struct read_colour {
    uint8_t rgba[4]; // sRGB.
    bool is_set;
} read_colour;

typedef struct read_vertex {
    double position[3];
    read_colour colour;
} read_vertex;

typedef struct read_face {
    uint32_t corner_count;
    read_colour colour; // For the corners whose vertices have none.
} read_face;

typedef struct mesh_reader {
    karst_heap *heap;
    const char *name;
    bool is_on_disk; // `name` is a path.
    karst_reader bytes;
    karst_text text;
    word_reader words;   // Its line is that of a failure, or 0 in a binary file.
    bool has_named_file; // The failure's message needs no more.

    ARRAY(read_vertex) vertices;
    ARRAY(uint32_t) corners;
    ARRAY(read_face) faces;
    size_t used_corners; // By the faces so far.
    size_t triangle_count;
    bool has_colours;
} mesh_reader;

struct karst_mesh_file {
    karst_heap heap;
    karst_mesh mesh;
    double origin[3];
    ARRAY(float) positions;
    ARRAY(uint32_t) indices;
    karst_bytes colours;
};

karst_result karst_read_glb(mesh_reader *in);
karst_result karst_read_obj(mesh_reader *in);
karst_result karst_read_ply(mesh_reader *in);
karst_result karst_read_stl(mesh_reader *in);

// Decodes the first `size` bytes, and starts `words` on them.
karst_result karst_reader_decode(mesh_reader *in, size_t size);

// Refuses a missing word too. `what` names it.
karst_result karst_reader_number(word found, const char *what, double *value);

karst_result karst_reader_add_vertex(mesh_reader *in, const read_vertex *vertex);

// The format must see to it that the vertex exists by the end.
karst_result karst_reader_add_corner(mesh_reader *in, uint32_t vertex);

// Makes a polygon of the corners since the last.
karst_result karst_reader_end_face(mesh_reader *in, read_colour colour);

// Adds the triangle that ends a strip's first `count` vertices, unless two of them are the same.
karst_result karst_reader_add_from_strip(mesh_reader *in, const uint32_t last[3], size_t count,
                                         read_colour colour);

// Fills the file's indices and colours. It needs its positions.
karst_result karst_reader_cut_faces(const mesh_reader *in, karst_mesh_file *file);

#endif
