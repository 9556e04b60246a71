// The simulation's settings, state and steps, to bytes and back.
#include "sim/state.h"

#include "base/options.h"

enum { WEIGHS = 1, DETACHES = 2, MAX_SPEED = KARST_MAX_FALL_SPEED * KARST_FIXED_ONE };

// What is beside the outermost bricks is woken too.
enum {
    BRICK_LIMIT = KARST_COORDINATE_LIMIT >> BRICK_SHIFT,
    CHUNK_LIMIT = KARST_COORDINATE_LIMIT >> CHUNK_SHIFT,
    PENDING_LIMIT = CHUNK_LIMIT + 1,
};

// Settings ----------------------------------------------------------------------------------------

void karst_sim_init(karst_sim_desc *desc, size_t size) {
    const karst_sim_desc defaults = {.budget = 16384, .cap = 2048, .gravity = 28, .weighs = true};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result check_boxes(const char *name, const karst_box *boxes, size_t count,
                                size_t max_count, int64_t max_size) {
    if (count > max_count) {
        return FAIL(KARST_ERROR_LIMIT, "%zu %s boxes are past the limit of %zu", count, name,
                    max_count);
    }
    REQUIRE(boxes || count == 0);
    for (size_t i = 0; i < count; i++) {
        karst_box box = boxes[i];
        if (!int3_equal(int3_min(box.min, box.max), box.min) ||
            !box_covers(box_everywhere(), box)) {
            return FAIL(KARST_ERROR_ARGUMENT,
                        "the %s box " BOX_FORMAT " is inside out, or past the coordinate limits",
                        name, BOX_ARGUMENTS(box));
        }
        if (MAX((int64_t)box.max.x - box.min.x,
                MAX((int64_t)box.max.y - box.min.y, (int64_t)box.max.z - box.min.z)) > max_size) {
            return FAIL(KARST_ERROR_LIMIT, "the %s box " BOX_FORMAT " is longer than %d voxels",
                        name, BOX_ARGUMENTS(box), (int)max_size);
        }
    }
    return KARST_OK;
}

static karst_result check_desc(const karst_sim_desc *desc) {
    if (desc->budget == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "a tick's budget must be at least 1");
    }
    if (desc->cap == 0 || desc->cap > KARST_MAX_SUPPORT_CAP) {
        return FAIL(KARST_ERROR_LIMIT, "the cap must be from 1 to %d", KARST_MAX_SUPPORT_CAP);
    }
    if (desc->gravity == 0 || desc->gravity > MAX_SPEED) {
        return FAIL(KARST_ERROR_LIMIT, "gravity must be from 1 to %d", MAX_SPEED);
    }
    TRY(check_boxes("active", desc->active, desc->active_count, KARST_MAX_ACTIVE_BOXES, INT64_MAX));
    return check_boxes("anchor", desc->anchors, desc->anchor_count, KARST_MAX_ANCHORS,
                       KARST_MAX_ANCHOR_SIZE);
}

static karst_result append_settings(karst_heap *heap, const karst_sim_desc *desc,
                                    karst_bytes *bytes) {
    size_t active = desc->active_count * sizeof(karst_box);
    size_t anchors = desc->anchor_count * sizeof(karst_box);
    uint8_t *out;
    TRY(bytes_extend(heap, bytes, (size_t)6 * VARINT_MAX_BYTES + active + anchors, &out));
    out = put_varint(put_varint(put_varint(out, desc->budget), desc->cap), desc->gravity);
    out = put_varint(out, (desc->weighs ? WEIGHS : 0) | (desc->detaches ? DETACHES : 0));
    out = put_bytes(put_varint(out, desc->active_count), desc->active, active);
    bytes_settle(bytes, put_bytes(put_varint(out, desc->anchor_count), desc->anchors, anchors));
    return KARST_OK;
}

karst_result karst_settings_encode(karst_heap *heap, const karst_sim_desc *desc,
                                   karst_bytes *bytes) {
    TRY(check_desc(desc));
    return append_settings(heap, desc, bytes);
}

karst_sim_desc karst_settings_describe(const karst_settings *settings) {
    return (karst_sim_desc){.size = sizeof(karst_sim_desc),
                            .budget = settings->budget,
                            .cap = settings->cap,
                            .gravity = settings->gravity,
                            .weighs = settings->weighs,
                            .detaches = settings->detaches,
                            .active = settings->active.items,
                            .active_count = settings->active.count,
                            .anchors = settings->anchors.items,
                            .anchor_count = settings->anchors.count};
}

static karst_result take_boxes(karst_reader *reader, karst_heap *heap, uint32_t most,
                               karst_boxes *boxes) {
    size_t count = take_bounded(reader, most);
    TRY(ARRAY_RESERVE(heap, boxes, count));
    boxes->count = count;
    take_bytes(reader, boxes->items, count * sizeof(karst_box));
    return KARST_OK;
}

