// The simulation's state and steps, to bytes and back.
#include "sim/state.h"

#include "base/error.h"

// What is beside the outermost bricks is woken too.
enum {
    BRICK_LIMIT = KARST_COORDINATE_LIMIT >> BRICK_SHIFT,
    CHUNK_LIMIT = KARST_COORDINATE_LIMIT >> CHUNK_SHIFT,
    PENDING_LIMIT = CHUNK_LIMIT + 1,
};

// The state ---------------------------------------------------------------------------------------

void karst_sim_state_init(karst_sim_state *state, karst_heap *heap) {
    *state = (karst_sim_state){.heap = heap, .settings = karst_settings_defaults()};
    masks_init(&state->pending, heap);
    masks_init(&state->unweighed, heap);
    masks_init(&state->unpressed, heap);
    masks_init(&state->unsettled, heap);
    for (size_t i = 0; i < SLEEPER_COUNT; i++) {
        masks_init(&state->stirred[i], heap);
    }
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
    karst_map_release(&state->unweighed);
    karst_map_release(&state->unpressed);
    karst_map_release(&state->unsettled);
    for (size_t i = 0; i < SLEEPER_COUNT; i++) {
        karst_map_release(&state->stirred[i]);
    }
    karst_settings_release(state->heap, &state->settings);
}

bool karst_sim_state_is_busy(const karst_sim_state *state) {
    size_t count = state->pending.count + state->unweighed.count + state->unpressed.count +
                   state->unsettled.count + state->falls.count;
    for (size_t i = 0; i < SLEEPER_COUNT; i++) {
        count += state->stirred[i].count;
    }
    return count != 0 || state->settings.rain.rate != 0;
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
    TRY(karst_settings_encode(state->heap, &desc, bytes));
    TRY(karst_focus_encode(state->heap, &state->settings.focus, bytes));
    for (size_t i = 0; i < SLEEPER_COUNT; i++) {
        TRY(karst_masks_encode(&state->stirred[i], bytes));
    }
    TRY(karst_masks_encode(&state->unweighed, bytes));
    TRY(karst_masks_encode(&state->unpressed, bytes));
    TRY(karst_masks_encode(&state->unsettled, bytes));
    const uint64_t rain[] = {state->drops, state->erosion.deposited, state->erosion.carried};
    TRY(append_numbers(state->heap, bytes, rain, COUNT_OF(rain)));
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
        fall->speed = take_bounded(&bytes, MAX_FALL_SPEED);
        fall->progress = take_bounded(&bytes, KARST_FIXED_ONE - 1);
        fall->dropped = take_bounded(&bytes, KARST_MAX_DROP);
        take_bytes(&bytes, &fall->neck, sizeof fall->neck);
        masks_init(&fall->voxels, state->heap);
        TRY(karst_masks_decode(&bytes, BRICK_LIMIT, &fall->voxels));
    }
    TRY(karst_settings_decode(&bytes, state->heap, &state->settings));
    TRY(karst_focus_decode(&bytes, state->heap, &state->settings.focus));
    for (size_t i = 0; i < SLEEPER_COUNT; i++) {
        TRY(karst_masks_decode(&bytes, PENDING_LIMIT, &state->stirred[i]));
    }
    TRY(karst_masks_decode(&bytes, CHUNK_LIMIT, &state->unweighed));
    TRY(karst_masks_decode(&bytes, CHUNK_LIMIT, &state->unpressed));
    TRY(karst_masks_decode(&bytes, PENDING_LIMIT, &state->unsettled));
    state->drops = take_varint(&bytes);
    state->erosion.deposited = take_varint(&bytes);
    state->erosion.carried = take_varint(&bytes);
    state->erosion.eroded = state->erosion.deposited + state->erosion.carried;
    TRY(karst_masks_decode(&bytes, PENDING_LIMIT, &state->pending));
    return reader_is_done(&bytes) && state->sequence != 0
               ? KARST_OK
               : FAIL(KARST_ERROR_FORMAT, "the saved state of the simulation is malformed");
}

// Steps -------------------------------------------------------------------------------------------

karst_result karst_sim_stir(karst_sim_state *state, karst_int3 chunk, const karst_mask *bricks) {
    for (size_t i = 0; i < SLEEPER_COUNT; i++) {
        TRY(karst_masks_add(&state->stirred[i], chunk, bricks));
    }
    return KARST_OK;
}

karst_result karst_sim_wake(karst_sim_state *state, const karst_masks *voxels) {
    karst_masks bricks;
    masks_init(&bricks, state->heap);
    karst_result result = karst_masks_add_places(&bricks, voxels);
    result = result == KARST_OK ? karst_masks_add_spread(&state->pending, &bricks) : result;
    karst_map_release(&bricks);
    return result;
}

