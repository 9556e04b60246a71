// What C and GLSL agree on from radiance to the screen. Both languages include this file.
#ifndef KARST_RENDER_COMPOSE_SHARED_H
#define KARST_RENDER_COMPOSE_SHARED_H

#include "render/shared.h"

#ifndef GL_core_profile
typedef struct canvas canvas;
typedef struct overlay_item overlay_item;
typedef struct overlay_arguments overlay_arguments;
typedef struct brush_arguments brush_arguments;
typedef struct bloom_level bloom_level;
typedef struct bloom_arguments bloom_arguments;
typedef struct exposure_arguments exposure_arguments;
typedef struct tone_arguments tone_arguments;
typedef struct scale_arguments scale_arguments;
typedef struct depth_arguments depth_arguments;
#endif

// The traced pixel under the centre of a finished frame's pixel, along one axis.
#define NEAREST_TRACED(pixel, traced_size, size) ((2 * (pixel) + 1) * (traced_size) / (2 * (size)))

#define SCALE_GROUP 64 // Columns that a workgroup scales up, and the traced rows that it walks.
#define SCALE_ROWS 8
#define BIN_WIDTH 16 // The overlay is sorted into bins of these many pixels.
#define BIN_HEIGHT 8
#define BINS_IN_GROUP 4
#define GLYPH_COLUMNS 5
#define GLYPH_ROWS 9
#define LEFT_COLUMNS 3

// A line, or a glyph's grid of dots. A rectangle is a glyph of one large dot.
struct overlay_item {
    float x, y;
    float across, down;         // The way to a line's other end, or the size of a dot.
    uint left_dots, right_dots; // Column by column: the first LEFT_COLUMNS, and the others.
    uint colour;
    float reach; // How far from its axis a line fades to nothing. 0 for dots.
};

// A rectangle of an image with a word for each pixel.
struct canvas {
    device_address first; // Its top left pixel.
    uint width, height;
    uint stride;
    uint unused;
};

struct overlay_arguments {
    canvas target;
    device_address items;
    device_address bins;
    uint bin_count;
};

#define BRUSH_TINT 1U  // The surfaces that lie in the shape.
#define BRUSH_SHAPE 2U // The shape itself, in the air.
#define BRUSH_GHOST 4U // A stamp's voxels.

// The voxels of a box that lie within `radius` of a segment.
struct brush_arguments {
    ivec3 low; // From the eye's voxel.
    uint colour;
    ivec3 size;
    uint shows; // BRUSH_*.
    vec3 start; // From the centre of the lowest voxel.
    float radius;
    vec3 axis;
    uint cell_shift;
    uint left, top, right, bottom; // The traced pixels that it may cover.
    device_address exposure;
    device_address cells; // Of a stamp's ghost.
};

#define BLOOM_CELL 4 // Traced pixels along the side of a cell of the finest level.
#define BLOOM_LEVELS 8
#define BLOOM_GATHER 0U // The steps of bloom.comp.
#define BLOOM_HALVE 1U
#define BLOOM_SUM 2U

// Cells of radiance. Each level's are twice as large as those of the one before, and follow them.
struct bloom_level {
    device_address cells;
    uint width, height;
};

struct bloom_arguments {
    bloom_level source, target;
    float shares[BLOOM_LEVELS]; // Of the glow, that each level gives.
};

// A view's exposure is two floats: the factor, and the stops that the eye has adapted to.
#define EXPOSURE_BYTES 8

struct exposure_arguments {
    device_address exposure;
    float manual;                 // 0 to follow the view.
    float factor;                 // On either.
    float to_darker, to_brighter; // The share of the way that this frame goes.
};

#define TONE_WIDTH 16 // The workgroup of tone.comp.
#define TONE_HEIGHT 8

struct tone_arguments {
    canvas target;
    device_address exposure;
    bloom_level glow;
    device_address history, next_history; // Light, and the weight of all that went into it.
    float bloom;
    uint remembers; // Whether `history` holds the last frame.
};

struct scale_arguments {
    canvas source, target;
};

struct depth_arguments {
    canvas target;
    float near_plane;
};

#endif
