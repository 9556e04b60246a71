// Mesh files: reading and writing binary glTF, OBJ, PLY and STL.
//
// Paths are UTF-8. A message about a file starts with its name, and for text its line. Axes and
// units are kept as they are, and triangles are counter-clockwise.
#ifndef KARST_MESH_FILE_H
#define KARST_MESH_FILE_H

#include <karst/mesh_check.h>

// Each can be read and written.
typedef enum karst_mesh_format {
    KARST_MESH_UNKNOWN,
    KARST_MESH_GLB,
    KARST_MESH_OBJ,
    KARST_MESH_PLY,
    KARST_MESH_STL,
} karst_mesh_format;

// The format that a path's extension stands for, in any letter case. Any thread.
KARST_API karst_mesh_format karst_mesh_format_of(const char *path);

// Reading -----------------------------------------------------------------------------------------

#define KARST_MAX_MESH_FILE_BYTES 0xFFFFFFFFU // Of a file that is read.

// All the triangles of a file, with polygons cut up and a scene's transforms applied. It never
// changes once it has been read, so threads may share it.
typedef struct karst_mesh_file karst_mesh_file;

// Reads the file at `path`, in the format of its extension. The caller owns it. `allocator` is
// copied, and may be NULL for the C library's; the JSON parser's own memory is malloc()'s.
KARST_API karst_result karst_mesh_file_load(const char *path, const karst_allocator *allocator,
                                            karst_mesh_file **file);

// The same for a file in memory, which messages call `name`. An OBJ's MTL files are not looked for.
KARST_API karst_result karst_mesh_file_parse(const void *bytes, size_t size,
                                             karst_mesh_format format, const char *name,
                                             const karst_allocator *allocator,
                                             karst_mesh_file **file);

// NULL is allowed.
KARST_API void karst_mesh_file_destroy(karst_mesh_file *file);

// The file's vertices, unwelded, as `positions`, and 32-bit `indices`. The file owns them.
KARST_API const karst_mesh *karst_mesh_file_mesh(const karst_mesh_file *file);

// What to add to the positions. It is zero unless the mesh is so far away that floats would blur
// it.
KARST_API void karst_mesh_file_origin(const karst_mesh_file *file, double origin[3]);

// Four bytes for each of the mesh's indices: the sRGB colour and the alpha at that corner, from its
// vertex, face or material, and white where it has none. Textures are not read. NULL if the file
// has no colours at all. The file owns them.
KARST_API const uint8_t *karst_mesh_file_colours(const karst_mesh_file *file);

// Writing -----------------------------------------------------------------------------------------

// What is written is offset + scale * position. glTF is to be in metres.
typedef struct karst_mesh_writer_desc {
    uint32_t size;
    karst_mesh_format format; // KARST_MESH_UNKNOWN, for that of the path's extension.
    double scale;             // From 1e-9 to 1e9. 1.
    double offset[3];
    // Where the mesh will lie, if that is known. Far from the origin, glTF then stores positions
    // from the middle, and PLY stores doubles. A vertex that a format's floats would move by more
    // than 1/256 of `scale` fails with KARST_ERROR_LIMIT.
    karst_box bounds;
    bool normals; // Whether every piece brings normals. False.
    // By material id. One past the end is the default. Copied.
    const karst_material_desc *materials;
    size_t material_count;
    // glTF: the path of a PNG file to embed, in place of the colours. Every piece then brings
    // `uvs`.
    const char *atlas;
    // With these, `uvs` count tiles as those of greedy quads do, and each triangle repeats its
    // material's tile for the face that it turns to. Without, they are places in the atlas. 0.
    int32_t atlas_columns, atlas_rows;
    // OBJ: writes the materials to an MTL file of the same name, in place of vertex colours. False.
    bool material_library;
    const karst_allocator *allocator; // Optional. Copied.
} karst_mesh_writer_desc;

KARST_API void karst_mesh_writer_init(karst_mesh_writer_desc *desc, size_t size);

static inline karst_mesh_writer_desc karst_mesh_writer_defaults(void) {
    karst_mesh_writer_desc desc;
    karst_mesh_writer_init(&desc, sizeof desc);
    return desc;
}

// Takes a mesh piece by piece, and keeps it in a nameless file on the output's disk, so that its
// size is not bound by memory. One thread at a time.
typedef struct karst_mesh_writer karst_mesh_writer;

// The caller owns the writer. Nothing appears at `path` before karst_mesh_writer_finish(). `desc`
// may be NULL for the defaults.
KARST_API karst_result karst_mesh_writer_create(const char *path,
                                                const karst_mesh_writer_desc *desc,
                                                karst_mesh_writer **writer);

// Adds a mesh whose positions are from `origin`. Without `materials` it is all material 1.
// Vertices outside `interior`, which is from `origin` too, are joined to equal ones of other
// pieces; with NULL none are. After a failure the writer can only be destroyed.
KARST_API karst_result karst_mesh_writer_add(karst_mesh_writer *writer, const karst_mesh *mesh,
                                             karst_int3 origin, const karst_box *interior);

// Says that no later piece joins those from before the previous call, whose vertices can then leave
// memory. Call it after each layer of blocks.
KARST_API void karst_mesh_writer_next_layer(karst_mesh_writer *writer);

// What the file holds so far. A vertex counts once for each material or normal that the format
// needs it with, and in STL once for each triangle.
KARST_API uint64_t karst_mesh_writer_vertices(const karst_mesh_writer *writer);
KARST_API uint64_t karst_mesh_writer_triangles(const karst_mesh_writer *writer);

// Makes the file appear, whole or not at all. The writer can then only be counted and destroyed.
KARST_API karst_result karst_mesh_writer_finish(karst_mesh_writer *writer);

// NULL is allowed.
KARST_API void karst_mesh_writer_destroy(karst_mesh_writer *writer);

#endif
