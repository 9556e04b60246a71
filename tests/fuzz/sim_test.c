// Fuzzes the readers of the simulation's state and steps, and ticks a world with what they take. An
// input is a byte that chooses the kind of world, a state, and then steps.
#include "fuzz/cheap.h"
#include "fuzz/fuzz.h"
#include "fuzz/ruin.h"
#include "save/state.h"
#include "world/world.h"

enum { MOST_STEPS = 3 };

static karst_world *make_ruin(uint8_t kind, const karst_allocator *allocator) {
    karst_world *world =
        make_world_of(&karst_empty_generator, box_cube(int3_splat(0), 1), allocator, kind % 4 == 0);
    build_ruin(world);
    return world;
}

static uint8_t *put_newest_step(uint8_t *out, karst_world *world) {
    karst_id_map ids = karst_archive_ids(world->archive);
    karst_log_reader log = {0};
    karst_entry entry;
    size_t bytes;
    assert_ok(karst_world_read_entry(world, world->store.sequence, &ids, &log, &entry, &bytes));
    out = put_bytes(put_section_end(out), entry.step.next, entry.step.left);
    karst_log_reader_release(world, &log);
    return out;
}

static uint8_t *put_focused_tick(uint8_t *out, karst_heap *heap) {
    karst_box around = around_zero(64);
    karst_masks none;
    karst_bytes step = {0};
    masks_init(&none, heap);
    assert_ok(karst_step_encode(STEP_FOCUS | STEP_TICK, reader_of(NULL, 0),
                                &(karst_boxes){&around, 1, 1}, &none, &step));
    out = put_bytes(put_section_end(out), step.items, step.count);
    ARRAY_RELEASE(heap, &step);
    return out;
}

static uint8_t *put_seed(uint8_t *out, uint64_t *random) {
    *out = (uint8_t)random_next(random);
    karst_world *world = make_ruin(*out++, NULL);
    start_ruin(world, random);
    assert_ok(karst_world_tick(world, (uint32_t)random_between(random, 0, 3), true, NULL));
    karst_reader state = karst_archive_simulation(world->archive);
    out = put_bytes(out, state.next, state.left);
    if (random_next(random) % 2) {
        start_ruin(world, random);
        out = put_newest_step(out, world);
        must_apply(world, karst_carve_sphere(karst_voxel_centre(10, 14, 10), KARST_VOXELS(2)));
        assert_ok(karst_world_tick(world, 1, true, NULL));
        out = put_newest_step(out, world);
    }
    out = random_next(random) % 4 ? out : put_focused_tick(out, &world->heap);
    karst_world_destroy(world);
    return out;
}

// A state that is read is written again, and must then read the same.
static karst_result read_state(karst_heap *heap, karst_reader bytes) {
    karst_sim_state state;
    karst_bytes written[2] = {0};
    karst_sim_state_init(&state, heap);
    karst_result result = karst_sim_state_decode(bytes, &state);
    if (result == KARST_OK && bytes.left != 0) {
        assert_ok(karst_sim_state_encode(&state, &written[0]));
        assert_ok(karst_sim_state_decode(reader_of(written[0].items, written[0].count), &state));
        assert_ok(karst_sim_state_encode(&state, &written[1]));
        assert_int_equal(written[0].count, written[1].count);
        assert_memory_equal(written[0].items, written[1].items, written[0].count);
    }
    ARRAY_RELEASE(heap, &written[0]);
    ARRAY_RELEASE(heap, &written[1]);
    karst_sim_state_release(&state);
    return result;
}

static karst_result simulate(karst_world *world, karst_reader state, karst_reader steps) {
    TRY(bytes_append(&world->heap, &world->archive->simulation, state.next, state.left));
    for (int i = 0; i < MOST_STEPS && steps.left != 0; i++) {
        karst_reader step = take_section(&steps);
        if (!ticks_are_cheap(reader_of(NULL, 0), step)) {
            return KARST_OK;
        }
        TRY(karst_simulation_follow(world, step));
    }
    if (karst_world_is_simulated(world)) {
        TRY(must_work(karst_world_tick(world, 2, true, NULL)));
        TRY(must_work(karst_world_undo(world, NULL)));
        TRY(must_work(karst_world_tick(world, 1, true, NULL)));
    }
    return KARST_OK;
}

static karst_result read_input(karst_reader input, const karst_allocator *allocator) {
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    uint8_t kind = take_byte(&input);
    karst_reader state = take_section(&input);
    TRY(read_state(&heap, state));
    if (!ticks_are_cheap(state, reader_of(NULL, 0))) {
        return KARST_OK;
    }
    karst_world *world = make_ruin(kind, allocator);
    karst_result result = simulate(world, state, input);
    assert_ok(read_state(&heap, karst_archive_simulation(world->archive)));
    karst_world_destroy(world);
    return result;
}

const fuzz_reader fuzz_readers[] = {
    {"states and steps", put_seed, read_input, 16, .is_rationed = true, .seeds = 72},
    {0},
};
