// Finding a way: two searches, each drawn towards the other's start, until they meet.
#include "air/way.h"

#include "voxel/chunk.h"

#include <stdlib.h>

typedef struct way_brick {
    karst_mask open;
    karst_mask reached[2];
} way_brick;

typedef struct search {
    karst_way *way;
    karst_opening opening;
    void *context;
    karst_int3 goals[2]; // In bricks.
} search;

void karst_way_init(karst_way *way, karst_heap *heap) {
    *way = (karst_way){.heap = heap};
    karst_map_init(&way->bricks, heap, sizeof(way_brick));
}

void karst_way_release(karst_way *way) {
    ARRAY_RELEASE(way->heap, &way->route);
    ARRAY_RELEASE(way->heap, &way->stages);
    ARRAY_RELEASE(way->heap, &way->queues[0]);
    ARRAY_RELEASE(way->heap, &way->queues[1]);
    karst_map_release(&way->bricks);
}

// Both searches have taken the piece of the newest stage.
static karst_result join_ends(karst_way *way) {
    const karst_stage *stages = way->stages.items;
    uint32_t newest = (uint32_t)way->stages.count - 1, twin = 0;
    while (!int3_equal(stages[twin].brick, stages[newest].brick) ||
           !masks_meet(&stages[twin].piece, &stages[newest].piece)) {
        twin++;
    }
    size_t last = stages[twin].steps + stages[newest].steps;
    TRY(ARRAY_RESERVE(way->heap, &way->route, last + 1));
    way->route.count = last + 1;
    for (size_t half = 0; half < 2; half++) {
        uint32_t at = half ? twin : newest;
        for (uint32_t left = stages[at].steps + 1; left-- > 0; at = stages[at].before) {
            way->route.items[stages[at].end == 0 ? left : last - left] = at;
        }
    }
    way->outcome = WAY_FOUND;
    return KARST_OK;
}

// Nearly the straight distance, in 1/4 brick, and weighed so that a search goes at its goal.
static uint32_t estimate(karst_int3 from, karst_int3 to) {
    uint32_t x = (uint32_t)abs(to.x - from.x), y = (uint32_t)abs(to.y - from.y);
    uint32_t z = (uint32_t)abs(to.z - from.z);
    return 4 * MIN(x + y + z, 1U << 26) + 2 * MIN(MAX(x, MAX(y, z)), 1U << 26);
}

// Adds a stage like `model` for each new piece of its brick that holds one of its places.
static karst_result arrive(const search *work, karst_stage model) {
    karst_way *way = work->way;
    karst_chunk_key key = chunk_key(model.brick, 0);
    size_t known = way->bricks.count;
    way_brick *brick = karst_map_put(&way->bricks, &key);
    if (!brick) {
        return FAIL_MEMORY();
    }
    TRY(way->bricks.count != known ? work->opening(work->context, model.brick, &brick->open)
                                   : KARST_OK);
    karst_mask fresh = mask_without(&brick->open, &brick->reached[model.end]);
    fresh = karst_mask_flood(&fresh, &model.piece);
    brick->reached[model.end] = mask_or(&brick->reached[model.end], &fresh);
    while (!mask_is_empty(&fresh) && way->outcome != WAY_FOUND) {
        uint32_t number = (uint32_t)way->stages.count;
        model.piece = karst_mask_take_piece(&fresh);
        model.before = model.steps == 0 ? number : model.before;
        TRY(ARRAY_APPEND(way->heap, &way->stages, model));
        TRY(queue_push(way->heap, &way->queues[model.end],
                       4 * model.steps + estimate(model.brick, work->goals[model.end]), number));
        TRY(masks_meet(&model.piece, &brick->reached[!model.end]) ? join_ends(way) : KARST_OK);
    }
    return KARST_OK;
}

