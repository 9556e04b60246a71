// Meshing: the block of samples that every mesher reads, the indexed mesh that it writes, and the
// smooth meshers with their levels of detail.
//
// Nothing here needs a world, allocates, or keeps a pointer. Any thread may call any function, and
// threads may share samples, but each needs a mesh and scratch memory of its own.
#ifndef KARST_MESH_H
#define KARST_MESH_H

#include <karst/voxel.h>

// Samples -----------------------------------------------------------------------------------------

#define KARST_MAX_SAMPLES 4096 // The most samples along one axis of a block, with its padding.

// The type of an array's values, and what each may hold.
typedef enum karst_sample_type {
    KARST_SAMPLE_UINT8,  // Materials, and fill levels.
    KARST_SAMPLE_UINT16, // Materials.
    KARST_SAMPLE_INT8,   // Distances.
    KARST_SAMPLE_FLOAT,  // Distances, which must be finite.
} karst_sample_type;

// One value for each sample, anywhere in the caller's memory. This struct will not grow.
typedef struct karst_sample_array {
    const void *data; // The value of sample (0, 0, 0), the padding's lowest corner. NULL for none.
    karst_sample_type type;
    // Bytes from a value to the next along x, y and z, of either sign. If all are 0 the array is
    // packed, with x running fastest and then y. Meshing is quickest when x is packed.
    ptrdiff_t strides[3];
} karst_sample_array;

// A block of samples. The inner ones are meshed. The padding around them repeats the neighbouring
// blocks' samples, so that the meshes fit together; with none, a mesh is open where the array ends.
//
// Inner sample (i, j, k) stands for the voxel at origin + (i, j, k) * 2^level. A smooth mesher
// takes it to lie at that voxel's centre.
typedef struct karst_samples {
    uint32_t size;
    karst_int3 dimensions; // Samples along each axis, with the padding.
    int32_t padding;       // Samples on each of the six sides. 0.
    int32_t level;         // From 0 to KARST_MAX_LEVEL. 0.
    karst_int3 origin;     // In voxels of level 0. (0, 0, 0).
    // At least one of these two must have data. Where there are distances they give the shape, in
    // any unit: zero and below is solid. Otherwise whatever is not KARST_AIR is solid.
    karst_sample_array materials; // KARST_SAMPLE_UINT16. Without data, what is solid is material 1.
    karst_sample_array distances; // KARST_SAMPLE_FLOAT.
    // For karst_mesh_liquids(): how far up a liquid fills its cell, from 1 to 255. Without data,
    // all are full.
    karst_sample_array fills; // KARST_SAMPLE_UINT8.
    uint64_t reserved[12];
} karst_samples;

KARST_API void karst_samples_init(karst_samples *samples, size_t size);

static inline karst_samples karst_samples_defaults(void) {
    karst_samples samples;
    karst_samples_init(&samples, sizeof samples);
    return samples;
}

// Meshes ------------------------------------------------------------------------------------------

// The first three are blocky, for karst/quads.h. The others are smooth, for the functions below.
typedef enum karst_mesher {
    KARST_MESHER_GREEDY,          // Merges like faces into rectangles of up to 64 by 64 cells.
    KARST_MESHER_CULLED,          // One quad for each visible face.
    KARST_MESHER_TEXTURED,        // The same, but its `uvs` are places in the atlas.
    KARST_MESHER_MARCHING_CUBES,  // Always manifold, and has transitions between levels.
    KARST_MESHER_SURFACE_NETS,    // Better-shaped triangles.
    KARST_MESHER_DUAL_CONTOURING, // Keeps the sharp edges of distances; without any, Surface Nets.
} karst_mesher;

// The order of a triangle's corners, as seen from the air.
typedef enum karst_winding {
    KARST_COUNTER_CLOCKWISE,
    KARST_CLOCKWISE,
} karst_winding;

// The width of a mesh's indices.
typedef enum karst_index_type {
    KARST_INDEX_UINT32,
    KARST_INDEX_UINT16, // For up to 65,535 vertices.
} karst_index_type;

// Indexed triangles in the caller's buffers. A mesher overwrites them from the start.
//
// If a buffer is too small, or the indices too narrow, it fails with KARST_ERROR_LIMIT and the two
// counts say what the mesh needs. After any other failure they are 0. So a call with no buffers but
// the scratch memory measures a mesh.
typedef struct karst_mesh {
    uint32_t size;
    karst_winding winding;       // KARST_COUNTER_CLOCKWISE.
    karst_index_type index_type; // KARST_INDEX_UINT32.

    size_t vertex_capacity; // Of each vertex buffer. All but `positions` may be NULL.
    // x, y and z, in voxels of level 0 from the lowest corner of the block's origin. Adding the
    // origin in double precision is exact, and then blocks agree on the vertices that they share.
    float *positions;
    float *normals; // x, y and z, of unit length, towards the air.
    karst_material *materials;
    float *secondary_positions; // x, y and z. For Marching Cubes: see karst_uses_secondary().
    uint16_t *borders;          // The same.
    // These three are for the blocky meshers of karst/quads.h. u runs right and v down, as seen
    // from the air, and both count cells, so that a texture repeats, but for KARST_MESHER_TEXTURED.
    float *uvs;
    uint16_t *tiles;    // The atlas tile.
    uint8_t *occlusion; // From 0 (open) to 255.

    size_t index_capacity;
    void *indices; // Three for each triangle.

    size_t scratch_size; // In bytes.
    void *scratch;       // Working memory, with any alignment and any content.

    size_t vertex_count, index_count; // Set by the mesher.
    uint64_t reserved[8];
} karst_mesh;

