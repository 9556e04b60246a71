// Meshing a field directly, at any resolution and with no world. The field says where the surface
// cuts each edge between samples, and its gradient is the normal, so creases stay sharp.
//
// Any thread may call these. Their working memory comes from the field's allocator.
#ifndef KARST_FIELD_MESH_H
#define KARST_FIELD_MESH_H

#include <karst/mesh.h>
#include <karst/sculpt.h>

// A field cut into cubes, which stand in for the voxels of karst/mesh.h. To close the surface at
// the edge of a region, intersect the field with it.
typedef struct karst_field_cells {
    uint32_t size;
    const karst_field *field;
    double cell;                     // A cube's edge, in the field's units. 1.
    double corner[3];                // Where cell (0, 0, 0) starts. 0.
    bool is_exhaustive;              // Prunes nothing. The mesh is the same.
    const karst_brush_tape *brushes; // Takes the place of `field`. Optional.
} karst_field_cells;

KARST_API void karst_field_cells_init(karst_field_cells *cells, size_t size);

// A field, cut into cubes whose edge is `cell` of its units.
static inline karst_field_cells karst_field_cells_of(const karst_field *field, double cell) {
    karst_field_cells cells;
    karst_field_cells_init(&cells, sizeof cells);
    cells.field = field;
    cells.cell = cell;
    return cells;
}

// A brush tape is meshed with a band of this many cells.
#define KARST_SCULPT_BAND 2

// A brush tape, cut into cubes of that edge.
static inline karst_field_cells karst_brush_tape_cells(const karst_brush_tape *brushes,
                                                       double cell) {
    karst_field_cells cells = karst_field_cells_of(NULL, cell);
    cells.brushes = brushes;
    return cells;
}

// Fills the block of level 0 whose dimensions, padding and origin `samples` gives, and points it at
// the buffers, which hold a value for each sample. Materials are the field's own numbers.
//
// The block is for karst_mesh_field() and the blocky meshers: only distances next to the surface
// are exact. If bounds show it to be all air or all one material, `samples` is left without data,
// which only karst_mesh_field() takes: with padding, such a block has no faces.
// `distances` may be NULL for a blocky mesher, but not with a brush tape.
KARST_API karst_result karst_field_block(const karst_field_cells *cells, karst_samples *samples,
                                         float *distances, karst_material *materials);

// As karst_mesh_smooth(), for such a block, with or without data. Positions are in cells.
KARST_API karst_result karst_mesh_field(const karst_field_cells *cells,
                                        const karst_samples *samples, karst_mesher mesher,
                                        karst_mesh *mesh);

#endif
