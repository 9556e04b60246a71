// Transition cells, after Lengyel's Transvoxel algorithm (2010). Each lies on a cell of a block's
// face, with 3 × 3 samples of the finer level on its outer side and the block's 2 × 2 on its inner.
//
// Lengyel takes the two to agree at the corners. Here they need not: the four edges that link them
// can be crossed too, so a cell has 2^13 cases, and each is derived when it is met.
#include "base/error.h"
#include "base/options.h"
#include "mesh/border.h"
#include "mesh/lanes_plain.h"
#include "mesh/output.h"
#include "mesh/polyhedron.h"
#include "mesh/smooth_kernels.h"
#include "mesh/vertex_lanes.h"

enum { FINE_CORNERS = 9, TRANSITION_CORNERS = 13, ALL_SOLID = (1 << TRANSITION_CORNERS) - 1 };

// Corners are at (u, v) in fine cells, and then 0 for the fine side or 1 for the coarse.
// clang-format off
static const karst_polyhedron transition_cell = {
    .edge_count = 20,
    .face_count = 9,
    .corners = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0},
                {0, 1, 0}, {1, 1, 0}, {2, 1, 0},
                {0, 2, 0}, {1, 2, 0}, {2, 2, 0},
                {0, 0, 1}, {2, 0, 1}, {0, 2, 1}, {2, 2, 1}},
    .edges = {{0, 1}, {1, 2}, {3, 4}, {4, 5}, {6, 7}, {7, 8}, {9, 10}, {11, 12},
              {0, 3}, {1, 4}, {2, 5}, {3, 6}, {4, 7}, {5, 8}, {9, 11}, {10, 12},
              {0, 9}, {2, 10}, {6, 11}, {8, 12}},
    .faces = {{4, {0, 3, 4, 1}}, {4, {1, 4, 5, 2}}, {4, {3, 6, 7, 4}}, {4, {4, 7, 8, 5}},
              {5, {0, 1, 2, 10, 9}}, {5, {2, 5, 8, 12, 10}}, {5, {8, 7, 6, 11, 12}},
              {5, {6, 3, 0, 9, 11}}, {4, {9, 10, 12, 11}}},
};
// clang-format on

// The edges that can start at a fine sample: along u, along v and inwards, on each of two sides.
enum { ALONG_U, ALONG_V, INWARDS, EDGE_KINDS = 6 };

typedef struct transition {
    karst_block coarse, fine;
    int axes[3];      // The block's axes that u, v and the way inwards run along. Right-handed.
    int32_t cells[2]; // Along u and v.
    int32_t plane;    // The face's place on its axis, in cells.
    karst_mesh output;
} transition;

static karst_result describe_face(transition *seam, karst_face face) {
    if ((uint32_t)face >= KARST_FACE_NONE) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no face %d", (int)face);
    }
    const karst_block *block = &seam->coarse;
    if (block->level == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "a block of level 0 has no finer neighbour");
    }
    TRY(karst_block_check_cells(block));
    int axis = (int)face / 2;
    int side = (int)face % 2;
    seam->axes[ALONG_U] = (axis + 1 + side) % 3;
    seam->axes[ALONG_V] = (axis + 2 - side) % 3;
    seam->axes[INWARDS] = axis;
    seam->plane = side * (block_last_corner(block, axis) - block->padding);
    for (int along = 0; along < 2; along++) {
        seam->cells[along] = block_last_corner(block, seam->axes[along]) - block->padding;
    }
    return KARST_OK;
}

static karst_samples describe_slab(const transition *seam) {
    int32_t dimensions[3] = {3, 3, 3};
    int32_t origin[3];
    memcpy(origin, seam->coarse.origin, sizeof origin);
    origin[seam->axes[INWARDS]] += seam->plane << seam->coarse.level;
    for (int along = 0; along < 2; along++) {
        dimensions[seam->axes[along]] += 2 * seam->cells[along];
    }
    karst_samples slab = karst_samples_defaults();
    slab.dimensions = (karst_int3){dimensions[0], dimensions[1], dimensions[2]};
    slab.padding = 1;
    slab.level = seam->coarse.level - 1;
    slab.origin = (karst_int3){origin[0], origin[1], origin[2]};
    return slab;
}

karst_result karst_transition_samples(const karst_samples *block, karst_face face,
                                      karst_samples *fine) {
    transition seam;
    TRY(karst_block_describe(&seam.coarse, block));
    TRY(describe_face(&seam, face));
    karst_samples theirs = karst_samples_defaults();
    TRY(karst_options_read(&theirs, sizeof theirs, fine, "karst_samples"));
    karst_samples slab = describe_slab(&seam);
    slab.materials = theirs.materials;
    slab.distances = theirs.distances;
    TRY(karst_block_describe(&seam.fine, &slab));
    karst_options_write(fine, fine->size, &slab, sizeof slab);
    return KARST_OK;
}

