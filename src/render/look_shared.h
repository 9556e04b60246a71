// What C and GLSL agree on about primary visibility: hits, layers, contours and the atlas.
// render/shared.h includes it.
#ifndef KARST_RENDER_LOOK_SHARED_H
#define KARST_RENDER_LOOK_SHARED_H

#define LOOK_FACE 0U
#define LOOK_TRILINEAR 1U
#define LOOK_GRADIENT 2U
#define LOOK_CONTOUR 3U

// A pixel's hit is the distance along its ray, as a float, and then a word of these fields.
#define HIT_BYTES 8
#define HIT_MATERIAL_BITS 16
#define HIT_FACE_SHIFT 16    // 3 bits: a karst_face, or FACE_PATCH.
#define HIT_OUTCOME_SHIFT 19 // 2 bits: a karst_ray_outcome.
#define HIT_SIZE_SHIFT 21    // 4 bits: the cell is 2^n voxels a side.
// The low two bits of the cell's x, y and z. They settle which cell the distance leads to.
#define HIT_CELL_SHIFT 25
#define HIT_CUT_AWAY 0x80000000U // The ray passed through solid before it came to air.

#define FACE_NONE 6U
#define FACE_PATCH 7U // Inside the cell. The surface pass turns it into the nearest face.
#define OUTCOME_MISSED 0U
#define OUTCOME_HIT 1U
#define OUTCOME_UNLOADED 2U

#define MAX_LAYERS 4 // Of translucent voxels, that a pixel keeps apart.
#define LAYER_BYTES 8
#define LAYER_NORMAL_BYTES 4

// What the walk heeds beside the ground. Each includes the one before.
#define MEDIA_NONE 0U
#define MEDIA_TRANSLUCENT 1U
#define MEDIA_LIQUIDS 2U

// A lattice is a brick as the contour look draws it. It starts as a brick does, with the cells and
// the mask of the voxels in which a ray may stop. Then come an opaque material with
// LATTICE_VARIED; a translucent or liquid one, the medium; the bits of the cells that hold nothing
// else; and a value for each of the 9³ voxel corners, which is negative under the surface.
//
// A row of corners along x is four words of three 10-bit values, which overlap by one. So any
// voxel's eight corners are in four words, at fixed strides.
#define LATTICE 0x40000000U // In a slot, beside POINTER.
#define LATTICE_FLAGS_OFFSET 72
#define LATTICE_MEDIUM_OFFSET 76
#define LATTICE_FLOODED_OFFSET 80
#define LATTICE_ROWS_OFFSET 96
#define LATTICE_EDGE 9
#define LATTICE_BYTES (LATTICE_ROWS_OFFSET + 16 * LATTICE_EDGE * LATTICE_EDGE)
#define LATTICE_ZERO 512        // What is stored for a corner on the surface.
#define LATTICE_VARIED 0x10000U // More than one opaque material lies around.
// A word's last two bits are for two voxels. In a wet one, the medium fills what the patch leaves.
#define LATTICE_WET_SHIFT 30

#define CONTOUR_LEVELS 6 // In coarser ones, a finer level may cover part of a cell.
#define SURVEY_GROUP 128

struct look_constants {
    device_address hits;
    device_address layers;
    device_address atlas; // Each tile's mips in turn, from the largest, as sRGB words.
    uint tile_count;
    uint tile_shift;    // A tile is 2^n texels a side.
    uint drawn_entries; // Where the windows that point to lattices start in the pool, or 0.
    uint cuts_away;     // The eye is in an opaque voxel, or outside the world.
    float detail;
    uint layer_count; // That `layers` has room for.
};

// A chunk whose drawn entry is to be made again.
struct contour_job {
    ivec3 corner; // Its lowest voxel, in frame space.
    uint level;
    uint entry; // In the windows.
    uint slots; // Its 512 drawn slots, in the pool.
    // The box of bricks whose lattices are stale, as four bits an axis: the lowest, and the end.
    uint low, high;
};

#define JOB_IS_NEW 0x1000U  // In `low`: its slots hold nothing yet.
#define JOB_RETIRES 0x2000U // In `low`: it only gives back its lattices.

struct contour_arguments {
    device_address jobs;
    device_address tasks;  // An indirect dispatch, and then the bricks that it builds.
    device_address spares; // A stack of the places for lattices that are free.
    uint slab;             // In the pool, for contour_stock.comp.
    uint unused;
};

#endif
