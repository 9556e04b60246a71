// The simulation in its world: steps as ops, the edits between them, and the public calls. All but
// those hold the store's turn.
#include "world/sim.h"

#include "base/options.h"
#include "world/focus.h"

void karst_simulation_destroy(karst_world *world) {
    karst_simulation *own = world->simulation;
    if (own) {
        karst_sim_close(&own->sim);
        karst_map_release(&own->edited);
        ARRAY_RELEASE(&world->heap, &own->focus);
        ARRAY_RELEASE(&world->heap, &own->former_focus);
        ARRAY_RELEASE(&world->heap, &own->held);
        karst_settings_release(&world->heap, &own->lent);
        ARRAY_RELEASE(&world->heap, &own->step);
        ARRAY_RELEASE(&world->heap, &own->state);
        karst_release(&world->heap, own, sizeof *own);
        world->simulation = NULL;
    }
}

static bool is_started(karst_world *world) {
    return karst_archive_simulation(world->archive).left != 0;
}

// Edits -------------------------------------------------------------------------------------------

static bool is_reversal(const karst_entry *entry) {
    return entry->kind == KARST_RECORD_UNDO || entry->kind == KARST_RECORD_REDO;
}

karst_result karst_simulation_reserve(karst_world *world) {
    return karst_map_reserve(&world->simulation->edited, world->editor->swaps.count);
}

void karst_simulation_notice(karst_world *world, const karst_entry *entry) {
    karst_simulation *own = world->simulation;
    if (!is_started(world)) {
        return;
    }
    for (size_t i = 0; i < world->editor->swaps.count; i++) {
        const karst_swap *swap = &world->editor->swaps.items[i];
        (void)karst_masks_add(&own->edited, chunk_key_place(swap->key), &swap->bricks);
    }
    own->has_reversal |= is_reversal(entry);
}

static karst_result recall_edit(karst_world *world, uint64_t sequence, karst_tape_reader *tapes) {
    karst_id_map map = karst_archive_ids(world->archive);
    TRY(karst_world_read_tapes(world, sequence, tapes));
    karst_entry entry;
    karst_image image;
    TRY(karst_record_decode(tapes->strings[TAPE_RECORDS], &map, &entry));
    TRY(karst_image_decode(tapes->strings[TAPE_IMAGES], &entry, &image));
    for (karst_piece piece; karst_take_piece(&image.before, &piece);) {
        TRY(karst_masks_add(&world->simulation->edited, chunk_key_place(piece.key), &piece.bricks));
    }
    world->simulation->has_reversal |= is_reversal(&entry);
    return KARST_OK;
}

// Takes note of the edits after an op, as far as the log still has them.
static karst_result recall_edits(karst_world *world, uint64_t after) {
    uint64_t remembered;
    uint64_t last = karst_archive_state(world->archive, &remembered).sequence;
    karst_tape_reader tapes = {0};
    karst_result result = KARST_OK;
    for (uint64_t done = MAX(after, remembered); done < last && result == KARST_OK; done++) {
        result = recall_edit(world, done + 1, &tapes);
        result = result == KARST_ERROR_NOT_FOUND ? KARST_OK : result;
    }
    karst_tape_reader_release(world, &tapes);
    return result;
}

// Steps -------------------------------------------------------------------------------------------

static karst_result refresh(karst_world *world) {
    karst_simulation *own = world->simulation;
    if (own->is_stale) {
        TRY(karst_sim_state_decode(karst_archive_simulation(world->archive), &own->sim.state));
    }
    own->is_stale = false;
    return KARST_OK;
}

// Makes `world->simulation` ready for use.
static karst_result wake_up(karst_world *world) {
    if (world->simulation) {
        return refresh(world);
    }
    karst_simulation *own = world->simulation = karst_allocate_zeroed(&world->heap, sizeof *own);
    if (!own) {
        return FAIL_MEMORY();
    }
    karst_sim_open(&own->sim, world->editor, &world->source, world->voxel_size);
    masks_init(&own->edited, &world->heap);
    own->is_stale = true;
    karst_result result = refresh(world);
    if (result == KARST_OK && is_started(world)) {
        result = recall_edits(world, own->sim.state.sequence);
    }
    if (result != KARST_OK) {
        karst_simulation_destroy(world);
    }
    return result;
}

