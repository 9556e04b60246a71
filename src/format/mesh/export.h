// Meshing one block of an export.
#ifndef KARST_FORMAT_MESH_EXPORT_H
#define KARST_FORMAT_MESH_EXPORT_H

#include "base/bytes.h"

#include <karst/export.h>
#include <karst/quads.h>

enum { BLOCK_CELLS = 64 };

// What is opaque, what can be seen through and the liquids are meshed apart, each as if the others
// were air, so that all are closed.
enum { SHELL_OPAQUE, SHELL_CLEAR, SHELL_LIQUID, SHELL_COUNT };

// What all threads read.
typedef struct export_plan {
    karst_heap *heap;
    karst_export_desc desc;
    karst_block_source source;
    karst_blocky_desc blocky;  // With the tables below.
    uint8_t *opacities;        // For every id. KARST_OPAQUE unless it is in the clear shell.
    uint8_t *liquid_opacities; // The same with KARST_AS_LIQUID, for blocks that have fill levels.
    uint16_t *tiles;
    int32_t padding;
    bool has_clear_materials, has_liquids;
    bool is_smooth, with_normals, with_uvs, welds;
} export_plan;

// One thread's working memory. Zero it to start.
typedef struct export_lane {
    ARRAY(karst_material) materials, clear_materials;
    ARRAY(float) distances;
    karst_bytes fills, scratch;
    uint64_t mesh_nanoseconds;
} export_lane;

// Zero it to start. Its buffers serve block after block.
typedef struct export_shell {
    karst_mesh mesh;
    karst_bytes vertices;
    ARRAY(uint32_t) indices;
} export_shell;

// Positions are from the lowest corner of `cells`.
karst_result karst_export_block(const export_plan *plan, export_lane *lane, karst_box cells,
                                export_shell shells[SHELL_COUNT]);

// Thins a welded mesh's 32-bit indices, and leaves its border and its materials' borders alone.
karst_result karst_simplify(karst_heap *heap, karst_mesh *mesh, float share, float error);

#endif
