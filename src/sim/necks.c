// Pressing on necks, one plane of bricks at a time. The load on each is that on the last, and more.
#include "sim/necks.h"

#include "sim/footing.h"

#include <stdlib.h>

enum { MAX_RIM = 64 }; // A section of more pieces is no neck.

// Sums over voxels. Places are their centres, in half voxels from the pile's origin.
typedef struct sums {
    int64_t amount, x, z;
} sums;

// What is known of the voxels above some height.
typedef struct burden {
    sums weight;
    uint64_t overhanging; // Those with nothing under them.
} burden;

// One layer of voxels, in the pieces of the rim.
typedef struct section {
    sums area;
    uint64_t capacity;
    karst_box box;
    burden own;
} section;

typedef struct pile {
    karst_scales *scales;
    karst_int3 origin; // A brick.
    int32_t plane;     // The rim's height, in bricks.
    size_t weighed;    // Of the load's pieces.
    burden above;
    bool is_propped; // The load is held from elsewhere, or is past the cap.
} pile;

// Sums --------------------------------------------------------------------------------------------

static void add_sums(sums *total, sums part, int64_t factor) {
    total->amount += part.amount * factor;
    total->x += part.x * factor;
    total->z += part.z * factor;
}

// A piece's voxels at one height, as bit x + 8z.
static uint64_t layer_of(const karst_part *part, uint32_t y) {
    uint64_t layer = 0;
    for (uint32_t z = 0; z < 8; z++) {
        layer |= (part->voxels.words[z] >> 8 * y & 0xFF) << 8 * z;
    }
    return layer;
}

// Each bit of the indices is summed by counting the places that have it.
static sums sum_layer(const pile *stack, const karst_part *part, uint64_t layer) {
    static const uint64_t having_bit[6] = {0xAAAAAAAAAAAAAAAAU, 0xCCCCCCCCCCCCCCCCU,
                                           0xF0F0F0F0F0F0F0F0U, 0xFF00FF00FF00FF00U,
                                           0xFFFF0000FFFF0000U, 0xFFFFFFFF00000000U};
    karst_int3 corner = int3_scale(int3_subtract(site_place(part->site), stack->origin), 8);
    int64_t count = count_bits(layer);
    sums found = {count, count * (2 * corner.x + 1), count * (2 * corner.z + 1)};
    for (uint32_t bit = 0; bit < 3; bit++) {
        found.x += (int64_t)count_bits(layer & having_bit[bit]) << (bit + 1);
        found.z += (int64_t)count_bits(layer & having_bit[bit + 3]) << (bit + 1);
    }
    return found;
}

// `under` is the places of its lowest layer that rest on something.
static void add_to_load(pile *stack, uint32_t piece, uint64_t under) {
    const karst_part *part = piece_at(stack->scales->survey, piece);
    karst_heft heft = karst_piece_heft(stack->scales->survey, piece);
    for (uint32_t y = 0; y < 8; y++) {
        uint64_t layer = layer_of(part, y);
        add_sums(&stack->above.weight, sum_layer(stack, part, layer), heft.density);
        stack->above.overhanging += count_bits(layer & ~under);
        under = layer;
    }
}

static void cut_rim(const pile *stack, section sections[8]) {
    const karst_survey *survey = stack->scales->survey;
    const karst_indices *rim = &stack->scales->rim;
    for (size_t i = 0; i < rim->count; i++) {
        const karst_part *part = piece_at(survey, rim->items[i]);
        karst_heft heft = karst_piece_heft(survey, rim->items[i]);
        for (uint32_t y = 0; y < 8; y++) {
            uint64_t layer = layer_of(part, y);
            if (layer == 0) {
                continue;
            }
            sums area = sum_layer(stack, part, layer);
            add_sums(&sections[y].area, area, 1);
            add_sums(&sections[y].own.weight, area, heft.density);
            sections[y].own.overhanging += y != 0 ? count_bits(layer & ~layer_of(part, y - 1)) : 0;
            sections[y].capacity += (uint64_t)area.amount * heft.strength;
            karst_box flat = mask_bounds(&(karst_mask){{layer}});
            karst_box box = {{flat.min.x, (int32_t)y, flat.min.y},
                             {flat.max.x, (int32_t)y + 1, flat.max.y}};
            sections[y].box =
                box_union(sections[y].box, box_move(box, int3_scale(site_place(part->site), 8)));
        }
    }
}

