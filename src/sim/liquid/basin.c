// Finding the bricks in which liquid may move.
#include "sim/liquid/basin.h"

enum {
    SURFACE_WORK = 8,
    MAX_STACK_GROWTH = 128, // Bricks, each way. The rest of a deeper sea is another stack.
    // Chunks from the first seed. Those beyond wait, so that a basin's heights fit 32 bits.
    MAX_SEED_HEIGHT = 1 << 14,
};

void karst_basin_init(karst_basin *basin, karst_survey *survey, karst_drafts *drafts) {
    *basin = (karst_basin){.survey = survey, .drafts = drafts};
    karst_map_init(&basin->tracts, survey->heap, sizeof(karst_tract));
    masks_init(&basin->again, survey->heap);
    masks_init(&basin->seeds, survey->heap);
}

void karst_basin_release(karst_basin *basin) {
    karst_map_release(&basin->tracts);
    karst_map_release(&basin->again);
    karst_map_release(&basin->seeds);
    ARRAY_RELEASE(basin->survey->heap, &basin->stacks);
    ARRAY_RELEASE(basin->survey->heap, &basin->liquids);
}

void karst_basin_begin(karst_basin *basin) {
    karst_map_clear(&basin->tracts);
    karst_map_clear(&basin->again);
    basin->work = basin->stacks.count = basin->liquids.count = 0;
}

static karst_tract *find_tract(karst_basin *basin, karst_int3 chunk) {
    karst_chunk_key key = chunk_key(chunk, 0);
    karst_tract *tract = karst_map_find(&basin->tracts, &key);
    if (!tract) {
        const karst_chunk *base = karst_survey_view(basin->survey, chunk)->chunk;
        karst_draft *draft = NULL;
        if (!survey_accepts(basin->survey, karst_map_reserve(&basin->tracts, 1)) ||
            (base && !survey_accepts(basin->survey,
                                     karst_drafts_open(basin->drafts, chunk, base, &draft)))) {
            return NULL;
        }
        tract = karst_map_put(&basin->tracts, &key);
        *tract = (karst_tract){.at = chunk, .draft = draft};
    }
    return tract;
}

static ALWAYS_INLINE karst_tract *tract_of(karst_basin *basin, karst_int3 brick) {
    karst_int3 chunk = int3_shift_down(brick, BRICK_SHIFT);
    uint32_t *recent = &basin->recent[(chunk.x & 1) | (chunk.y & 1) << 1 | (chunk.z & 1) << 2];
    if (*recent < basin->tracts.count && int3_equal(basin_tract_at(basin, *recent)->at, chunk)) {
        return basin_tract_at(basin, *recent);
    }
    karst_tract *tract = find_tract(basin, chunk);
    *recent = tract ? (uint32_t)map_index_of(&basin->tracts, tract) : 0;
    return tract;
}

karst_tract *karst_basin_tract(karst_basin *basin, karst_int3 brick) {
    return tract_of(basin, brick);
}

static void note_liquid(karst_basin *basin, karst_material liquid) {
    const karst_materials *materials = &basin->survey->store->materials;
    uint64_t rank = material_entry(materials, liquid)->name_hash;
    size_t count = basin->liquids.count, place = 0;
    while (place < count &&
           material_entry(materials, basin->liquids.items[place])->name_hash < rank) {
        place++;
    }
    if ((place < count && basin->liquids.items[place] == liquid) ||
        !survey_accepts(basin->survey,
                        ARRAY_RESERVE(basin->survey->heap, &basin->liquids, count + 1))) {
        return;
    }
    karst_material *items = basin->liquids.items;
    memmove(items + place + 1, items + place, (basin->liquids.count++ - place) * sizeof *items);
    items[place] = liquid;
}