KARST_API void karst_mesh_init(karst_mesh *mesh, size_t size);

static inline karst_mesh karst_mesh_defaults(void) {
    karst_mesh mesh;
    karst_mesh_init(&mesh, sizeof mesh);
    return mesh;
}

// What is enough for any values in a block of some dimensions. This struct will not grow.
typedef struct karst_mesh_sizes {
    size_t vertices, indices; // Real surfaces need a few hundredths of these.
    size_t scratch;           // In bytes. A mesher needs all of it.
} karst_mesh_sizes;

// Smooth meshers ----------------------------------------------------------------------------------

// With this much padding, blocks agree on every bit of the vertices that they share. Marching Cubes
// needs only 2 of it, and Surface Nets 1.
#define KARST_SMOOTH_PADDING 3

// Gives the worst case for a block. It reads no sample, so the arrays need no data yet.
KARST_API karst_result karst_smooth_sizes(const karst_samples *samples, karst_mesher mesher,
                                          karst_mesh_sizes *sizes);

// Meshes the cells from each inner sample to the next one up: a padded block with 64 inner samples
// a side has 64 cells a side, and so has an array of 65 with no padding. The block needs 2 samples
// along each axis.
KARST_API karst_result karst_mesh_smooth(const karst_samples *samples, karst_mesher mesher,
                                         karst_mesh *mesh);

// Levels of detail, for Marching Cubes ------------------------------------------------------------
//
// Blocks that share a face may differ by one level. The coarser one closes the seam:
//
// 1. Mesh each block once, with `secondary_positions` and `borders`. For the chunk (x, y, z) of
//    level n: origin = (x, y, z) * 64 * 2^n, padding = KARST_SMOOTH_PADDING, and dimensions of 70.
// 2. For each face with finer neighbours, have karst_transition_samples() describe a slab of the
//    finer level, fill it with the values that those neighbours see, and karst_mesh_transition().
// 3. In the block's mesh and its transitions, draw a vertex at its secondary position if
//    karst_uses_secondary() says so. That draws the block back to give the transitions their width.
//
// When a neighbour changes level, only that face's transition and the mask of step 3 change. Levels
// look best as point samples of one field, but the seam closes even if they disagree, as mips do.

// Sets the dimensions, padding, level and origin of `fine` to the slab that lies on a block's face.
// Its sample (0, 0, 0) is at fine->origin - fine->padding * 2^fine->level. The slab is 3 samples
// thick, and 131 wide for a chunk.
KARST_API karst_result karst_transition_samples(const karst_samples *block, karst_face face,
                                                karst_samples *fine);

// Gives the worst case for a transition.
KARST_API karst_result karst_transition_sizes(const karst_samples *block, karst_face face,
                                              karst_mesh_sizes *sizes);

// Meshes the transition cells on one face of a block. Positions are from the block's origin.
KARST_API karst_result karst_mesh_transition(const karst_samples *block, karst_face face,
                                             const karst_samples *fine, karst_mesh *mesh);

// Whether a vertex is drawn at its secondary position. `finer_faces` has bit 1 << face for each
// face of the block that has a transition. In `borders`, bit `face` says that the vertex is within
// a cell of that face, and bit 8 + `face` that it lies on it.
static inline bool karst_uses_secondary(uint16_t borders, uint32_t finer_faces) {
    return (borders & finer_faces) != 0 && ((uint32_t)borders >> 8 & ~finer_faces) == 0;
}

// How far a surface moves when it switches to the next coarser level, in voxels of level 0.
// This struct will not grow.
typedef struct karst_level_jump {
    float mean, largest;
    size_t stranded; // Vertices with no coarser surface in reach: their detail vanishes.
} karst_level_jump;

// Finds the morph targets of a mesh whose positions are from `origin`: for each vertex, x, y and z
// of the nearest point on the Marching Cubes surface of `coarse`, the block of the next level that
// holds the mesh. Sliding the vertices there before a switch hides it. The search reaches at least
// half a coarse cell, and a stranded vertex is its own target. `targets` or `jump` may be NULL.
KARST_API karst_result karst_mesh_morph(const karst_mesh *mesh, karst_int3 origin,
                                        const karst_samples *coarse, float *targets,
                                        karst_level_jump *jump);

#endif
