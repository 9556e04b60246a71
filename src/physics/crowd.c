// Crowds. A step on its own waits mostly for memory: a chunk, then its slots, then its bricks. But
// a character takes many ticks to cross a brick, so a crowd keeps each one's walker, with its copy
// of the bricks nearby and its floor plans. These lie in the order of use, and are fetched ahead.
#include "physics/controller.h"

#include "base/error.h"

enum {
    GROUP = 64,       // The characters under one hold of the lock, which an edit may wait for.
    USUAL_LEVELS = 2, // A copy seldom has more masks than would fill these.
    USUAL_ROWS = 24,  // Of a plan.
};

// What is kept of one character. Its walker's masks and plans follow it.
typedef struct member {
    _Alignas(NEARBY_ALIGNMENT) karst_walker walker;
    uint64_t version, revision; // Of the store and its materials, at the last step.
} member;

struct karst_crowd {
    const karst_controller *controller;
    size_t capacity;
    size_t member_size; // With its masks and plans.
    size_t usual_size;  // As much of that as most steps read.
    uint8_t *members;
    uint8_t bytes[];
};

static member *member_at(const karst_crowd *crowd, size_t index) {
    return (member *)(crowd->members + index * crowd->member_size);
}

// The bytes of a member up to the end of a number of levels of masks.
static size_t bytes_up_to(const karst_controller *controller, size_t levels) {
    size_t span = controller->copies_nearby ? (size_t)controller->disc.span : 0;
    return sizeof(member) + (1 + levels * span * span) * sizeof(karst_mask);
}

static size_t member_size(const karst_controller *controller) {
    return align_up(bytes_up_to(controller, NEARBY_LEVELS) + PLAN_COUNT * sizeof(karst_walls),
                    NEARBY_ALIGNMENT);
}

static size_t crowd_size(const karst_controller *controller, size_t capacity) {
    return sizeof(karst_crowd) + NEARBY_ALIGNMENT + capacity * member_size(controller);
}

karst_result karst_crowd_create(const karst_controller *controller, size_t capacity,
                                karst_crowd **crowd) {
    REQUIRE(crowd);
    *crowd = NULL;
    REQUIRE(controller);
    if (capacity > KARST_MAX_CROWD) {
        return FAIL(KARST_ERROR_LIMIT, "a crowd holds at most %d characters", KARST_MAX_CROWD);
    }
    karst_crowd *made = karst_allocate(controller->store->heap, crowd_size(controller, capacity));
    if (!made) {
        return FAIL_MEMORY();
    }
    made->controller = controller;
    made->capacity = capacity;
    made->member_size = member_size(controller);
    made->usual_size = bytes_up_to(controller, USUAL_LEVELS);
    made->members = made->bytes + (0 - (uintptr_t)made->bytes) % NEARBY_ALIGNMENT;
    for (size_t i = 0; i < capacity; i++) {
        member *one = member_at(made, i);
        walker_init(&one->walker, controller, (karst_mask *)(one + 1),
                    (karst_walls *)((uint8_t *)one + bytes_up_to(controller, NEARBY_LEVELS)));
        one->version = one->revision = 0;
    }
    *crowd = made;
    return KARST_OK;
}

void karst_crowd_destroy(karst_crowd *crowd) {
    if (crowd) {
        karst_release(crowd->controller->store->heap, crowd,
                      crowd_size(crowd->controller, crowd->capacity));
    }
}

static uint64_t last_stamp_in(const karst_store *store, karst_box chunks) {
    uint64_t last = 0;
    FOR_EACH_IN_BOX (at, chunks) {
        last = MAX(last, store->stamps[store_stamp_index(at)]);
    }
    return last;
}