// Adds a brick to the basin if it holds liquid and is not there yet.
static ALWAYS_INLINE bool take_wet_brick(karst_basin *basin, karst_int3 at) {
    karst_tract *tract = tract_of(basin, at);
    uint32_t index = place_index(at);
    if (!tract || !tract->draft || mask_get(&tract->wet, index)) {
        return false;
    }
    karst_brick brick = draft_brick(tract->draft, index);
    bool is_wet = false;
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        karst_material material = brick_layer_material(brick, layer);
        if (basin->liquids.count != 0 && material == basin->liquids.items[0]) {
            is_wet = true;
        } else if (material_is_liquid(&basin->survey->store->materials, material)) {
            is_wet = true;
            note_liquid(basin, material);
        }
    }
    if (is_wet) {
        mask_set(&tract->wet, index);
        mask_set(&tract->bricks, index);
        basin->work += brick.data ? SURFACE_WORK : 1;
    }
    return is_wet;
}

// Liquid is taken in whole stacks, so that the edge of the budget is never its floor or its roof.
static NEVER_INLINE void complete_stack(karst_basin *basin, karst_int3 at) {
    karst_int3 low = {at.x, at.y - 1, at.z}, high = {at.x, at.y + 1, at.z};
    while (at.y - low.y < MAX_STACK_GROWTH && take_wet_brick(basin, low)) {
        low.y--;
    }
    while (high.y - at.y < MAX_STACK_GROWTH && take_wet_brick(basin, high)) {
        high.y++;
    }
    const karst_tract *top = tract_of(basin, (karst_int3){at.x, high.y - 1, at.z});
    if (top && top->draft &&
        !draft_brick(top->draft, place_index((karst_int3){at.x, high.y - 1, at.z})).data) {
        basin->work += SURFACE_WORK - 1;
    }
    if (survey_accepts(basin->survey, ARRAY_RESERVE(basin->survey->heap, &basin->stacks,
                                                    basin->stacks.count + 1))) {
        basin->stacks.items[basin->stacks.count++] =
            (karst_stack){{at.x, low.y + 1, at.z}, high.y - low.y - 1};
    }
}

static ALWAYS_INLINE void take_stack(karst_basin *basin, karst_int3 at) {
    if (take_wet_brick(basin, at)) {
        complete_stack(basin, at);
    }
}

static bool has_budget(const karst_basin *basin, uint64_t budget) {
    return basin->work * MAX(basin->liquids.count, 1) < budget;
}

// Closed space stays stirred, so that the liquid beside it wakes when it opens.
static void wait_for(karst_basin *basin, karst_int3 chunk, const karst_mask *bricks) {
    if (store_has_place(basin->survey->store, chunk)) {
        survey_accepts(basin->survey, karst_masks_add(&basin->again, chunk, bricks));
    }
}

// Looks at a brick beside the liquid. False if it is wet, and has to be left out.
static bool visit(karst_basin *basin, karst_int3 at, uint32_t budget) {
    karst_tract *tract = tract_of(basin, at);
    uint32_t index = place_index(at);
    if (!tract || mask_get(&tract->bricks, index)) {
        return true;
    }
    if (!tract->draft) {
        karst_mask one = mask_of_place(index);
        wait_for(basin, tract->at, &one);
        return true;
    }
    karst_brick brick = draft_brick(tract->draft, index);
    if (!brick_is_wet(&basin->survey->store->materials, brick)) {
        if (brick.data || brick.uniform == KARST_AIR) {
            mask_set(&tract->bricks, index);
        }
        return true;
    }
    if (!has_budget(basin, budget)) {
        return false;
    }
    take_stack(basin, at);
    return true;
}

// Visits the bricks from `at` up to the height `top`. Most are in the basin already.
static bool visit_column(karst_basin *basin, karst_int3 at, int32_t top, uint32_t budget) {
    bool is_whole = true;
    for (; at.y <= top; at.y = (at.y | 7) + 1) {
        const karst_tract *tract = tract_of(basin, at);
        uint64_t known = tract ? tract->bricks.words[at.z & 7] >> (at.x & 7) : EVERY_BYTE;
        uint64_t asked = EVERY_BYTE << 8 * (at.y & 7) & EVERY_BYTE >> 8 * MAX((at.y | 7) - top, 0);
        for (uint64_t rest = asked & ~known; rest != 0; rest &= rest - 1) {
            int32_t y = (at.y & ~7) + (int32_t)lowest_bit(rest) / 8;
            is_whole &= visit(basin, (karst_int3){at.x, y, at.z}, budget);
        }
    }
    return is_whole;
}

