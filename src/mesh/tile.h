// Tiles: up to 64³ cells and the layer around them as planes of bits, which is all that the blocky
// meshers see of bricks or of a caller's array.
//
// A plane is a stack of sheets, from -1 to 64. A sheet is a square of cells (u, v), again from -1
// to 64: word v holds u from 0 to 63, and the columns at u = -1 and 64 are kept aside as strings of
// bits. A tile is loaded with (u, v, sheet) = (x, y, z), and turned to mesh the other two axes.
#ifndef KARST_MESH_TILE_H
#define KARST_MESH_TILE_H

#include "mesh/block.h"
#include "voxel/brick.h"

#include <karst/quads.h>

enum {
    TILE_CELLS = 64,
    TILE_BRICKS = TILE_CELLS / KARST_BRICK_SIZE + 2,
    TILE_ALIGNMENT = 64,
    MATERIAL_BITS = 16,

    // Words of a sheet, from its row 0. A side has its v from 0 to 63 in the word named here, -1 at
    // the top of the word before, and 64 at the bottom of the word after.
    SHEET_START = -4,
    SHEET_LOW_SIDE = -3,
    SHEET_HIGH_SIDE = TILE_CELLS + 2,
    SHEET_WORDS = TILE_CELLS + 8,
    PLANE_WORDS = (TILE_CELLS + 2) * SHEET_WORDS,

    // The planes are: what is not air; one for each bit of the material that varies, which may hold
    // anything where there is air; and, unless all is opaque, what is opaque and what translucent.
    MAX_PLANES = 1 + MATERIAL_BITS + 2,

    // Quads are packed after this many sheets, or sooner if this many rows have any.
    BATCH_SHEETS = 16,
    BATCH_ROWS = 96,
    BATCH_WORDS = BATCH_SHEETS * SHEET_WORDS,
    BATCH_QUADS = (BATCH_ROWS + TILE_CELLS) * TILE_CELLS,
};

// What a first look at the cells finds.
typedef struct karst_tile_survey {
    uint32_t any_bits, common_bits; // Of the materials other than air.
    bool has_air;
} karst_tile_survey;

// Where quads go. Without `drain` they are written to `quads` while they fit, and always counted.
typedef struct karst_quad_sink {
    karst_quad *quads;
    size_t capacity, count;
    void (*drain)(void *user, const karst_quad *quads, size_t count);
    void *user;
} karst_quad_sink;

// The bricks at some y and z.
typedef struct karst_brick_row {
    karst_brick bricks[TILE_BRICKS]; // By x, from -1.
    bool is_uniform; // Those from 0 to 7 are one material, and only the first is set.
} karst_brick_row;

// What is kept of some sheets between merging their faces and packing their quads. Rows are indexed
// as in a plane, from the first sheet's row 0. A run of faces is marked by its last cell.
typedef struct karst_quad_batch {
    uint64_t starts[BATCH_WORDS];  // The first cell of each run.
    uint64_t stacked[BATCH_WORDS]; // The runs that continue a quad from the row before.
    // Whether the cell in front of (u - 1, v), and of (u + 1, v), is opaque. These are planes.
    uint64_t left[BATCH_WORDS], right[BATCH_WORDS];
    uint64_t occlusion[BATCH_WORDS][TILE_CELLS / 8]; // A byte for each cell.

    // A queue of rows, each with the runs that begin a quad and are not packed yet. A place has the
    // row's position, as in a packed quad, in its low half, and its index in its high half.
    uint64_t runs[BATCH_QUADS], places[BATCH_QUADS];
    karst_quad quads[BATCH_QUADS];
} karst_quad_batch;

typedef struct karst_tile_scratch {
    uint64_t loaded[MAX_PLANES * PLANE_WORDS], turned[MAX_PLANES * PLANE_WORDS];
    karst_quad_batch batch;
    karst_brick_row brick_rows[TILE_BRICKS][TILE_BRICKS]; // By z and y, each from -1.
    uint8_t occlusion_table[16][16][16];
    uint8_t vertex_marks[TILE_CELLS + 1][TILE_CELLS + 1][TILE_CELLS + 1];
} karst_tile_scratch;

typedef struct karst_tile {
    const karst_blocky_desc *desc;
    karst_tile_scratch *scratch;
    karst_quad_sink *sink;
    int32_t low[3], high[3]; // The cells to mesh. Only they and the layer around them are loaded.
    int32_t offset[3];       // Is added to the quads' positions.

    // These follow from the survey.
    karst_material common_bits;
    uint32_t bit_count;
    uint8_t bits[MATERIAL_BITS]; // Those that vary, rising.
    bool all_opaque;
} karst_tile;