static karst_result take_settings(karst_reader *reader, karst_heap *heap,
                                  karst_settings *settings) {
    settings->budget = take_bounded(reader, UINT32_MAX);
    settings->cap = take_bounded(reader, UINT32_MAX);
    settings->gravity = take_bounded(reader, UINT32_MAX);
    uint32_t flags = take_bounded(reader, WEIGHS | DETACHES);
    settings->weighs = flags & WEIGHS;
    settings->detaches = flags & DETACHES;
    TRY(take_boxes(reader, heap, KARST_MAX_ACTIVE_BOXES, &settings->active));
    TRY(take_boxes(reader, heap, KARST_MAX_ANCHORS, &settings->anchors));
    karst_sim_desc desc = karst_settings_describe(settings);
    reader_expect(reader, check_desc(&desc) == KARST_OK);
    return KARST_OK;
}

// The state ---------------------------------------------------------------------------------------

void karst_sim_state_init(karst_sim_state *state, karst_heap *heap) {
    karst_sim_desc desc = karst_sim_defaults();
    *state = (karst_sim_state){
        .heap = heap,
        .settings = {
            .budget = desc.budget, .cap = desc.cap, .gravity = desc.gravity, .weighs = true}};
    masks_init(&state->pending, heap);
}

static void drop_falls(karst_sim_state *state) {
    for (size_t i = 0; i < state->falls.count; i++) {
        karst_map_release(&state->falls.items[i].voxels);
    }
    ARRAY_RELEASE(state->heap, &state->falls);
}

void karst_sim_state_release(karst_sim_state *state) {
    drop_falls(state);
    karst_map_release(&state->pending);
    ARRAY_RELEASE(state->heap, &state->settings.active);
    ARRAY_RELEASE(state->heap, &state->settings.anchors);
}

static karst_result append_numbers(karst_heap *heap, karst_bytes *bytes, const uint64_t *numbers,
                                   size_t count) {
    uint8_t *out;
    TRY(bytes_extend(heap, bytes, count * VARINT_MAX_BYTES, &out));
    for (size_t i = 0; i < count; i++) {
        out = put_varint(out, numbers[i]);
    }
    bytes_settle(bytes, out);
    return KARST_OK;
}

karst_result karst_sim_state_encode(const karst_sim_state *state, karst_bytes *bytes) {
    const uint64_t head[] = {SIM_RULES_VERSION, state->sequence, state->fall_count,
                             state->falls.count};
    karst_sim_desc desc = karst_settings_describe(&state->settings);
    bytes->count = 0;
    TRY(append_numbers(state->heap, bytes, head, COUNT_OF(head)));
    for (size_t i = 0; i < state->falls.count; i++) {
        const karst_fall *fall = &state->falls.items[i];
        const uint64_t numbers[] = {fall->id, fall->speed, fall->progress, fall->dropped};
        TRY(append_numbers(state->heap, bytes, numbers, COUNT_OF(numbers)));
        TRY(bytes_append(state->heap, bytes, &fall->neck, sizeof fall->neck));
        TRY(karst_masks_encode(&fall->voxels, bytes));
    }
    TRY(append_settings(state->heap, &desc, bytes));
    return karst_masks_encode(&state->pending, bytes);
}

static karst_result take_version(karst_reader *reader) {
    uint32_t version = take_bounded(reader, UINT32_MAX);
    if (version != SIM_RULES_VERSION && !reader->failed) {
        return FAIL(KARST_ERROR_UNSUPPORTED,
                    "the world was simulated by the rules of version %u, and these are version %d",
                    version, SIM_RULES_VERSION);
    }
    return KARST_OK;
}

karst_result karst_sim_state_decode(karst_reader bytes, karst_sim_state *state) {
    karst_sim_state_release(state);
    karst_sim_state_init(state, state->heap);
    if (bytes.left == 0) {
        return KARST_OK;
    }
    TRY(take_version(&bytes));
    state->sequence = take_varint(&bytes);
    state->fall_count = take_varint(&bytes);
    size_t count = take_bounded(&bytes, KARST_MAX_FALLS);
    TRY(ARRAY_RESERVE(state->heap, &state->falls, count));
    while (state->falls.count < count) {
        karst_fall *fall = &state->falls.items[state->falls.count++];
        *fall = (karst_fall){.id = take_varint(&bytes)};
        fall->speed = take_bounded(&bytes, MAX_SPEED);
        fall->progress = take_bounded(&bytes, KARST_FIXED_ONE - 1);
        fall->dropped = take_bounded(&bytes, KARST_MAX_DROP);
        take_bytes(&bytes, &fall->neck, sizeof fall->neck);
        masks_init(&fall->voxels, state->heap);
        TRY(karst_masks_decode(&bytes, BRICK_LIMIT, &fall->voxels));
    }
    TRY(take_settings(&bytes, state->heap, &state->settings));
    TRY(karst_masks_decode(&bytes, PENDING_LIMIT, &state->pending));
    return reader_is_done(&bytes) && state->sequence != 0
               ? KARST_OK
               : FAIL(KARST_ERROR_FORMAT, "the saved state of the simulation is malformed");
}