// In one tick liquid may fall or rise into the next brick, and then move sideways from there.
static void surround(karst_basin *basin, karst_stack stack, uint32_t budget) {
    static const karst_int3 sides[] = {{-1, 0, 0}, {1, 0, 0}, {0, 0, -1}, {0, 0, 1}};
    karst_int3 foot = stack.foot;
    bool is_whole = visit(basin, (karst_int3){foot.x, foot.y - 1, foot.z}, budget);
    is_whole &= visit(basin, (karst_int3){foot.x, foot.y + stack.height, foot.z}, budget);
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        karst_int3 at = int3_add(foot, sides[side]);
        is_whole &=
            visit_column(basin, (karst_int3){at.x, at.y - 1, at.z}, at.y + stack.height, budget);
    }
    karst_tract *tract = is_whole ? NULL : tract_of(basin, foot);
    if (tract) {
        tract->frontier |= (uint64_t)1 << ((foot.x & 7) + 8 * (foot.z & 7));
    }
}

// Starts from the liquid in and beside some bricks of a chunk.
static void take_seeds(karst_basin *basin, karst_int3 chunk, const karst_mask *bricks) {
    karst_survey *survey = basin->survey;
    for (karst_face face = 0; face <= KARST_FACE_NONE; face++) {
        bool is_within = face == KARST_FACE_NONE;
        karst_mask near = is_within ? karst_mask_spread(bricks) : karst_mask_across(bricks, face);
        karst_int3 at = is_within ? chunk : int3_add(chunk, karst_face_normal(face));
        if (mask_is_empty(&near)) {
            continue;
        }
        const karst_tract *tract = find_tract(basin, at);
        if (tract && !tract->draft) {
            wait_for(basin, at, &near);
        } else if (tract && (chunk_may_be_wet(&survey->store->materials, tract->draft->base) ||
                             !mask_is_empty(&tract->draft->written))) {
            const size_t own = map_index_of(&basin->tracts, tract);
            FOR_EACH_BIT (index, &near) {
                if (!mask_get(&basin_tract_at(basin, own)->wet, index)) {
                    take_stack(basin, place_within(at, index));
                }
            }
        }
    }
}

static bool can_seed(karst_basin *basin, karst_int3 chunk, uint32_t budget) {
    int32_t first =
        basin->stacks.count != 0 ? basin->stacks.items[0].foot.y >> BRICK_SHIFT : chunk.y;
    bool is_near = chunk.y > first - MAX_SEED_HEIGHT && chunk.y < first + MAX_SEED_HEIGHT;
    // A quarter of the budget is kept for the liquid that presses on the seeds.
    return is_near && has_budget(basin, budget - budget / 4) &&
           karst_survey_view(basin->survey, chunk)->chunk;
}

// What is left keeps its order. Work in closed space gathers at the front, and is not moved.
static void take_stirred(karst_basin *basin, karst_masks *stirred, uint32_t budget) {
    karst_masks *left = &basin->seeds;
    karst_map_clear(left);
    size_t unmoved = 0;
    for (size_t i = 0; i < stirred->count; i++) {
        karst_int3 chunk = map_place_at(stirred, i);
        if (can_seed(basin, chunk, budget)) {
            take_seeds(basin, chunk, masks_at(stirred, i));
        } else if (i == unmoved && !mask_is_empty(masks_at(stirred, i))) {
            unmoved++;
        } else {
            survey_accepts(basin->survey, karst_masks_add(left, chunk, masks_at(stirred, i)));
        }
    }
    while (stirred->count > unmoved) {
        karst_map_remove(stirred, map_key_at(stirred, stirred->count - 1));
    }
    survey_accepts(basin->survey, karst_masks_add_all(stirred, left));
}

void karst_basin_find(karst_basin *basin, karst_masks *stirred, uint32_t budget) {
    take_stirred(basin, stirred, budget);
    for (size_t i = 0; i < basin->stacks.count; i++) {
        surround(basin, basin->stacks.items[i], budget);
    }
    basin->survey->work += basin->work * basin->liquids.count;
}