// In 1/256 of a voxel.
static int64_t mean_place(int64_t sum, int64_t amount) {
    const int64_t half = KARST_FIXED_ONE / 2;
    return sum / amount * half + sum % amount * half / amount;
}

// A rectangle's section modulus is its area times a sixth of its depth.
static uint32_t stress_in(const karst_scales *scales, const section *cut, const burden *load) {
    const sums weight = load->weight, area = cut->area;
    if (area.amount == 0 || weight.amount == 0 || load->overhanging < (uint64_t)area.amount) {
        return 0;
    }
    const int64_t levers[2] = {
        mean_place(weight.x, weight.amount) - mean_place(area.x, area.amount),
        mean_place(weight.z, weight.amount) - mean_place(area.z, area.amount)};
    const int64_t depths[2] = {cut->box.max.x - cut->box.min.x, cut->box.max.z - cut->box.min.z};
    uint64_t force = (uint64_t)weight.amount;
    for (size_t axis = 0; axis < 2; axis++) {
        force = MAX(force, karst_scaled((uint64_t)weight.amount, 6 * (uint64_t)llabs(levers[axis]),
                                        (uint64_t)depths[axis] * KARST_FIXED_ONE));
    }
    return karst_stress_under(scales, force, cut->capacity);
}

// Gathering ---------------------------------------------------------------------------------------

// Lists the pieces beyond a face that bear load, and gives the places where any piece touches.
static uint64_t reach_across(pile *stack, uint32_t piece, karst_face face) {
    karst_scales *scales = stack->scales;
    uint32_t touching[MAX_TOUCHING];
    uint64_t contact = 0;
    for (size_t i = karst_survey_touching(scales->survey, piece, face, touching); i-- > 0;) {
        karst_part *other = piece_at(scales->survey, touching[i]);
        contact |= other->faces[face_opposite(face)];
        stack->is_propped |= other->is_anchor || other->is_propped;
        if (other->bears && other->pile != scales->piles && !stack->is_propped) {
            other->pile = scales->piles;
            bool is_rim = site_place(other->site).y == stack->plane;
            survey_push(scales->survey, is_rim ? &scales->rim : &scales->load, touching[i]);
        }
    }
    return contact;
}

// Spreads the rim from a place in its list on. False if it is too wide, or has been tried before.
static bool spread_rim(pile *stack, size_t next) {
    karst_scales *scales = stack->scales;
    for (; next < scales->rim.count && !stack->is_propped; next++) {
        const karst_part *part = piece_at(scales->survey, scales->rim.items[next]);
        if (scales->rim.count > MAX_RIM || part->is_pressed ||
            karst_is_sturdy(scales, part->site)) {
            return false;
        }
        scales->survey->work++;
        for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
            if (face_is_sideways(face)) {
                reach_across(stack, scales->rim.items[next], face);
            }
        }
    }
    return !stack->is_propped;
}

static void weigh_next(pile *stack) {
    karst_scales *scales = stack->scales;
    uint32_t piece = scales->load.items[stack->weighed++];
    scales->survey->work += 2;
    stack->is_propped |= scales->load.count > scales->survey->settings->cap ||
                         karst_is_sturdy(scales, piece_at(scales->survey, piece)->site);
    for (karst_face face = 0; face < KARST_FACE_NONE && !stack->is_propped; face++) {
        uint64_t contact = reach_across(stack, piece, face);
        if (face == KARST_FACE_NEGATIVE_Y) {
            add_to_load(stack, piece, contact);
        }
    }
}

// Finds all of the rim and its load. The rim goes first, as most planes soon prove too wide.
static bool gather(pile *stack) {
    karst_scales *scales = stack->scales;
    for (size_t spread = 0, raised = 0; !stack->is_propped;) {
        if (spread < scales->rim.count) {
            if (!spread_rim(stack, spread)) {
                return false;
            }
            spread = scales->rim.count;
        } else if (raised < scales->rim.count) {
            reach_across(stack, scales->rim.items[raised++], KARST_FACE_POSITIVE_Y);
        } else if (stack->weighed < scales->load.count) {
            weigh_next(stack);
        } else {
            return scales->rim.count != 0;
        }
    }
    return false;
}

