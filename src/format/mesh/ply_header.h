// The header of a PLY file: its elements, and which of their properties matter to a mesh.
#ifndef KARST_FORMAT_MESH_PLY_HEADER_H
#define KARST_FORMAT_MESH_PLY_HEADER_H

#include "format/mesh/reader.h"

enum { PLY_MAX_ELEMENTS = 32, PLY_MAX_PROPERTIES = 256 };

typedef enum ply_encoding { PLY_TEXT, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } ply_encoding;

typedef enum ply_kind { PLY_VERTICES, PLY_FACES, PLY_STRIPS, PLY_OTHERS } ply_kind;

typedef enum ply_role {
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_ALPHA,
    PLY_CORNERS,
    PLY_NO_ROLE,
} ply_role;

typedef struct ply_type {
    const char *names[2];
    size_t size;
    bool is_signed, is_real;
    double full; // A colour's brightest value.
} ply_type;

typedef struct ply_property {
    const ply_type *type;
    const ply_type *count_type; // NULL unless it is a list.
    ply_role role;
} ply_property;

typedef struct ply_element {
    ply_kind kind;
    uint32_t count;
    size_t first, end; // Its properties.
    uint32_t roles;    // A bit for each.
} ply_element;

typedef struct ply_header {
    ply_encoding encoding;
    ply_element elements[PLY_MAX_ELEMENTS];
    ply_property properties[PLY_MAX_PROPERTIES];
    size_t element_count, property_count;
    uint32_t vertex_count;
} ply_header;

// Leaves `words` or `bytes`, as the encoding needs, at the start of the data.
karst_result karst_read_ply_header(mesh_reader *in, ply_header *header);

#endif