// The inner loops, for each instruction set. All give the same quads in the same order.
typedef struct karst_tile_kernels {
    // `first` is the sample that is the tile's cell (0, 0, 0).
    karst_tile_survey (*survey_samples)(const karst_tile *tile, const karst_block *block,
                                        const int32_t first[3]);
    void (*load_samples)(const karst_tile *tile, const karst_block *block, const int32_t first[3]);
    void (*load_bricks)(const karst_tile *tile); // From the scratch memory's `brick_rows`.
    void (*mesh)(const karst_tile *tile);
} karst_tile_kernels;

extern const karst_tile_kernels karst_tile_reference;
extern const karst_tile_kernels karst_tile_avx2;

const karst_tile_kernels *karst_tile_kernels_here(void);

// Reads a caller's options into whole ones, and checks them.
karst_result karst_blocky_read(const karst_blocky_desc *theirs, karst_blocky_desc *desc);

// The cells of a box that can have faces: all of them, or one layer for a transition.
karst_box karst_blocky_cells(const karst_blocky_desc *desc, karst_box box);

void karst_tile_set_cells(karst_tile *tile, karst_box cells);

// Chooses the planes. Returns false if the tile can have no faces.
bool karst_tile_plan(karst_tile *tile, karst_tile_survey survey);

// Meshes the cells of a block that lie in the tile whose lowest cell is `corner`.
void karst_tile_mesh_block(karst_tile *tile, const karst_block *block, karst_int3 corner);

karst_result karst_blocky_open_block(karst_block *block, const karst_samples *samples);

// Checks and aligns a caller's scratch memory.
karst_result karst_blocky_scratch(void *memory, size_t size, karst_tile_scratch **scratch);

static inline karst_box block_inner_cells(const karst_block *block) {
    karst_int3 samples = {block->dimensions[0], block->dimensions[1], block->dimensions[2]};
    return (karst_box){{0, 0, 0}, int3_subtract(samples, int3_splat(2 * block->padding))};
}

// A karst_opacity, perhaps with KARST_AS_LIQUID.
static inline uint32_t blocky_opacity(const karst_blocky_desc *desc, uint32_t material) {
    return desc->opacities && material < desc->material_count ? desc->opacities[material]
                                                              : KARST_OPAQUE;
}

static inline uint32_t tile_opaque_plane(const karst_tile *tile) {
    return tile->all_opaque ? 0 : 1 + tile->bit_count;
}

static inline uint32_t tile_plane_count(const karst_tile *tile) {
    return 1 + tile->bit_count + (tile->all_opaque ? 0 : 2);
}

// The bricks that hold the cells and the layer around them.
static ALWAYS_INLINE karst_box tile_bricks(const karst_tile *tile) {
    karst_box around = {{tile->low[0] - 1, tile->low[1] - 1, tile->low[2] - 1},
                        {tile->high[0] + 1, tile->high[1] + 1, tile->high[2] + 1}};
    return box_coarsen(around, BRICK_SHIFT);
}

// Row 0 of a sheet.
static ALWAYS_INLINE uint64_t *sheet_at(uint64_t *planes, uint32_t plane, int32_t sheet) {
    return planes + (ptrdiff_t)plane * PLANE_WORDS + (ptrdiff_t)(sheet + 1) * SHEET_WORDS -
           SHEET_START;
}

// Bit v of a side.
static ALWAYS_INLINE uint64_t side_bit(const uint64_t *side, int32_t v) {
    return side[v >> 6] >> (v & 63) & 1;
}

// For the sheets along an axis, the axes that u and v stand for. Ground is mostly level, so with y
// as v it fills few rows.
static ALWAYS_INLINE int u_axis(int axis) {
    return axis == 0 ? 2 : 0;
}

static ALWAYS_INLINE int v_axis(int axis) {
    return axis == 1 ? 2 : 1;
}

// Whether a packed quad's width, and not its height, runs along u.
static ALWAYS_INLINE bool width_is_along_u(int axis) {
    return u_axis(axis) == (axis + 1) % 3;
}

// The bits from `low` to before `high`, which is greater.
static ALWAYS_INLINE uint64_t bits_between(int32_t low, int32_t high) {
    return UINT64_MAX >> (TILE_CELLS - high + low) << low;
}

// Empties the sheets that a loader is about to fill in part.
static inline void tile_clear(const karst_tile *tile) {
    size_t sheets = (size_t)tile->high[2] - (size_t)tile->low[2] + 2;
    memset(sheet_at(tile->scratch->loaded, 0, tile->low[2] - 1) + SHEET_START, 0,
           sheets * SHEET_WORDS * sizeof(uint64_t));
}

#endif