// The scratch memory holds the indices of the vertices on three rows of fine samples.
static size_t row_size(const transition *seam) {
    return (2 * (size_t)seam->cells[ALONG_U] + 1) * EDGE_KINDS * sizeof(uint32_t);
}

karst_result karst_transition_sizes(const karst_samples *block, karst_face face,
                                    karst_mesh_sizes *sizes) {
    REQUIRE(sizes);
    transition seam;
    TRY(karst_block_describe(&seam.coarse, block));
    TRY(describe_face(&seam, face));
    // A corner of the block starts eight fine edges, two coarse ones and a link.
    sizes->vertices = 11 * ((size_t)seam.cells[0] + 1) * ((size_t)seam.cells[1] + 1);
    sizes->indices = POLYHEDRON_MOST_INDICES * (size_t)seam.cells[0] * (size_t)seam.cells[1];
    sizes->scratch = 3 * row_size(&seam);
    return KARST_OK;
}

// Finds the sample at a corner of a cell, and returns the block that it is in.
static ALWAYS_INLINE const karst_block *find_corner(const transition *seam, const int32_t cell[2],
                                                    uint32_t corner, int32_t at[3]) {
    bool is_coarse = corner >= FINE_CORNERS;
    const karst_block *block = is_coarse ? &seam->coarse : &seam->fine;
    for (int along = 0; along < 2; along++) {
        int32_t steps = 2 * cell[along] + transition_cell.corners[corner][along];
        at[seam->axes[along]] = block->padding + (steps >> is_coarse);
    }
    at[seam->axes[INWARDS]] = block->padding + (is_coarse ? seam->plane : 0);
    return block;
}

// The vertex between a fine sample and the coarse one in the same place.
static void find_link(const transition *seam, const int32_t cell[2], const uint8_t ends[2],
                      karst_vertices *vertex) {
    int32_t at[3];
    const karst_sample_array *shape = block_shape(find_corner(seam, cell, ends[0], at));
    const char *address = sample_address(shape, at[0], at[1], at[2]);
    for (int axis = 0; axis < 3; axis++) {
        vertex->position[axis][0] = (float)(at[axis] - seam->fine.padding);
        vertex->normal[axis][0] =
            within_reach(read_distance(shape->type, address + shape->strides[axis]) -
                         read_distance(shape->type, address - shape->strides[axis]));
    }
    normalise_normals(vertex, 1);
    const karst_block *solid = find_corner(seam, cell, ends[!read_solid(shape->type, address)], at);
    vertex->material[0] = block_material(solid, at[0], at[1], at[2]);
}

// Crossings come from the kernel that the blocks' own meshes use, and so have the same bits.
static void add_vertex(transition *seam, const int32_t cell[2], const uint8_t ends[2], int way) {
    size_t index = seam->output.vertex_count;
    if (!mesh_add_vertices(&seam->output, 1)) {
        return;
    }
    karst_vertices vertex;
    int32_t at[3];
    const karst_block *block = find_corner(seam, cell, ends[0], at);
    if (way == INWARDS) {
        find_link(seam, cell, ends, &vertex);
    } else {
        uint32_t pitch = (uint32_t)block->dimensions[0];
        uint32_t spot = (uint32_t)at[0] + (uint32_t)at[1] * pitch;
        karst_smooth_reference.crossings(block, &(karst_spots){&spot, 1, pitch, at[2]},
                                         seam->axes[way], &vertex);
    }
    for (int axis = 0; axis < 3 && block == &seam->fine; axis++) {
        vertex.position[axis][0] =
            axis == seam->axes[INWARDS] ? (float)seam->plane : vertex.position[axis][0] / 2;
    }
    store_vertices(&vertex, 1, seam->coarse.level, &seam->output, index);
    if (block == &seam->coarse) {
        karst_border_store(block, &vertex, 1, &seam->output, index);
    } else if (way == INWARDS) {
        karst_border_store_halfway(&seam->coarse, &vertex, &seam->output, index);
    }
}

// The index of the vertex on an edge, which is added unless an earlier cell has the edge too.
static uint32_t vertex_on(transition *seam, const int32_t cell[2], const uint8_t ends[2]) {
    const int8_t *start = transition_cell.corners[ends[0]];
    const int8_t *end = transition_cell.corners[ends[1]];
    int way = start[0] != end[0] ? ALONG_U : start[1] != end[1] ? ALONG_V : INWARDS;
    size_t row = (size_t)(2 * cell[1] + start[1]) % 3;
    size_t slot = (size_t)(2 * cell[0] + start[0]) * EDGE_KINDS + (size_t)(3 * start[2] + way);
    char *kept = (char *)seam->output.scratch + row * row_size(seam) + slot * sizeof(uint32_t);
    uint32_t index = (uint32_t)seam->output.vertex_count;
    if ((end[0] == 0 && cell[0] > 0) || (end[1] == 0 && cell[1] > 0)) {
        memcpy(&index, kept, sizeof index);
    } else {
        memcpy(kept, &index, sizeof index);
        add_vertex(seam, cell, ends, way);
    }
    return index;
}

