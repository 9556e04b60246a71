// The workers' side: meshing parts of one chunk from a snapshot of all that they read.
#ifndef KARST_SURFACE_BUILD_H
#define KARST_SURFACE_BUILD_H

#include "base/bytes.h"
#include "base/scratch.h"
#include "mesh/chunk_quads.h"
#include "surface/cells.h"
#include "surface/panel.h"
#include "surface/recipe.h"

// A chunk's parts are its six transitions, as bit 1 << face, and its body.
enum {
    ALL_TRANSITIONS = 63,
    PART_BODY = 1 << KARST_FACE_NONE,
    ALL_PARTS = ALL_TRANSITIONS | PART_BODY
};

static inline uint32_t slot_part(size_t slot) {
    return 1U << slot_transition(slot);
}

// The samples around a block of the next level up that its morph targets depend on.
enum { MORPH_PADDING = KARST_SMOOTH_PADDING };

// A chunk's meshes read chunks of the level below, of its own, and of the level above.
typedef enum karst_tier { TIER_FINER, TIER_OWN, TIER_COARSER, TIERS } karst_tier;

enum { TIER_CHUNKS = 4 * 4 * 4 };

static inline int32_t tier_level(karst_chunk_key key, karst_tier tier) {
    return key.level + (int32_t)tier - TIER_OWN;
}

// The chunks of a tier that lie around a chunk.
static inline karst_box tier_extent(karst_chunk_key key, karst_tier tier) {
    karst_box around = box_grow(box_cube(chunk_key_place(key), 1), 1);
    return tier == TIER_FINER ? box_grow(box_cube(int3_scale(chunk_key_place(key), 2), 2), 1)
           : tier == TIER_OWN ? around
                              : box_coarsen(around, 1);
}

// The cells of the level below that a smooth transition reads.
static inline karst_box transition_cells(karst_chunk_key key, karst_face face) {
    return face_slab(box_scale(chunk_key_cells(key), 2), face, 2);
}

typedef struct karst_build {
    const karst_recipe *recipe;
    karst_looks *looks;
    karst_chunk_key key;
    uint32_t parts;
    uint64_t blocks; // Those of the body to mesh, by their first sections.
    karst_box cells; // All of them outside this box stays as it is.
    bool with_liquids;
    const karst_chunk *chunks[TIERS][TIER_CHUNKS];
    karst_panel *before[PANEL_SLOTS];
    karst_panel *after[PANEL_SLOTS]; // Starts as `before`. What differs has one reference.
    uint64_t meshed_cells;
    bool is_lossy; // The body loses more detail than the bar allows.
} karst_build;

static inline karst_chunk_grid build_grid(const karst_build *build, int32_t level,
                                          bool is_drained) {
    karst_tier tier = (karst_tier)(TIER_OWN + level - build->key.level);
    return (karst_chunk_grid){tier_extent(build->key, tier), build->chunks[tier], build->looks,
                              is_drained};
}

typedef ARRAY(karst_quad) karst_quad_array;

// One worker's memory, which is worth keeping from chunk to chunk. Zero it but for the heap.
typedef struct karst_workshop {
    struct karst_workshop *sibling;
    karst_heap *heap;
    karst_bytes scratch;
    karst_quad_array quads, sorted_quads;
    karst_bytes samples[2]; // A block, and the finer or coarser one that goes with it.
    karst_bytes triangles;
    karst_panel_size triangle_room;
    karst_bytes marks;
    ARRAY(uint32_t) numbers;
    ARRAY(karst_quad_move) moves;
    karst_scratch_use use;
} karst_workshop;

void karst_workshop_release(karst_workshop *workshop);

// Counts a turn, and gives back what large meshes have grown if that is due.
void karst_workshop_ease(karst_workshop *workshop);

// Chooses the body's blocks and cells from what is out of date, which lies in some sections and in
// a box. Set `before` first.
void karst_build_aim(karst_build *build, uint64_t sections, karst_box cells);

// The chunks of its own level that an aimed build can read. It needs no others.
karst_box karst_build_reach(const karst_build *build);

// Whether all that a build reads is one material that shows no face.
bool karst_build_is_void(const karst_build *build);

// Fills `after`. A failure leaves it as `before`.
karst_result karst_build_run(karst_build *build, karst_workshop *workshop);

// One pass of a mesher, over a body's blocks or over a transition.
typedef struct karst_pass {
    karst_build *build;
    karst_workshop *workshop;
    karst_face transition;
    bool is_liquid;
    karst_geometry kind; // Has no size.
    karst_int3 block;    // In cells.
    uint64_t blocks;     // Those to mesh, by their first sections.
    karst_box cells;     // All of them outside this box stays as it is.
} karst_pass;

static inline uint32_t pass_slot(const karst_pass *pass, uint64_t block) {
    if (pass->transition == KARST_FACE_NONE) {
        return pass->is_liquid ? LIQUID_SLOT : (uint32_t)block;
    }
    return (uint32_t)(pass->is_liquid ? FIRST_SKIRT_SLOT : FIRST_TRANSITION_SLOT) +
           pass->transition;
}

// The panel that a block is patched from, or NULL if it is meshed whole.
static inline const karst_panel *pass_base(const karst_pass *pass, uint64_t block) {
    bool is_whole = box_covers(pass->cells, section_box(block, pass->block));
    return is_whole ? NULL : pass->build->before[pass_slot(pass, block)];
}

// Gives a block a new panel with unset arrays, or none if the size is 0.
karst_result karst_pass_make_panel(const karst_pass *pass, uint64_t block, karst_panel_size size,
                                   karst_panel **panel);

// The blocky options, with the material table and the pass's transition.
karst_blocky_desc karst_pass_blocky_desc(const karst_pass *pass);

// Runs a mesher into the workshop's triangles, with as much room as it turns out to need.
karst_result karst_pass_run(const karst_pass *pass, karst_result (*mesher)(void *, karst_mesh *),
                            void *work, karst_geometry *fresh);

karst_result karst_pass_liquids(const karst_pass *pass);
karst_result karst_pass_blocky(const karst_pass *pass);
karst_result karst_pass_sampled(const karst_pass *pass);

// Gives a block its smooth panel: the base's triangles outside a box of cells, and some fresh ones.
karst_result karst_pass_graft(const karst_pass *pass, uint64_t block, karst_box cells,
                              const karst_geometry *fresh);

#endif