// The state has grown along with the scratch memory, and is of the right size once it is read
// again.
void karst_simulation_ease(karst_world *world) {
    karst_simulation *own = world->simulation;
    if (own && karst_sim_ease(&own->sim)) {
        karst_sim_state_release(&own->sim.state);
        own->is_stale = true;
        ARRAY_RELEASE(&world->heap, &own->step);
        ARRAY_RELEASE(&world->heap, &own->state);
        if (own->edited.count == 0) {
            karst_map_release(&own->edited);
        }
    }
}

static bool has_news(const karst_simulation *own) {
    return own->edited.count != 0 || own->has_reversal;
}

static bool is_at_rest(const karst_simulation *own) {
    return !has_news(own) && (own->is_idle || !karst_sim_state_is_busy(&own->sim.state));
}

// Work that has been waiting may now be within reach.
static karst_result refocus(karst_world *world) {
    karst_simulation *own = world->simulation;
    if (!has_news(own) && !karst_sim_state_is_busy(&own->sim.state)) {
        return KARST_OK;
    }
    TRY(karst_world_find_focus(world, &own->former_focus));
    karst_boxes found = own->former_focus;
    own->former_focus = own->focus;
    own->focus = found;
    own->is_idle &= boxes_equal(&own->focus, &own->former_focus);
    return KARST_OK;
}

// A step that need not be logged is dropped if it has done no work.
static karst_result stage_and_commit(karst_world *world, karst_reader step, bool must_log) {
    karst_simulation *own = world->simulation;
    TRY(karst_editor_begin(world->editor, NULL, KARST_FULL_POWER));
    own->is_stale = true;
    TRY(karst_sim_step(&own->sim, step));
    own->is_idle = !must_log && own->sim.survey.work == 0;
    if (own->is_idle) {
        return KARST_OK;
    }
    own->sim.state.sequence = world->store.sequence + 1;
    TRY(karst_sim_state_encode(&own->sim.state, &own->state));
    karst_entry entry = {.kind = KARST_RECORD_SIMULATION,
                         .step = step,
                         .state = reader_of(own->state.items, own->state.count)};
    TRY(karst_world_commit(world, &entry));
    karst_map_clear(&own->edited);
    own->is_stale = own->has_reversal = false;
    return KARST_OK;
}

static karst_result run_step(karst_world *world, karst_reader step, bool must_log) {
    karst_sim *sim = &world->simulation->sim;
    size_t told = sim->events.count;
    karst_result result = karst_editor_end(world->editor, stage_and_commit(world, step, must_log));
    if (result != KARST_OK) {
        karst_sim_drop_events(sim, told);
    }
    return result;
}

static karst_result make_step(karst_world *world, uint32_t flags, karst_reader settings) {
    karst_simulation *own = world->simulation;
    flags |= own->has_reversal ? STEP_DISBAND : 0;
    bool must_log = flags != STEP_TICK || has_news(own);
    if (flags & STEP_TICK && !boxes_equal(&own->focus, &own->sim.state.settings.focus)) {
        flags |= STEP_FOCUS;
    }
    TRY(karst_step_encode(flags, settings, &own->focus, &own->edited, &own->step));
    return run_step(world, reader_of(own->step.items, own->step.count), must_log);
}

// Work in motion keeps the chunks that it has loaded, or each update would unload them again.
static void hold_chunks(karst_world *world, karst_claims *loaded) {
    karst_simulation *own = world->simulation;
    karst_claims *held = &own->held;
    if (loaded->count != 0 &&
        ARRAY_RESERVE(&world->heap, held, held->count + loaded->count) == KARST_OK) {
        memcpy(held->items + held->count, loaded->items, loaded->count * sizeof *held->items);
        held->count += loaded->count;
        loaded->count = 0;
    }
    for (size_t i = held->count; i-- > 0;) {
        if (is_at_rest(own) || !karst_map_find(&own->sim.survey.by_place, &held->items[i])) {
            karst_residency_unclaim(&world->residency, &held->items[i], 1, false);
            held->items[i] = held->items[--held->count];
        }
    }
}

