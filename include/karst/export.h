// Meshing a region of any size into one closed surface in a file, a few blocks at a time.
#ifndef KARST_EXPORT_H
#define KARST_EXPORT_H

#include <karst/mesh_file.h>

#define KARST_MAX_EXPORT_BLOCKS (1 << 24) // Of 64 cells a side.

// Where samples come from: a world, a field, or anything else. All but `release` are called from
// several threads at once.
typedef struct karst_block_source {
    uint32_t size;
    void *user;
    // Fills the block of level 0 that `samples` describes, as packed arrays, and points `samples`
    // at the buffers that it used. All outside `region` must be air. `materials` has room for
    // 16-bit ids; `distances` has room for floats, and is NULL for a blocky mesher. A block with no
    // surface in it may be left without data. If it uses `fills`, which is NULL unless a material
    // is liquid, then the liquids are meshed by karst_mesh_liquids(), and distances are the
    // ground's.
    karst_result (*sample)(void *user, karst_box region, karst_samples *samples,
                           karst_material *materials, void *distances, uint8_t *fills);
    // Optional. Stands in for karst_mesh_smooth(), for a source that knows more than its samples.
    karst_result (*mesh_smooth)(void *user, const karst_samples *samples, karst_mesher mesher,
                                karst_mesh *mesh);
    // Optional. Names a box of the region that was sampled long ago, while no other call runs.
    // Boxes overlap, so some of its samples may be asked for again.
    karst_result (*release)(void *user, karst_box box);
} karst_block_source;

// What to mesh, and how.
typedef struct karst_export_desc {
    uint32_t size;
    const karst_block_source *source;
    karst_box region;    // In cells. All outside it counts as air.
    karst_mesher mesher; // KARST_MESHER_GREEDY. With an atlas, culled faces are textured.
    // Greedy quads stay two triangles each, which is fewer but not closed. False.
    bool t_junctions;
    int32_t atlas_columns, atlas_rows; // For an atlas, which needs a blocky mesher. 16.
    // The share of the triangles to keep, if that moves the surface by no more than about
    // `simplify_error` cells. The memory for it is meshoptimizer's own. 1, and 0.5.
    float simplify, simplify_error;
    uint32_t workers;               // Threads beside the caller's. The file is the same. 0.
    const karst_task_system *tasks; // Optional. Stands in for those threads.
    const karst_progress *progress; // Optional.
} karst_export_desc;

KARST_API void karst_export_init(karst_export_desc *desc, size_t size);

static inline karst_export_desc karst_export_defaults(void) {
    karst_export_desc desc;
    karst_export_init(&desc, sizeof desc);
    return desc;
}

// What an export wrote.
typedef struct karst_export_report {
    uint32_t size;
    uint64_t vertices, triangles; // As karst_mesh_writer_vertices() counts them.
    double mesh_seconds;          // In the meshers, added up over the threads.
} karst_export_report;

// Writes the file at `path`, whole or not at all. `file` gives its format, scale and materials, and
// may be NULL; its `bounds` and `normals` are chosen here. Liquids, and what can be seen through,
// get closed surfaces of their own. `report` may be NULL, or must have its `size` set. Any thread.
KARST_API karst_result karst_export(const char *path, const karst_export_desc *desc,
                                    const karst_mesh_writer_desc *file,
                                    karst_export_report *report);

// The same with a world as the `source`, and with its materials. A NULL `desc` takes all of
// karst_world_extent(), as cubes or a smooth world's surface, and a NULL `file` is in metres.
// Unless the whole region is loaded, it passes through memory, and karst_world_unload() is called
// on it.
KARST_API karst_result karst_world_export(karst_world *world, const char *path,
                                          const karst_export_desc *desc,
                                          const karst_mesh_writer_desc *file,
                                          karst_export_report *report);

#endif