// No chunk that a walker knows anything of has been swapped since this version.
static uint64_t last_stamp(const karst_walker *walker, const karst_store *store) {
    uint64_t last =
        last_stamp_in(store, box_coarsen(walker->nearby.bricks, CHUNK_SHIFT - BRICK_SHIFT));
    for (size_t i = 0; i < COUNT_OF(walker->solids.places); i++) {
        last = MAX(last, store->stamps[store_stamp_index(walker->solids.places[i])]);
    }
    for (uint32_t rest = walker->plans_drawn; rest != 0; rest &= rest - 1) {
        karst_box chunks = box_coarsen(walker->plans[lowest_bit(rest)].voxels, CHUNK_SHIFT);
        uint64_t stamp = last_stamp_in(store, chunks);
        last = MAX(last, stamp);
    }
    return last;
}

// Forgets what may have changed since a member's last step. Hold the view lock.
static void catch_up(member *one, const karst_store *store) {
    if (one->version == store->last_version && one->revision == store->materials.revision) {
        return;
    }
    one->walker.plans_drawn &= one->walker.plans_used; // The others are not worth fetching.
    if (one->revision != store->materials.revision ||
        last_stamp(&one->walker, store) > one->version) {
        walker_forget(&one->walker);
    }
    one->version = store->last_version;
    one->revision = store->materials.revision;
}

static void prefetch_bytes(const void *start, size_t size) {
    for (size_t offset = 0; offset < size; offset += NEARBY_ALIGNMENT) {
        PREFETCH((const uint8_t *)start + offset);
    }
}

// The plans that a walker used in its last step are likely to serve in its next.
static void prefetch_plans(const karst_walker *walker) {
    for (uint32_t rest = walker->plans_used; rest != 0; rest &= rest - 1) {
        prefetch_bytes(&walker->plans[lowest_bit(rest)], offsetof(karst_walls, rows[USUAL_ROWS]));
    }
}

typedef struct arrays {
    uint8_t *characters;
    const uint8_t *inputs;
    size_t character_stride, input_stride;
} arrays;

static karst_character *character_in(const arrays *all, size_t index) {
    return (karst_character *)(all->characters + index * all->character_stride);
}

static const karst_character_input *input_in(const arrays *all, size_t index) {
    return (const karst_character_input *)(all->inputs + index * all->input_stride);
}

static karst_result check_arrays(const arrays *all, size_t count) {
    if (all->character_stride < sizeof(karst_character) ||
        all->character_stride % _Alignof(karst_character) != 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "character_stride is too small or is not aligned");
    }
    if (all->input_stride < sizeof(karst_character_input) ||
        all->input_stride % _Alignof(karst_character_input) != 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "input_stride is too small or is not aligned");
    }
    for (size_t i = 0; i < count; i++) {
        karst_result result = karst_step_check(character_in(all, i), input_in(all, i));
        if (result != KARST_OK) {
            return FAIL(result, "character %zu: %s", i, karst_last_error());
        }
    }
    return KARST_OK;
}

karst_result karst_crowd_step(karst_crowd *crowd, size_t count, karst_character *characters,
                              size_t character_stride, const karst_character_input *inputs,
                              size_t input_stride) {
    REQUIRE(crowd);
    if (count == 0) {
        return KARST_OK;
    }
    REQUIRE(characters);
    REQUIRE(inputs);
    if (count > crowd->capacity) {
        return FAIL(KARST_ERROR_LIMIT, "the crowd has room for %zu characters, not %zu",
                    crowd->capacity, count);
    }
    const arrays all = {(uint8_t *)characters, (const uint8_t *)inputs, character_stride,
                        input_stride};
    TRY(check_arrays(&all, count));
    karst_store *store = crowd->controller->store;
    for (size_t first = 0; first < count; first += GROUP) {
        karst_read_lock(&store->view);
        for (size_t i = first; i < MIN(first + GROUP, count); i++) {
            prefetch_bytes(member_at(crowd, MIN(i + 3, count - 1)), crowd->usual_size);
            prefetch_plans(&member_at(crowd, MIN(i + 1, count - 1))->walker);
            member *one = member_at(crowd, i);
            catch_up(one, store);
            karst_walker_step(&one->walker, character_in(&all, i), input_in(&all, i));
        }
        karst_read_unlock(&store->view);
    }
    return KARST_OK;
}