// As for an op, loading happens outside the turn, and the errand then starts afresh.
karst_result karst_run_errand(karst_world *world, karst_errand run, void *context,
                              uint32_t loading) {
    karst_claims claims = {0};
    karst_missing missing = {0};
    karst_result result = KARST_OK;
    for (bool is_done = false; result == KARST_OK && !is_done;) {
        karst_mutex_lock(&world->store.turn);
        karst_simulation_ease(world);
        result = wake_up(world);
        result = result == KARST_OK ? run(world, context) : result;
        is_done = true;
        if (result == KARST_OK && loading & LOADING_HOLDS) {
            hold_chunks(world, &claims);
        } else if (result == KARST_ERROR_NOT_LOADED && loading & LOADING_WAITS &&
                   world->simulation) {
            is_done = false;
            missing = world->simulation->sim.survey.missing;
            world->simulation->sim.survey.missing = (karst_missing){0};
        }
        karst_mutex_unlock(&world->store.turn);
        result = is_done ? result : karst_world_claim(world, &claims, missing.items, missing.count);
        ARRAY_RELEASE(&world->heap, &missing);
    }
    karst_world_unclaim(world, &claims);
    return result;
}

static karst_result follow_step(karst_world *world, void *step) {
    world->simulation->sim.is_silent = true;
    karst_result result = run_step(world, *(const karst_reader *)step, true);
    world->simulation->sim.is_silent = false;
    return result;
}

karst_result karst_simulation_follow(karst_world *world, karst_reader step) {
    return catch_up(world, karst_run_errand(world, follow_step, &step, LOADING_WAITS));
}

static karst_result log_news(karst_world *world, void *unused) {
    (void)unused;
    return has_news(world->simulation) ? make_step(world, 0, reader_of(NULL, 0)) : KARST_OK;
}

karst_result karst_simulation_keep_edits(karst_world *world) {
    return karst_world_is_simulated(world) ? karst_run_errand(world, log_news, NULL, 0) : KARST_OK;
}

// Settings ----------------------------------------------------------------------------------------

// `bytes` gets the new settings, and then the old ones to compare them with.
static karst_result change_settings(karst_world *world, const karst_sim_desc *desc,
                                    karst_bytes *bytes) {
    karst_sim_desc former = karst_settings_describe(&world->simulation->sim.state.settings);
    TRY(karst_settings_encode(&world->heap, desc, bytes));
    size_t size = bytes->count;
    TRY(karst_settings_encode(&world->heap, &former, bytes));
    if (!is_started(world)) {
        karst_map_clear(&world->simulation->edited);
        TRY(desc->looks_back ? recall_edits(world, 0) : KARST_OK);
    } else if (bytes->count == 2 * size && memcmp(bytes->items, bytes->items + size, size) == 0) {
        return KARST_OK;
    }
    return make_step(world, STEP_SETTINGS, reader_of(bytes->items, size));
}

static karst_result configure(karst_world *world, void *desc) {
    karst_bytes bytes = {0};
    karst_result result = change_settings(world, desc, &bytes);
    ARRAY_RELEASE(&world->heap, &bytes);
    return result;
}

static karst_result start(karst_world *world, void *desc) {
    return is_started(world) ? KARST_OK : configure(world, desc);
}

karst_result karst_world_simulate(karst_world *world, const karst_sim_desc *desc) {
    REQUIRE(world);
    karst_sim_desc whole = karst_sim_defaults();
    TRY(options_read_if_given(&whole, sizeof whole, desc, "karst_sim_desc"));
    return catch_up(world, karst_run_errand(world, desc ? configure : start, &whole, 0));
}

static karst_result lend_settings(karst_world *world, void *desc) {
    karst_simulation *own = world->simulation;
    karst_sim_desc current = karst_settings_describe(&own->sim.state.settings);
    karst_bytes bytes = {0};
    karst_result result = karst_settings_encode(&world->heap, &current, &bytes);
    if (result == KARST_OK) {
        karst_reader reader = reader_of(bytes.items, bytes.count);
        result = karst_settings_decode(&reader, &world->heap, &own->lent);
    }
    ARRAY_RELEASE(&world->heap, &bytes);
    *(karst_sim_desc *)desc = karst_settings_describe(&own->lent);
    return result;
}