// Pressing ----------------------------------------------------------------------------------------

// Grows `failed` down through the rim's sections, and says whether it may go on below them.
static bool press_rim(pile *stack, karst_box *failed) {
    karst_scales *scales = stack->scales;
    section sections[8] = {0};
    cut_rim(stack, sections);
    burden load = stack->above;
    uint32_t highest = 0;
    bool goes_on = true;
    for (size_t y = 8; y-- > 0;) {
        uint32_t stress = stress_in(scales, &sections[y], &load);
        highest = MAX(highest, stress);
        if (stress > KARST_BREAKING_STRESS && goes_on) {
            *failed = box_union(*failed, sections[y].box);
        } else {
            goes_on = box_is_empty(*failed);
        }
        add_sums(&load.weight, sections[y].own.weight, 1);
        load.overhanging += sections[y].own.overhanging;
    }
    for (size_t i = 0; i < scales->rim.count; i++) {
        piece_at(scales->survey, scales->rim.items[i])->pressure = highest;
    }
    return goes_on;
}

// The rim becomes part of the load.
static void step_down(pile *stack) {
    karst_scales *scales = stack->scales;
    for (size_t i = 0; i < scales->rim.count; i++) {
        piece_at(scales->survey, scales->rim.items[i])->is_pressed = true;
        survey_push(scales->survey, &scales->load, scales->rim.items[i]);
    }
    scales->rim.count = 0;
    stack->plane--;
}

// Of the first `count` pieces of the load, keeps those above a plane, and makes the rest the rim.
static void part_at(karst_scales *scales, size_t count, int32_t plane) {
    karst_indices *load = &scales->load;
    load->count = 0;
    for (size_t i = 0; i < count; i++) {
        karst_part *part = piece_at(scales->survey, load->items[i]);
        part->is_propped = true; // No other section may take it along.
        survey_push(scales->survey, site_place(part->site).y > plane ? load : &scales->rim,
                    load->items[i]);
    }
}

karst_box karst_press(karst_scales *scales, uint32_t upright) {
    karst_survey *survey = scales->survey;
    karst_part *first = piece_at(survey, upright);
    karst_box failed = {{0, 0, 0}, {0, 0, 0}};
    if (first->is_pressed || first->is_propped || first->verdict == VERDICT_TAKEN) {
        return failed;
    }
    pile stack = {scales, site_place(first->site), .plane = site_place(first->site).y};
    scales->load.count = scales->rim.count = 0;
    first->pile = ++scales->piles;
    survey_push(survey, &scales->rim, upright);
    size_t falling = 0;
    for (bool goes_on = true; goes_on;) {
        bool is_top = stack.plane == stack.origin.y;
        goes_on = gather(&stack) && press_rim(&stack, &failed);
        step_down(&stack);
        falling = falling == 0 && !box_is_empty(failed) ? scales->load.count : falling;
        // What is propped above this plane is so for all the uprights to come.
        for (size_t i = 0; is_top && stack.is_propped && i < scales->load.count; i++) {
            piece_at(survey, scales->load.items[i])->is_propped = true;
        }
    }
    part_at(scales, falling, (failed.max.y - 1) >> BRICK_SHIFT);
    return failed;
}

// An entry holds a depth and a piece.
static int compare_entries(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return COMPARE(a, b);
}

void karst_sort_uprights(karst_scales *scales) {
    karst_survey *survey = scales->survey;
    karst_indices *uprights = &scales->uprights;
    if (uprights->count < 2 ||
        !survey_accepts(survey, ARRAY_RESERVE(survey->heap, &scales->sorted, uprights->count))) {
        return;
    }
    for (size_t i = 0; i < uprights->count; i++) {
        int32_t y = site_place(piece_at(survey, uprights->items[i])->site).y;
        scales->sorted.items[i] = (uint64_t)(KARST_COORDINATE_LIMIT - y) << 32 | uprights->items[i];
    }
    qsort(scales->sorted.items, uprights->count, sizeof(uint64_t), compare_entries);
    for (size_t i = 0; i < uprights->count; i++) {
        uprights->items[i] = (uint32_t)scales->sorted.items[i];
    }
}
