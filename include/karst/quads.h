// The blocky meshers, the packed quads that they write, and the mesher of liquids.
//
// They read only the materials of a karst_samples, and need a padding of 1 to cull against the
// neighbouring blocks; with none, there is air all round. As in karst/mesh.h, nothing allocates,
// and any thread may call any function with output and scratch memory of its own.
#ifndef KARST_QUADS_H
#define KARST_QUADS_H

#include <karst/mesh.h>

// Options -----------------------------------------------------------------------------------------

// Added to a material's opacity, this leaves it to karst_mesh_liquids(). To the others it is air.
#define KARST_AS_LIQUID 0x80

// A face is hidden by an opaque neighbour, and by a translucent neighbour of the same material.
// NULL stands for the defaults.
typedef struct karst_blocky_desc {
    uint32_t size;
    karst_mesher mesher;    // A blocky one. KARST_MESHER_GREEDY.
    bool ambient_occlusion; // Opaque cells shade the corners beside them. False.
    // For triangles: adds a vertex wherever a quad's corner lies on another's edge, and at each
    // cell along the block's borders, so that blocks of one level weld into a closed mesh. False.
    bool without_t_junctions;
    int32_t section; // No quad crosses a multiple of this power of two, from 1 to 64. 64.

    // KARST_FACE_NONE. Any other gives only the transition on that side of the block: the faces
    // there that the padding hides, unless they are translucent. Where two blocks of any different
    // levels touch, draw the transitions of both, and there is no gap between them.
    karst_face transition;

    // The material table. A material past its end is opaque and has tile 0.
    size_t material_count;
    const uint8_t *opacities;          // A karst_opacity for each material, or NULL.
    const uint16_t *tiles;             // Six for each material, by karst_face, or NULL.
    int32_t atlas_columns, atlas_rows; // In tiles, which count along rows from the top left. 16.
} karst_blocky_desc;

KARST_API void karst_blocky_init(karst_blocky_desc *desc, size_t size);

static inline karst_blocky_desc karst_blocky_defaults(void) {
    karst_blocky_desc desc;
    karst_blocky_init(&desc, sizeof desc);
    return desc;
}

// Packed quads ------------------------------------------------------------------------------------

#define KARST_MAX_QUAD_CELLS 256 // The most inner samples along an axis that packed quads can hold.

// A rectangle of faces, which a shader reads as a uvec2 on a little-endian machine.
//
// For a face on axis a, the width runs along axis (a + 1) % 3 and the height along (a + 2) % 3.
// Corner i is at (i & 1) * width and (i >> 1) * height. This struct will not grow.
typedef struct karst_quad {
    uint8_t x, y, z;   // Its lowest cell, from the block's first inner sample.
    uint8_t occlusion; // Two bits for each corner, from 0 (open) to 3.
    karst_material material;
    uint16_t shape; // From bit 0: six bits of width - 1, six of height - 1, three of karst_face.
} karst_quad;

// In cells, from 1 to 64.
static inline int32_t karst_quad_width(karst_quad quad) {
    return (quad.shape & 63) + 1;
}

// In cells, from 1 to 64.
static inline int32_t karst_quad_height(karst_quad quad) {
    return (quad.shape >> 6 & 63) + 1;
}

// The side of its cells that it lies on.
static inline karst_face karst_quad_face(karst_quad quad) {
    return (karst_face)(quad.shape >> 12 & 7);
}

// Packed quads in the caller's buffer. If it is too small, the mesher fails with KARST_ERROR_LIMIT
// and `count` says what is needed. After any other failure that is 0.
typedef struct karst_quads {
    uint32_t size;
    size_t capacity;
    karst_quad *quads;
    size_t scratch_size; // In bytes.
    void *scratch;       // Working memory, with any alignment and any content.
    size_t count;        // Set by the mesher.
} karst_quads;

KARST_API void karst_quads_init(karst_quads *quads, size_t size);

static inline karst_quads karst_quads_defaults(void) {
    karst_quads quads;
    karst_quads_init(&quads, sizeof quads);
    return quads;
}

// Meshing -----------------------------------------------------------------------------------------

// The bytes of scratch memory that each call below needs, whatever the block. Few are touched.
KARST_API size_t karst_blocky_scratch_size(void);

// Gives the worst case for a block, which in packed quads is `vertices` / 4. It reads no sample.
KARST_API karst_result karst_blocky_sizes(const karst_samples *samples, karst_mesh_sizes *sizes);

// Meshes a block as packed quads. With up to 64 inner samples a side, they come in falling order of
// karst_face, so that a renderer can skip those that face away.
KARST_API karst_result karst_mesh_quads(const karst_samples *samples, const karst_blocky_desc *desc,
                                        karst_quads *quads);

// Meshes a block of any size as triangles. Quads share no vertices.
KARST_API karst_result karst_mesh_blocky(const karst_samples *samples,
                                         const karst_blocky_desc *desc, karst_mesh *mesh);

// Makes the same triangles from the packed quads of a block of some level. It needs scratch memory
// only for `without_t_junctions`, and then takes them to be all the quads of a 64³ block.
KARST_API karst_result karst_mesh_from_quads(const karst_quad *quads, size_t count, int32_t level,
                                             const karst_blocky_desc *desc, karst_mesh *mesh);

// Liquids -----------------------------------------------------------------------------------------

#define KARST_LIQUID_PADDING 2 // With this much, the liquids of neighbouring blocks fit together.
#define KARST_SHORE_PADDING 8  // The same, with KARST_SMOOTH_SHORES.

// The `flags` of karst_mesh_liquids().
enum {
    // The ground is a smooth mesher's. Liquids then reach into its cells, until they meet the
    // surface of the block's distances. Those must be the ground's alone: above 0 in a liquid.
    KARST_SMOOTH_SHORES = 1 << 0,
    // Keeps the faces that the ground hides. With `without_t_junctions`, each liquid is closed.
    KARST_HIDDEN_FACES = 1 << 1,
};

// Gives the bytes of scratch memory for the liquids of a block. It reads no sample.
KARST_API karst_result karst_liquids_scratch_size(const karst_samples *samples, size_t *bytes);

// Meshes the materials that the table marks with KARST_AS_LIQUID. Their surface is level where the
// block's `fills` are, and slopes smoothly between them. A cell under the same liquid counts as
// full, and a film of up to 4 units as air. KARST_MESHER_GREEDY merges what is level;
// `ambient_occlusion` and `section` do nothing. A `transition` is a skirt, one cell deep, that
// hangs from the surface on that side: draw that of the coarser block where two levels touch.
//
// The translucent liquids come first, and `translucent_indices` gets their count unless it is NULL.
KARST_API karst_result karst_mesh_liquids(const karst_samples *samples,
                                          const karst_blocky_desc *desc, uint32_t flags,
                                          karst_mesh *mesh, size_t *translucent_indices);

#endif