karst_result karst_world_get_simulation(karst_world *world, karst_sim_desc *desc) {
    REQUIRE(world);
    karst_sim_desc whole = karst_sim_defaults(), theirs = whole;
    TRY(karst_options_read(&theirs, sizeof theirs, desc, "karst_sim_desc"));
    if (karst_world_is_simulated(world)) {
        TRY(karst_run_errand(world, lend_settings, &whole, 0));
    }
    karst_options_write(desc, desc->size, &whole, sizeof whole);
    return KARST_OK;
}

static karst_result keep_focus(karst_world *world, void *unused) {
    (void)unused;
    const karst_boxes *last = &world->simulation->sim.state.settings.focus;
    TRY(ARRAY_RESERVE(&world->heap, &world->around_players, last->count));
    world->around_players.count = last->count;
    put_bytes((uint8_t *)world->around_players.items, last->items, last->count * sizeof(karst_box));
    return KARST_OK;
}

karst_result karst_world_keep_focus(karst_world *world) {
    karst_result result =
        karst_world_is_simulated(world) ? karst_run_errand(world, keep_focus, NULL, 0) : KARST_OK;
    return result == KARST_ERROR_MEMORY ? result : KARST_OK; // Ticks tell of an unreadable state.
}

bool karst_world_is_simulated(karst_world *world) {
    karst_mutex_lock(&world->store.turn);
    bool is_simulated = is_started(world);
    karst_mutex_unlock(&world->store.turn);
    return is_simulated;
}

// Ticks -------------------------------------------------------------------------------------------

typedef struct ticking {
    karst_report *report;
    bool is_at_rest;
} ticking;

static karst_result tick(karst_world *world, void *context) {
    ticking *run = context;
    if (!is_started(world)) {
        return FAIL(KARST_ERROR_ARGUMENT, "call karst_world_simulate() before the first tick");
    }
    TRY(refocus(world));
    if (!is_at_rest(world->simulation)) {
        TRY(make_step(world, STEP_TICK, reader_of(NULL, 0)));
        TRY(run->report ? karst_report_add(run->report, world->editor->report) : KARST_OK);
    }
    run->is_at_rest = is_at_rest(world->simulation);
    return KARST_OK;
}

karst_result karst_world_tick(karst_world *world, uint32_t count, bool load_first,
                              karst_report *report) {
    REQUIRE(world);
    if (report) {
        karst_report_clear(report);
    }
    ticking run = {report, false};
    for (; count > 0 && !run.is_at_rest; count--) {
        TRY(catch_up(world, karst_run_errand(world, tick, &run,
                                             LOADING_HOLDS | (load_first ? LOADING_WAITS : 0))));
    }
    return KARST_OK;
}

bool karst_world_is_at_rest(karst_world *world) {
    karst_mutex_lock(&world->store.turn);
    bool rests = !is_started(world) || (wake_up(world) == KARST_OK && refocus(world) == KARST_OK &&
                                        is_at_rest(world->simulation));
    karst_mutex_unlock(&world->store.turn);
    return rests;
}

size_t karst_world_poll_falls(karst_world *world, karst_fall_event *events, size_t capacity,
                              size_t stride) {
    karst_mutex_lock(&world->store.turn);
    karst_sim *sim = world->simulation ? &world->simulation->sim : NULL;
    size_t count = sim ? MIN(capacity, sim->events.count) : 0;
    for (size_t i = 0; i < count; i++) {
        karst_options_write((char *)events + i * stride, MIN(stride, sizeof *events),
                            &sim->events.items[i], sizeof *events);
    }
    if (count != 0) {
        sim->events.count -= count;
        memmove(sim->events.items, sim->events.items + count, sim->events.count * sizeof *events);
    }
    karst_mutex_unlock(&world->store.turn);
    return count;
}
