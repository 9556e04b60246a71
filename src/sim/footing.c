// Finding masses, a chunk at a time, and the stacks of pieces that stand on the ground.
#include "sim/footing.h"

enum {
    MASS_BRICKS = 1024, // Within the 27 chunks around a brick.
    MAX_MASS_PARTS = 40,
    // A material is firm if its strength would carry a column of it this many voxels high.
    FIRM_COLUMN = 10000,
    CRUST_CONTACT = 16, // Voxels.
    BULK_BRICKS = 8,    // A stack of so many full bricks is ground, unless it is a boulder's.
    MAX_STACK = 64,     // So is a stack of so many pieces.
};

enum { FOOTING_UNKNOWN, FOOTING_GROUND, FOOTING_OVERHANG };

// Firm materials ----------------------------------------------------------------------------------

// Gravity is taken as 10 m/s².
static bool is_firm(const karst_scales *scales, karst_material material) {
    const karst_material_desc *desc = survey_material(scales->survey, material);
    return (uint64_t)desc->strength * (100000000 / FIRM_COLUMN) >=
           MIN(desc->density, MAX_DENSITY) * scales->voxel_micrometres;
}

static bool may_be_frail(karst_scales *scales, const karst_chunk *chunk) {
    const karst_materials *materials = &scales->survey->store->materials;
    if (scales->frail_revision != materials->revision + 1) {
        scales->frail_revision = materials->revision + 1;
        scales->frail = 0;
        for (uint32_t id = 1; id < materials->count; id++) {
            karst_material material = (karst_material)id;
            scales->frail |= is_firm(scales, material) ? 0 : material_bit(material);
        }
    }
    return chunk->materials & scales->frail;
}

static bool is_all_firm(karst_scales *scales, karst_site site) {
    if (!may_be_frail(scales, site.view->chunk)) {
        return true;
    }
    karst_brick brick = site_brick(site);
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        if (!is_firm(scales, brick_layer_material(brick, layer))) {
            return false;
        }
    }
    return true;
}

// The whole bricks that are firm.
static const karst_mask *firm_bricks(karst_scales *scales, karst_chunk_view *view) {
    if (!view->knows_firm) {
        view->knows_firm = true;
        view->firm = *karst_survey_whole(scales->survey, view);
        if (view->chunk && may_be_frail(scales, view->chunk)) {
            FOR_EACH_BIT (index, &view->whole) {
                if (!is_firm(scales, chunk_brick(view->chunk, index).uniform)) {
                    mask_clear(&view->firm, index);
                }
            }
        }
    }
    return &view->firm;
}

// Masses ------------------------------------------------------------------------------------------

// One that is being flooded. Its bricks are all firm, or none is.
typedef struct mass {
    karst_box reach; // In chunks.
    bool is_firm;
    uint32_t bricks, count;
    struct {
        karst_chunk_view *view;
        karst_mask bricks;
    } parts[MAX_MASS_PARTS];
} mass;

static karst_mask bricks_of_kind(karst_scales *scales, karst_chunk_view *view, bool firm) {
    const karst_mask *firm_ones = firm_bricks(scales, view);
    return firm ? *firm_ones : mask_without(&view->whole, firm_ones);
}

// The places that have a neighbour along each axis. A neck one brick thick has none.
static karst_mask thick_places(karst_mask mask) {
    karst_mask thick;
    for (size_t z = 0; z < 8; z++) {
        uint64_t word = mask.words[z];
        thick.words[z] = word & ((word << 1 & ~EVERY_BYTE) | (word >> 1 & ~(EVERY_BYTE << 7))) &
                         (word << 8 | word >> 8) &
                         ((z > 0 ? mask.words[z - 1] : 0) | (z < 7 ? mask.words[z + 1] : 0));
    }
    return thick;
}

static void enter(karst_scales *scales, mass *body, karst_chunk_view *view,
                  const karst_mask *seeds) {
    if (!view->chunk || body->count == MAX_MASS_PARTS) {
        return;
    }
    karst_mask open = thick_places(bricks_of_kind(scales, view, body->is_firm));
    for (uint32_t i = 0; i < body->count; i++) {
        open = body->parts[i].view == view ? mask_without(&open, &body->parts[i].bricks) : open;
    }
    if (masks_meet(&open, seeds)) {
        body->parts[body->count].view = view;
        body->parts[body->count].bricks = karst_mask_flood(&open, seeds);
        body->bricks += mask_count(&body->parts[body->count++].bricks);
        scales->survey->work += 8;
    }
}

static void flood_mass(karst_scales *scales, mass *body) {
    for (uint32_t next = 0; next < body->count; next++) {
        karst_chunk_view *view = body->parts[next].view;
        for (karst_face face = 0; face < KARST_FACE_NONE && body->bricks < MASS_BRICKS; face++) {
            karst_mask seeds = karst_mask_across(&body->parts[next].bricks, face);
            if (box_holds(body->reach, int3_add(view->at, karst_face_normal(face))) &&
                !mask_is_empty(&seeds)) {
                enter(scales, body, view_beside(scales->survey, view, face), &seeds);
            }
        }
    }
}

