// The capped flood, at two scales: uniform bricks a chunk at a time, and else piece by piece.
#include "sim/support.h"

// Whole bricks ------------------------------------------------------------------------------------

enum { MAX_VISITS = 96 }; // Past this the flood of pieces decides.

typedef struct visit {
    karst_chunk_view *view;
    karst_mask bricks;
} visit;

static bool has_anchor(const karst_survey *survey, const karst_chunk *chunk,
                       const karst_mask *bricks) {
    if (!(chunk->materials & survey->indestructibles)) {
        return false;
    }
    FOR_EACH_BIT (index, bricks) {
        karst_material material = chunk_brick(chunk, index).uniform;
        if (survey_material(survey, material)->flags & KARST_MATERIAL_INDESTRUCTIBLE) {
            return true;
        }
    }
    return false;
}

// Floods from `seeds`, and lists what that reaches. True if it meets what is known to be held.
static bool enter(karst_survey *survey, karst_chunk_view *view, const karst_mask *seeds,
                  visit *visits, size_t *count, uint32_t *bricks) {
    if (!view->chunk || masks_meet(seeds, &view->massive)) {
        return view != &survey->closed;
    }
    if (*count == MAX_VISITS || !masks_meet(seeds, &view->chunk->occupied)) {
        return false;
    }
    karst_mask open = mask_without(karst_survey_whole(survey, view), &view->tried);
    if (!masks_meet(seeds, &open)) {
        return false;
    }
    karst_mask reached = mask_is_full(&open) ? open : karst_mask_flood(&open, seeds);
    view->tried = mask_or(&view->tried, &reached);
    visits[(*count)++] = (visit){view, reached};
    *bricks += mask_count(&reached);
    survey->work += 8;
    return *bricks > survey->settings->cap || has_anchor(survey, view->chunk, &reached);
}

// Closed space is the last resort, since what it holds is looked at again once it is active.
static bool leans_on_closed(karst_survey *survey, const visit *visits, size_t count) {
    for (const visit *part = visits; part < visits + count; part++) {
        for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
            karst_mask beyond = karst_mask_across(&part->bricks, face);
            if (part->view->beside[face] == &survey->closed && !mask_is_empty(&beyond)) {
                karst_survey_lean(survey, part->view, &part->bricks, face);
                return true;
            }
        }
    }
    return false;
}

// Whether a brick is uniform, and the uniform bricks that join up with it are enough to hold it.
static bool is_massive(karst_survey *survey, karst_site site) {
    if (!site.view->chunk || !mask_get(karst_survey_whole(survey, site.view), site.index)) {
        return false;
    }
    if (mask_get(&site.view->tried, site.index)) {
        return mask_get(&site.view->massive, site.index);
    }
    visit visits[MAX_VISITS];
    size_t count = 0;
    uint32_t bricks = 0;
    karst_mask seeds = mask_of_place(site.index);
    bool is_held = enter(survey, site.view, &seeds, visits, &count, &bricks);
    for (size_t next = 0; next < count && !is_held; next++) {
        for (karst_face face = 0; face < KARST_FACE_NONE && !is_held; face++) {
            seeds = karst_mask_across(&visits[next].bricks, face);
            is_held = !mask_is_empty(&seeds) &&
                      enter(survey, view_beside(survey, visits[next].view, face), &seeds, visits,
                            &count, &bricks);
        }
    }
    is_held = is_held || leans_on_closed(survey, visits, count);
    for (size_t i = 0; i < count && is_held; i++) {
        visits[i].view->massive = mask_or(&visits[i].view->massive, &visits[i].bricks);
    }
    return is_held;
}

// Pieces ------------------------------------------------------------------------------------------

// Whether a piece is held by itself, or by a massive brick beside it. That needs no other piece.
static bool is_plainly_held(karst_survey *survey, uint32_t piece) {
    const karst_part *part = piece_at(survey, piece);
    bool is_held = part->is_anchor || mask_get(&part->site.view->massive, part->site.index);
    for (karst_face face = 0; face < KARST_FACE_NONE && !is_held; face++) {
        is_held =
            part->faces[face] != 0 && is_massive(survey, site_beside(survey, part->site, face));
    }
    return is_held;
}

// Queues the neighbours that are of a piece's own kind. True if one is known to hold it.
static bool search_around(karst_survey *survey, uint32_t piece) { // NOLINT(misc-no-recursion)
    bool bears = piece_at(survey, piece)->bears;
    for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
        uint32_t touching[MAX_TOUCHING];
        for (size_t i = karst_survey_touching(survey, piece, face, touching); i-- > 0;) {
            karst_part *other = piece_at(survey, touching[i]);
            if (other->bears != bears) {
                if (!bears && karst_is_held(survey, touching[i])) {
                    return true;
                }
            } else if (other->verdict == VERDICT_HELD) {
                return true;
            } else if (other->verdict == VERDICT_UNKNOWN) {
                other->verdict = VERDICT_SOUGHT;
                survey_push(survey, &survey->queue, touching[i]);
            }
        }
    }
    return false;
}

// A search among slivers starts searches among the pieces that bear load, but those start none.
bool karst_is_held(karst_survey *survey, uint32_t piece) { // NOLINT(misc-no-recursion)
    if (piece_at(survey, piece)->verdict != VERDICT_UNKNOWN) {
        return piece_at(survey, piece)->verdict == VERDICT_HELD;
    }
    karst_indices *queue = &survey->queue;
    size_t first = queue->count;
    piece_at(survey, piece)->verdict = VERDICT_SOUGHT;
    bool is_held = !survey_push(survey, queue, piece);
    for (size_t next = first; next < queue->count && !is_held; next++) {
        survey->work++;
        is_held = is_plainly_held(survey, queue->items[next]) ||
                  search_around(survey, queue->items[next]) ||
                  queue->count - first > survey->settings->cap;
    }
    while (queue->count > first) {
        piece_at(survey, queue->items[--queue->count])->verdict =
            is_held ? VERDICT_HELD : VERDICT_LOOSE;
    }
    return is_held;
}

void karst_take_loose(karst_survey *survey, uint32_t piece, karst_indices *region) {
    region->count = 0;
    piece_at(survey, piece)->verdict = VERDICT_TAKEN;
    survey_push(survey, region, piece);
    size_t most = 4 * (size_t)survey->settings->cap + SLIVER_VOXELS;
    for (size_t next = 0; next < region->count && region->count < most; next++) {
        for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
            uint32_t touching[MAX_TOUCHING];
            size_t count = karst_survey_touching(survey, region->items[next], face, touching);
            for (size_t i = 0; i < count; i++) {
                if (!karst_is_held(survey, touching[i])) {
                    piece_at(survey, touching[i])->verdict = VERDICT_TAKEN;
                    survey_push(survey, region, touching[i]);
                }
            }
        }
    }
}