static karst_result go_on_from(const search *work, uint32_t number) {
    const karst_stage from = work->way->stages.items[number];
    for (karst_face face = 0; face < (karst_face)FACE_COUNT; face++) {
        karst_stage next = {karst_mask_across(&from.piece, face),
                            int3_add(from.brick, karst_face_normal(face)), number, from.steps + 1,
                            from.end};
        TRY(mask_is_empty(&next.piece) ? KARST_OK : arrive(work, next));
    }
    return KARST_OK;
}

karst_result karst_way_find(karst_way *way, karst_opening opening, void *context,
                            const karst_box ends[2], size_t most_stages) {
    search work = {
        way,
        opening,
        context,
        {int3_shift_down(ends[1].min, BRICK_SHIFT), int3_shift_down(ends[0].min, BRICK_SHIFT)}};
    karst_map_clear(&way->bricks);
    way->stages.count = way->route.count = way->queues[0].count = way->queues[1].count = 0;
    way->outcome = WAY_TOO_FAR;
    for (uint8_t end = 0; end < 2; end++) {
        karst_box bricks = box_coarsen(ends[end], BRICK_SHIFT);
        FOR_EACH_IN_BOX (at, bricks) {
            karst_box places = box_from(ends[end], int3_scale(at, KARST_BRICK_SIZE));
            TRY(arrive(&work, (karst_stage){mask_of_box(places), at, .end = end}));
        }
    }
    for (size_t turn = 0; way->outcome == WAY_TOO_FAR && way->stages.count < most_stages; turn++) {
        if (way->queues[turn % 2].count == 0) {
            way->outcome = WAY_SHUT;
        } else {
            TRY(go_on_from(&work, queue_pop(&way->queues[turn % 2])));
        }
    }
    return KARST_OK;
}

// Tracing -----------------------------------------------------------------------------------------

// Goes on from the last place, within its stage, to the nearest of some targets there.
static karst_result cross_stage(karst_heap *heap, const karst_stage *stage,
                                const karst_mask *targets, karst_places *places) {
    uint16_t queue[BRICK_VOXELS], towards[BRICK_VOXELS];
    karst_mask left = mask_without(&stage->piece, targets),
               found = mask_and(&stage->piece, targets);
    size_t count = 0;
    FOR_EACH_BIT (place, &found) {
        queue[count++] = towards[place] = (uint16_t)place;
    }
    for (size_t i = 0; i < count; i++) {
        for (karst_face face = 0; face < (karst_face)FACE_COUNT; face++) {
            karst_int3 next = int3_add(place_at(queue[i]), karst_face_normal(face));
            if (box_holds(box_cube(int3_splat(0), 8), next) && mask_get(&left, place_index(next))) {
                mask_clear(&left, place_index(next));
                towards[place_index(next)] = queue[i];
                queue[count++] = (uint16_t)place_index(next);
            }
        }
    }
    TRY(ARRAY_RESERVE(heap, places, places->count + count + 1));
    for (uint32_t at = place_index(places->items[places->count - 1]); !mask_get(&found, at);) {
        at = towards[at];
        places->items[places->count++] = place_within(stage->brick, at);
    }
    return KARST_OK;
}

karst_result karst_way_trace(const karst_way *way, karst_int3 from, karst_int3 to,
                             karst_places *places) {
    TRY(ARRAY_APPEND(way->heap, places, from));
    const karst_stage *stage = &way->stages.items[way->route.items[0]];
    for (size_t i = 1; i < way->route.count; i++) {
        const karst_stage *next = &way->stages.items[way->route.items[i]];
        karst_int3 step = int3_subtract(next->brick, stage->brick);
        karst_face back = 0;
        while (!int3_equal(karst_face_normal(face_opposite(back)), step)) {
            back++;
        }
        karst_mask doors = karst_mask_across(&next->piece, back);
        TRY(cross_stage(way->heap, stage, &doors, places));
        places->items[places->count] = int3_add(places->items[places->count - 1], step);
        places->count++;
        stage = next;
    }
    karst_mask goal = mask_of_place(place_index(to));
    return cross_stage(way->heap, stage, &goal, places);
}