// Settles whether a whole brick is in a mass or against one, and so for all that the flood passes.
static void seek_mass(karst_scales *scales, karst_site site) {
    mass body;
    body.reach = karst_box_around(site.view->at, 1);
    body.is_firm = mask_get(firm_bricks(scales, site.view), site.index);
    body.bricks = body.count = 0;
    mask_set(&site.view->sought, site.index);

    karst_mask thick = thick_places(bricks_of_kind(scales, site.view, body.is_firm));
    karst_mask seed = mask_of_place(site.index);
    karst_mask near = karst_mask_spread(&seed);
    near = mask_and(&near, &thick);
    if (mask_is_empty(&near)) {
        return;
    }
    if (!mask_get(&thick, site.index)) {
        mask_clear(&seed, site.index);
        mask_set(&seed, mask_next(&near, 0));
    }
    enter(scales, &body, site.view, &seed);
    flood_mass(scales, &body);
    for (uint32_t i = 0; i < body.count; i++) {
        karst_chunk_view *view = body.parts[i].view;
        karst_mask kind = bricks_of_kind(scales, view, body.is_firm);
        near = karst_mask_spread(&body.parts[i].bricks);
        near = mask_and(&near, &kind);
        if (body.bricks >= MASS_BRICKS) {
            view->mass = mask_or(&view->mass, &near);
        }
        if (body.bricks >= MASS_BRICKS || view == site.view) {
            view->sought = mask_or(&view->sought, &near);
        }
    }
}

static bool is_in_mass(karst_scales *scales, karst_site site) {
    if (!mask_get(&site.view->sought, site.index)) {
        seek_mass(scales, site);
    }
    return mask_get(&site.view->mass, site.index);
}

bool karst_is_sturdy(karst_scales *scales, karst_site site) {
    return mask_get(firm_bricks(scales, site.view), site.index) && is_in_mass(scales, site);
}

// The ground --------------------------------------------------------------------------------------

// Whether a piece is in a sturdy mass, or clings to it. What only rests on it may be a neck.
static bool is_crust(karst_scales *scales, uint32_t piece) {
    karst_survey *survey = scales->survey;
    const karst_part *part = piece_at(survey, piece);
    if (mask_get(karst_survey_whole(survey, part->site.view), part->site.index)) {
        return karst_is_sturdy(scales, part->site);
    }
    for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
        if (face != KARST_FACE_NEGATIVE_Y && count_bits(part->faces[face]) >= CRUST_CONTACT &&
            karst_is_sturdy(scales, site_beside(survey, part->site, face))) {
            return is_all_firm(scales, part->site);
        }
    }
    return false;
}

static bool is_full(karst_survey *survey, karst_site site) {
    if (!site.view->chunk || mask_get(karst_survey_whole(survey, site.view), site.index)) {
        return true;
    }
    karst_brick brick = site_brick(site);
    if (!brick.data || !mask_is_full(&brick.data->solid)) {
        return false;
    }
    karst_span_of_pieces span = site_pieces(survey, site);
    return span.first != span.end && mask_is_full(&piece_at(survey, span.first)->voxels);
}

// A stack is a boulder's if it has whole bricks, and none of them is in a mass.
static bool is_bulk(karst_scales *scales, uint32_t piece) {
    karst_survey *survey = scales->survey;
    if (!mask_is_full(&piece_at(survey, piece)->voxels)) {
        return false;
    }
    karst_site stack[BULK_BRICKS] = {piece_at(survey, piece)->site};
    size_t count = 1;
    for (karst_face face = KARST_FACE_NEGATIVE_Y; face <= KARST_FACE_POSITIVE_Y; face++) {
        for (karst_site next = stack[0]; count < BULK_BRICKS; stack[count++] = next) {
            next = site_beside(survey, next, face);
            if (!is_full(survey, next)) {
                break;
            }
        }
    }
    bool has_whole = false;
    for (size_t i = 0; i < count && count == BULK_BRICKS; i++) {
        if (mask_get(&stack[i].view->whole, stack[i].index)) {
            has_whole = true;
            if (is_in_mass(scales, stack[i])) {
                return true;
            }
        }
    }
    return count == BULK_BRICKS && !has_whole;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_STACK deep at most.
static bool stands(karst_scales *scales, uint32_t piece, uint32_t depth) {
    karst_survey *survey = scales->survey;
    if (piece_at(survey, piece)->footing != FOOTING_UNKNOWN) {
        return piece_at(survey, piece)->footing == FOOTING_GROUND;
    }
    survey->work++;
    bool is_ground = piece_at(survey, piece)->is_anchor || depth == MAX_STACK;
    if (!is_ground && !scales->is_exact && is_crust(scales, piece)) {
        is_ground = scales->has_guessed = true;
    }
    is_ground = is_ground || is_bulk(scales, piece);
    uint32_t below[MAX_TOUCHING];
    size_t count =
        is_ground ? 0 : karst_survey_touching(survey, piece, KARST_FACE_NEGATIVE_Y, below);
    for (size_t i = 0; i < count && !is_ground; i++) {
        is_ground = piece_at(survey, below[i])->bears && stands(scales, below[i], depth + 1);
    }
    if (is_ground && count != 0 && piece_at(survey, piece)->faces[KARST_FACE_POSITIVE_Y]) {
        survey_push(survey, &scales->uprights, piece);
    }
    piece_at(survey, piece)->footing = is_ground ? FOOTING_GROUND : FOOTING_OVERHANG;
    return is_ground;
}

bool karst_stands(karst_scales *scales, uint32_t piece) {
    return stands(scales, piece, 0);
}

void karst_forget_footings(karst_scales *scales) {
    scales->uprights.count = 0;
    for (uint32_t piece = 0; piece < scales->survey->pieces.count; piece++) {
        piece_at(scales->survey, piece)->footing = FOOTING_UNKNOWN;
    }
}
