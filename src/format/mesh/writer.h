// The mesh writer, as its formats see it. It hands them each new vertex and each triangle, a
// material at a time, and they encode those into four streams that they put in order at the end.
#ifndef KARST_FORMAT_MESH_WRITER_H
#define KARST_FORMAT_MESH_WRITER_H

#include "base/map.h"
#include "format/image.h"
#include "format/mesh/printer.h"
#include "format/mesh/spool.h"

#include <karst/mesh_file.h>

enum { STREAM_VERTICES, STREAM_NORMALS, STREAM_UVS, STREAM_TRIANGLES, STREAM_COUNT };

enum { MAX_RECORD_BYTES = 192 }; // That a vertex or a triangle adds to one stream.

// Vertices that are numbered together, and their triangles.
typedef struct mesh_part {
    spool_stream streams[STREAM_COUNT];
    uint32_t vertex_count;
    uint64_t triangle_count;
    float low[3], high[3]; // For glTF.
} mesh_part;

// Where tiles repeat, each material has a variant for each face, as each may have its own image.
enum { FACE_VARIANTS = 6 };

typedef struct mesh_material {
    karst_material_desc desc;
    bool is_used;
    uint32_t image;       // Of the atlas.
    mesh_part part;       // If each material has its own.
    uint32_t first, last; // Its triangles in the piece at hand, counted from 1.
} mesh_material;

typedef struct mesh_atlas {
    karst_picture pixels; // If its tiles repeat.
    karst_bytes files;    // The PNG files to embed, which end at `ends`.
    ARRAY(size_t) ends;
} mesh_atlas;

typedef struct file_vertex {
    double position[3]; // In the file's units.
    float normal[3], uv[2];
    uint32_t material;
} file_vertex;

// Where a format writes, in room that has been made for it.
typedef struct mesh_cursor {
    uint8_t *next[STREAM_COUNT];
    mesh_part *part;
} mesh_cursor;

typedef struct mesh_encoder {
    const char *name;
    bool has_parts; // One for each material.
    uint64_t max_bytes;
    // Optional. Comes before each run of triangles of one material.
    void (*begin_run)(const karst_mesh_writer *writer, karst_material material, mesh_cursor *out);
    // Both refuse what their numbers cannot hold. A format without `vertex` gets `corners` for
    // each triangle, and any other gets `indices`.
    karst_result (*vertex)(const karst_mesh_writer *writer, const file_vertex *vertex,
                           mesh_cursor *out);
    karst_result (*triangle)(const karst_mesh_writer *writer, const uint32_t indices[3],
                             const file_vertex corners[3], mesh_cursor *out);
    // Writes what comes before the streams. It may write other files.
    karst_result (*print_header)(const karst_mesh_writer *writer, karst_printer *header);
} mesh_encoder;

// What a vertex of the piece at hand has become.
typedef struct vertex_place {
    const mesh_part *part;
    uint32_t index;
} vertex_place;

struct karst_mesh_writer {
    karst_heap heap;
    karst_mesh_writer_desc desc; // Without its pointers.
    const mesh_encoder *encoder;
    char path[PATH_SIZE];
    bool is_spent;
    bool is_far;      // Floats would blur the mesh.
    double centre[3]; // Of a mesh that is far, in the file's units, or else zero.
    bool has_atlas;
    mesh_atlas atlas;
    size_t variants;                // 1, or FACE_VARIANTS.
    ARRAY(mesh_material) materials; // By id, and then by variant.
    mesh_part whole;                // If the materials have no parts.
    uint64_t vertex_count, triangle_count;
    karst_spool spool;
    karst_map seams, older_seams; // From the hash of a vertex to its index plus one.

    // For the piece at hand.
    ARRAY(uint32_t) present;
    ARRAY(uint32_t) next_triangles; // Of the same material, counted from 1.
    ARRAY(vertex_place) places;
    karst_bytes records[STREAM_COUNT];
};

static inline bool writer_repeats_tiles(const karst_mesh_writer *writer) {
    return writer->variants == FACE_VARIANTS;
}

// Load the atlas once the materials are known, and finish it once the triangles are.
karst_result karst_atlas_load(karst_mesh_writer *writer, const char *path);
karst_result karst_atlas_finish(karst_mesh_writer *writer);
void karst_atlas_release(karst_mesh_writer *writer);

extern const mesh_encoder karst_glb_encoder;
extern const mesh_encoder karst_obj_encoder;
extern const mesh_encoder karst_ply_encoder;
extern const mesh_encoder karst_stl_encoder;

// Gives the format that a description asks for.
karst_result karst_writer_format(const char *path, const karst_mesh_writer_desc *desc,
                                 karst_mesh_format *format);

// Extends the table with default materials until it holds an id.
karst_result karst_writer_know_material(karst_mesh_writer *writer, karst_material material);

// Fails if the file cannot take another piece, or be finished.
karst_result karst_writer_check_unspent(const karst_mesh_writer *writer);

karst_result karst_writer_fail_too_long(const karst_mesh_writer *writer);

// Rounds `position` less `centre` to floats, unless that would move it too far.
karst_result karst_writer_narrow(const karst_mesh_writer *writer, const double position[3],
                                 const double centre[3], float narrowed[3]);

#endif
