// The world as one tick sees it: the active chunks as they were when it began, and the graph of the
// pieces of their bricks, which is made as far as it is walked.
//
// No call here fails. Space that cannot be seen is closed, and is one piece that holds all that it
// touches. If that was for want of memory or of a chunk, karst_survey_check() says so afterwards.
#ifndef KARST_SIM_SURVEY_H
#define KARST_SIM_SURVEY_H

#include "edit/revert.h"
#include "generate/source.h"
#include "sim/state.h"

enum {
    SLIVER_VOXELS = 64, // A piece with fewer bears no load, unless it is strong.
    CLOSED_PIECE = 0,
    MAX_TOUCHING = 32, // The pieces that one face of a brick can have.
};

typedef struct karst_chunk_view {
    const karst_chunk *chunk; // NULL if it is closed.
    karst_chunk *generated;   // Made when it is first needed.
    karst_int3 at;
    struct karst_chunk_view *beside[FACE_COUNT];
    bool has_anchors, knows_whole, knows_firm;
    karst_mask whole;          // The uniform bricks that are solid and at rest.
    karst_mask tried, massive; // Those that have been flooded, and found to be held.
    karst_mask firm;           // For weighing: the whole bricks of firm materials,
    karst_mask sought, mass;   // and those that have been flooded, and found to be in a mass.
    karst_mask split;          // The bricks for which the next two are set.
    uint32_t first[CHUNK_BRICKS];
    uint16_t count[CHUNK_BRICKS];
} karst_chunk_view;

// A brick's place.
typedef struct karst_site {
    karst_chunk_view *view;
    uint32_t index;
} karst_site;

typedef enum karst_part_verdict {
    VERDICT_UNKNOWN,
    VERDICT_SOUGHT,
    VERDICT_HELD,
    VERDICT_LOOSE,
    VERDICT_SPARED, // Loose, but as the generator made it.
    VERDICT_TAKEN,  // Part of a region that has left the graph.
} karst_part_verdict;

typedef struct karst_part {
    karst_mask voxels;
    uint64_t faces[FACE_COUNT]; // Its mask_face() for each.
    karst_site site;
    bool bears, is_anchor;
    uint8_t verdict;

    // For weighing.
    uint8_t footing;
    bool is_pressed, is_propped;
    uint32_t member, pile, pressure;
} karst_part;

typedef ARRAY(uint32_t) karst_indices;

typedef struct karst_survey {
    const karst_store *store;
    const karst_source *source;
    const karst_settings *settings;
    bool is_query; // It sees inactive chunks too.
    karst_heap *heap;
    uint64_t work;
    karst_result result;
    karst_missing missing;
    karst_masks aloft, aloft_bricks; // What was falling, which belongs to no piece.
    karst_masks leant_on;            // The inactive bricks that hold something.
    ARRAY(karst_part) pieces;
    karst_indices queue; // Searches use it as a stack of queues.

    karst_map by_place;
    ARRAY(karst_chunk_view *) views; // Kept from tick to tick. `by_place` has the first ones.
    karst_chunk_view closed;
    uint64_t indestructibles; // The material_bit() of each, as of this revision of the materials.
    uint64_t revision;
} karst_survey;

void karst_survey_init(karst_survey *survey, const karst_store *store, const karst_source *source,
                       const karst_settings *settings);
void karst_survey_release(karst_survey *survey);

// Forgets all that was seen. Hold the store's turn for as long as the survey is then used.
karst_result karst_survey_begin(karst_survey *survey);

// Leaves the falls out of the pieces. Call it before any piece is looked at.
karst_result karst_survey_exclude_falls(karst_survey *survey, const karst_sim_state *state);

// KARST_ERROR_NOT_LOADED if it has listed chunks in `missing`.
karst_result karst_survey_check(const karst_survey *survey);

// Keeps a failure for karst_survey_check(), and says whether there was none.
static inline bool survey_accepts(karst_survey *survey, karst_result result) {
    survey->result = result != KARST_OK ? result : survey->result;
    return result == KARST_OK;
}

static inline bool survey_push(karst_survey *survey, karst_indices *list, uint32_t index) {
    return survey_accepts(survey, ARRAY_APPEND(survey->heap, list, index));
}

karst_chunk_view *karst_survey_view(karst_survey *survey, karst_int3 chunk);

static inline karst_chunk_view *view_beside(karst_survey *survey, karst_chunk_view *view,
                                            karst_face face) {
    if (!view->beside[face]) {
        view->beside[face] = karst_survey_view(survey, int3_add(view->at, karst_face_normal(face)));
    }
    return view->beside[face];
}

static inline karst_site site_at(karst_survey *survey, karst_int3 brick) {
    return (karst_site){karst_survey_view(survey, int3_shift_down(brick, BRICK_SHIFT)),
                        place_index(brick)};
}

static inline karst_site site_beside(karst_survey *survey, karst_site site, karst_face face) {
    uint32_t shift = face / 2 * 3;
    uint32_t along = (site.index >> shift & 7) + (face & 1 ? 1 : UINT32_MAX);
    return (karst_site){along < 8 ? site.view : view_beside(survey, site.view, face),
                        (site.index & ~(7U << shift)) | (along & 7) << shift};
}

static inline karst_int3 site_place(karst_site site) {
    return place_within(site.view->at, site.index);
}

// The site is not closed.
static inline karst_brick site_brick(karst_site site) {
    return chunk_brick(site.view->chunk, site.index);
}

static inline const karst_material_desc *survey_material(const karst_survey *survey,
                                                         karst_material material) {
    return &material_entry(&survey->store->materials, material)->desc;
}

// A brick's voxels whose materials have none of some flags.
karst_mask karst_survey_voxels(const karst_survey *survey, karst_brick brick, uint32_t without);

// The view's `whole`.
const karst_mask *karst_survey_whole(karst_survey *survey, karst_chunk_view *view);

// Sets a view's `first` and `count` for a brick. This moves the pieces in memory.
void karst_survey_split(karst_survey *survey, karst_site site);

typedef struct karst_span_of_pieces {
    uint32_t first, end;
} karst_span_of_pieces;

static inline karst_span_of_pieces site_pieces(karst_survey *survey, karst_site site) {
    if (!mask_get(&site.view->split, site.index)) {
        karst_survey_split(survey, site);
    }
    uint32_t first = site.view->first[site.index];
    return (karst_span_of_pieces){first, first + site.view->count[site.index]};
}

static inline karst_part *piece_at(const karst_survey *survey, uint32_t piece) {
    return &survey->pieces.items[piece];
}

// Notes that something rests against closed space beyond a face of a chunk's bricks.
void karst_survey_lean(karst_survey *survey, const karst_chunk_view *view, const karst_mask *bricks,
                       karst_face face);

// Lists the pieces that touch a piece across one face of its brick, and gives their number.
size_t karst_survey_touching(karst_survey *survey, uint32_t piece, karst_face face,
                             uint32_t touching[MAX_TOUCHING]);

// Whether any of some voxels, or any beside them, is no longer what the generator made.
bool karst_survey_is_touched(karst_survey *survey, const karst_masks *voxels, karst_writer *writer);

#endif