// Steps -------------------------------------------------------------------------------------------

karst_result karst_sim_wake(karst_sim_state *state, const karst_masks *voxels) {
    karst_masks bricks;
    masks_init(&bricks, state->heap);
    karst_result result = karst_masks_add_places(&bricks, voxels);
    result = result == KARST_OK ? karst_masks_add_spread(&state->pending, &bricks) : result;
    karst_map_release(&bricks);
    return result;
}

static bool lists(const karst_boxes *boxes, karst_box box) {
    for (size_t i = 0; i < boxes->count; i++) {
        if (memcmp(&boxes->items[i], &box, sizeof box) == 0) {
            return true;
        }
    }
    return false;
}

static karst_result wake_former_anchors(karst_sim_state *state, const karst_boxes *former) {
    for (size_t i = 0; i < former->count; i++) {
        if (lists(&state->settings.anchors, former->items[i])) {
            continue;
        }
        karst_box bricks = box_grow(box_coarsen(former->items[i], BRICK_SHIFT), 1);
        karst_box chunks = box_coarsen(bricks, BRICK_SHIFT);
        FOR_EACH_IN_BOX (chunk, chunks) {
            karst_mask mask = mask_of_box(box_from(bricks, int3_scale(chunk, 8)));
            TRY(karst_masks_add(&state->pending, chunk, &mask));
        }
    }
    return KARST_OK;
}

// What rested against a chunk that has become active has left a brick pending there.
static karst_result wake_former_borders(karst_sim_state *state, const karst_boxes *former) {
    karst_masks opened;
    masks_init(&opened, state->heap);
    karst_result result = KARST_OK;
    for (size_t i = 0; i < state->pending.count && result == KARST_OK; i++) {
        karst_int3 chunk = masks_place(&state->pending, i);
        if (box_holds(box_coarsen(box_everywhere(), CHUNK_SHIFT), chunk) &&
            !boxes_activate(former, chunk) && boxes_activate(&state->settings.active, chunk)) {
            result = karst_masks_add(&opened, chunk, masks_at(&state->pending, i));
        }
    }
    result = result == KARST_OK ? karst_masks_add_spread(&state->pending, &opened) : result;
    karst_map_release(&opened);
    return result;
}

static karst_result change_settings(karst_reader *step, karst_sim_state *state) {
    karst_settings former = state->settings;
    state->settings.active = state->settings.anchors = (karst_boxes){0};
    karst_result result = take_settings(step, state->heap, &state->settings);
    if (result == KARST_OK && !step->failed) {
        result = wake_former_borders(state, &former.active);
        result = result == KARST_OK ? wake_former_anchors(state, &former.anchors) : result;
    }
    ARRAY_RELEASE(state->heap, &former.active);
    ARRAY_RELEASE(state->heap, &former.anchors);
    return result;
}

// An undo moves voxels from under the masks of the falls. What is still loose is found again.
static karst_result disband(karst_sim_state *state) {
    for (size_t i = 0; i < state->falls.count; i++) {
        TRY(karst_sim_wake(state, &state->falls.items[i].voxels));
    }
    drop_falls(state);
    return KARST_OK;
}

karst_result karst_step_encode(uint32_t flags, karst_reader settings, const karst_masks *edited,
                               karst_bytes *step) {
    const uint64_t head[] = {SIM_RULES_VERSION, flags};
    step->count = 0;
    TRY(append_numbers(edited->heap, step, head, COUNT_OF(head)));
    TRY(bytes_append(edited->heap, step, settings.next, flags & STEP_SETTINGS ? settings.left : 0));
    return karst_masks_encode(edited, step);
}

karst_result karst_step_prepare(karst_reader step, karst_sim_state *state, bool *ticks) {
    TRY(take_version(&step));
    uint32_t flags = take_bounded(&step, STEP_ALL);
    *ticks = flags & STEP_TICK;
    TRY(flags & STEP_SETTINGS ? change_settings(&step, state) : KARST_OK);
    TRY(flags & STEP_DISBAND ? disband(state) : KARST_OK);
    karst_masks edited;
    masks_init(&edited, state->heap);
    karst_result result = karst_masks_decode(&step, CHUNK_LIMIT, &edited);
    result = result == KARST_OK ? karst_masks_add_spread(&state->pending, &edited) : result;
    karst_map_release(&edited);
    TRY(result);
    return reader_is_done(&step)
               ? KARST_OK
               : FAIL(KARST_ERROR_FORMAT, "a step of the simulation is malformed");
}