static karst_result wake_former_anchors(karst_sim_state *state, const karst_boxes *former) {
    for (size_t i = 0; i < former->count; i++) {
        if (boxes_list(&state->settings.anchors, former->items[i])) {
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

static karst_result stir_springs(karst_sim_state *state) {
    for (size_t i = 0; i < state->settings.springs.count; i++) {
        karst_box bricks = box_coarsen(state->settings.springs.items[i].box, BRICK_SHIFT);
        FOR_EACH_IN_BOX (brick, bricks) {
            TRY(karst_masks_add_member(&state->stirred[SLEEPER_LIQUID], brick));
        }
    }
    return KARST_OK;
}

// Adds the bricks of a set that lie in chunks which have just become active.
static karst_result add_opened(karst_masks *opened, const karst_masks *set,
                               const karst_settings *former, const karst_settings *settings) {
    for (size_t i = 0; i < set->count; i++) {
        karst_int3 chunk = map_place_at(set, i);
        if (box_holds(box_coarsen(box_everywhere(), CHUNK_SHIFT), chunk) &&
            !settings_activate(former, chunk) && settings_activate(settings, chunk)) {
            TRY(karst_masks_add(opened, chunk, masks_at(set, i)));
        }
    }
    return KARST_OK;
}

// What rested against a chunk that has become active has left a brick pending or unsettled there.
static karst_result wake_former_borders(karst_sim_state *state, const karst_settings *former) {
    karst_masks opened;
    masks_init(&opened, state->heap);
    karst_result result = add_opened(&opened, &state->pending, former, &state->settings);
    result = result == KARST_OK ? karst_masks_add_spread(&state->pending, &opened) : result;
    karst_map_release(&opened);
    TRY(result);
    return add_opened(&state->stirred[SLEEPER_LOOSE], &state->unsettled, former, &state->settings);
}

static karst_result change_settings(karst_reader *step, karst_sim_state *state) {
    karst_settings former = state->settings;
    state->settings.active = state->settings.anchors = (karst_boxes){0};
    karst_result result = karst_settings_decode(step, state->heap, &state->settings);
    if (result == KARST_OK && !step->failed) {
        result = wake_former_borders(state, &former);
        result = result == KARST_OK ? wake_former_anchors(state, &former.anchors) : result;
        result = result == KARST_OK ? stir_springs(state) : result;
    }
    ARRAY_RELEASE(state->heap, &former.active);
    ARRAY_RELEASE(state->heap, &former.anchors);
    return result;
}

static karst_result change_focus(karst_reader *step, karst_sim_state *state) {
    karst_settings former = state->settings;
    state->settings.focus = (karst_boxes){0};
    karst_result result = karst_focus_decode(step, state->heap, &state->settings.focus);
    result = result == KARST_OK && !step->failed ? wake_former_borders(state, &former) : result;
    ARRAY_RELEASE(state->heap, &former.focus);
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

karst_result karst_step_encode(uint32_t flags, karst_reader settings, const karst_boxes *focus,
                               const karst_masks *edited, karst_bytes *step) {
    const uint64_t head[] = {SIM_RULES_VERSION, flags};
    step->count = 0;
    TRY(append_numbers(edited->heap, step, head, COUNT_OF(head)));
    TRY(bytes_append(edited->heap, step, settings.next, flags & STEP_SETTINGS ? settings.left : 0));
    TRY(flags & STEP_FOCUS ? karst_focus_encode(edited->heap, focus, step) : KARST_OK);
    return karst_masks_encode(edited, step);
}

karst_result karst_step_prepare(karst_reader step, karst_sim_state *state, bool *ticks) {
    TRY(take_version(&step));
    uint32_t flags = take_bounded(&step, STEP_ALL);
    *ticks = flags & STEP_TICK;
    TRY(flags & STEP_SETTINGS ? change_settings(&step, state) : KARST_OK);
    TRY(flags & STEP_FOCUS ? change_focus(&step, state) : KARST_OK);
    TRY(flags & STEP_DISBAND ? disband(state) : KARST_OK);
    karst_masks edited;
    masks_init(&edited, state->heap);
    karst_result result = karst_masks_decode(&step, CHUNK_LIMIT, &edited);
    result = result == KARST_OK ? karst_masks_add_spread(&state->pending, &edited) : result;
    for (size_t i = 0; i < edited.count && result == KARST_OK; i++) {
        result = karst_sim_stir(state, map_place_at(&edited, i), masks_at(&edited, i));
    }
    karst_map_release(&edited);
    TRY(result);
    return reader_is_done(&step)
               ? KARST_OK
               : FAIL(KARST_ERROR_FORMAT, "a step of the simulation is malformed");
}