static void add_cell(transition *seam, const int32_t cell[2], uint32_t solid) {
    uint32_t vertices[POLYHEDRON_EDGES] = {0};
    for (uint32_t edge = 0; edge < transition_cell.edge_count; edge++) {
        const uint8_t *ends = transition_cell.edges[edge];
        if ((solid >> ends[0] ^ solid >> ends[1]) & 1) {
            vertices[edge] = vertex_on(seam, cell, ends);
        }
    }
    uint8_t edges[POLYHEDRON_MOST_INDICES];
    uint32_t indices[POLYHEDRON_MOST_INDICES];
    uint32_t count = karst_polyhedron_triangles(&transition_cell, solid, edges);
    for (uint32_t i = 0; i < count; i++) {
        indices[i] = vertices[edges[i]];
    }
    karst_mesh_add_indices(&seam->output, indices, count);
}

// The solid corners of a cell in the column along v that starts at `first`.
static ALWAYS_INLINE uint32_t solid_column(const transition *seam, const int32_t cell[2],
                                           uint32_t first) {
    uint32_t side = first < FINE_CORNERS ? 3 : 2;
    int32_t at[3];
    const karst_sample_array *shape = block_shape(find_corner(seam, cell, first, at));
    const char *address = sample_address(shape, at[0], at[1], at[2]);
    uint32_t solid = 0;
    UNROLLED for (uint32_t k = 0; k < side; k++) {
        solid |=
            (uint32_t)read_solid(shape->type, address + k * shape->strides[seam->axes[ALONG_V]])
            << (first + k * side);
    }
    return solid;
}

static void add_row(transition *seam, int32_t v) {
    int32_t cell[2] = {0, v};
    uint32_t solid = solid_column(seam, cell, 0) | solid_column(seam, cell, 9);
    for (; cell[0] < seam->cells[ALONG_U]; cell[0]++) {
        solid |= solid_column(seam, cell, 1) | solid_column(seam, cell, 2) |
                 solid_column(seam, cell, 10);
        if (solid != 0 && solid != ALL_SOLID) {
            add_cell(seam, cell, solid);
        }
        // The corners of its far side, 2, 5, 8, 10 and 12, start the next cell.
        solid = (solid & 0x124) >> 2 | (solid & 0x1400) >> 1;
    }
}

static karst_result open_slab(transition *seam, const karst_samples *fine) {
    TRY(karst_block_open(&seam->fine, fine, KARST_MAX_SAMPLES));
    karst_samples slab = describe_slab(seam);
    karst_block wanted;
    TRY(karst_block_describe(&wanted, &slab));
    if (memcmp(seam->fine.dimensions, wanted.dimensions, sizeof wanted.dimensions) != 0 ||
        memcmp(seam->fine.origin, wanted.origin, sizeof wanted.origin) != 0 ||
        seam->fine.padding != wanted.padding || seam->fine.level != wanted.level) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "the fine samples are not the slab that karst_transition_samples() describes");
    }
    return KARST_OK;
}

// Checks the layers on either side of the face, which are all that is read.
static karst_result check_layers(const karst_block *block, int axis, int32_t plane) {
    int32_t low[3] = {0, 0, 0};
    int32_t high[3] = {block->dimensions[0] - 1, block->dimensions[1] - 1,
                       block->dimensions[2] - 1};
    low[axis] = MAX(block->padding + plane - 1, 0);
    high[axis] = MIN(block->padding + plane + 1, high[axis]);
    return karst_block_check_finite(block, low, high);
}

karst_result karst_mesh_transition(const karst_samples *block, karst_face face,
                                   const karst_samples *fine, karst_mesh *mesh) {
    transition seam;
    TRY(karst_mesh_open(&seam.output, mesh));
    TRY(karst_block_open(&seam.coarse, block, KARST_SMOOTH_PADDING));
    TRY(describe_face(&seam, face));
    TRY(open_slab(&seam, fine));
    TRY(karst_mesh_require_scratch(&seam.output, 3 * row_size(&seam)));
    TRY(check_layers(&seam.coarse, seam.axes[INWARDS], seam.plane));
    TRY(check_layers(&seam.fine, seam.axes[INWARDS], 0));
    for (int32_t v = 0; v < seam.cells[ALONG_V]; v++) {
        add_row(&seam, v);
    }
    return karst_mesh_close(&seam.output, mesh);
}
