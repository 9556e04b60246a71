// The mesher of liquids, which goes up through a block a layer at a time.
//
// A wet cell is a box whose four upper corners have heights of their own. Each height follows from
// the four columns around it, so the boxes fit together, and the faces between them are left out.
#ifndef KARST_MESH_LIQUID_H
#define KARST_MESH_LIQUID_H

#include "mesh/block.h"

#include <karst/quads.h>

enum {
    FULL_CELL = 255, // Heights count from a cell's floor, as fill levels do.
    DEEPEST_FILM = 4,
};

typedef struct liquid_cell {
    karst_material liquid; // Air where it is dry.
    uint8_t fill;
    bool is_wall;   // Ground that hides a face. It is wet only as part of a smooth shore.
    bool is_lidded; // It is full up to more liquid or to a roof, or is the shore of such a cell.
    uint8_t steps;  // Of a shore, from the liquid itself.
    uint8_t ground; // Of a shore: the height of the ground in it.
    uint8_t faces;  // A bit for each karst_face that it shows.
} liquid_cell;

typedef struct liquid_corner {
    karst_material liquid; // Air until it has been worked out.
    uint8_t height;
    bool is_vertex;           // Of a rectangle in the plane that is being meshed.
    int16_t slope_x, slope_z; // In heights over two cells.
} liquid_corner;

// Like faces of some cells of a layer.
typedef struct liquid_patch {
    uint32_t first;
    uint16_t width, depth; // Along x and z.
} liquid_patch;

// A layer has the block's samples and a rim of air, with x running fastest. A corner has the index
// of the cell whose lowest it is.
typedef struct liquid_sweep {
    karst_block block;
    karst_blocky_desc desc;
    uint32_t flags;
    karst_mesh output;

    uint32_t pitch, layer_size;
    int32_t y; // Of `layer`, in the block's samples.
    liquid_cell *below, *layer, *above;
    liquid_corner *corners;
    uint32_t *numbers; // One for each cell: the queue of a shore, and then the faces' likenesses.
    liquid_patch *patches;
} liquid_sweep;

static inline bool has_shores(const liquid_sweep *sweep) {
    return (sweep->flags & KARST_SMOOTH_SHORES) != 0;
}

// The index in a layer of the block's sample (x, z).
static inline uint32_t cell_index(const liquid_sweep *sweep, int32_t x, int32_t z) {
    return (uint32_t)(z + 1) * sweep->pitch + (uint32_t)(x + 1);
}

// liquid_layers.c ---------------------------------------------------------------------------------

// Reads the layer at any y, and says whether it is wet anywhere.
bool karst_liquid_read_layer(const liquid_sweep *sweep, int32_t y, liquid_cell *cells);

void karst_liquid_find_corner(const liquid_sweep *sweep, uint32_t index, karst_material liquid);

// A corner of a cell that is wet with this liquid.
static inline liquid_corner corner_at(const liquid_sweep *sweep, uint32_t index,
                                      karst_material liquid) {
    if (sweep->corners[index].liquid != liquid) {
        karst_liquid_find_corner(sweep, index, liquid);
    }
    return sweep->corners[index];
}

// liquid_faces.c ----------------------------------------------------------------------------------

// Meshes one face of all the cells of the layer that show it.
void karst_liquid_mesh_faces(liquid_sweep *sweep, karst_face face);

#endif
