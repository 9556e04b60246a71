// Finds a box around a field's solid. Slabs of air are trimmed off first. Then a round cuts the box
// into cells and keeps the hull of those that may hold any, for as long as that shrinks it.
#include "base/floats.h"
#include "field/field.h"
#include "field/region.h"

enum { TRIM_STEPS = 36, QUICK_LEVELS = 3, CLOSE_LEVELS = 6, MAX_ROUNDS = 64 };

#define WORK_LIMIT 5e6 // Instructions. Past it cells are no longer cut, and the box is less close.

typedef struct search {
    const karst_field_tape *tape;
    karst_field_instruction *room;
    karst_field_region hull;
    double work;
} search;

static bool covers(const karst_field_region *outer, const karst_field_region *inner) {
    bool is_inside = true;
    for (int axis = 0; axis < 3; axis++) {
        is_inside &= outer->min[axis] <= inner->min[axis] && inner->max[axis] <= outer->max[axis];
    }
    return is_inside;
}

static void visit(search *state, const karst_field_tape *outer, const karst_field_region *cell,
                  int levels, karst_field_instruction *room) {
    if (covers(&state->hull, cell)) {
        return;
    }
    karst_field_tape tape;
    karst_field_range range = karst_field_tape_prune(outer, cell, room, &tape);
    state->work += outer->count;
    if ((float)range.low > 0) {
        return;
    }
    if (levels == 0 || range.high <= 0 || state->work > WORK_LIMIT) {
        state->hull = region_union(state->hull, *cell);
        return;
    }
    static const int opposites_first[8] = {0, 7, 1, 6, 2, 5, 3, 4};
    for (int i = 0; i < 8; i++) {
        karst_field_region part = *cell;
        for (int axis = 0; axis < 3; axis++) {
            double *side = opposites_first[i] >> axis & 1 ? part.min : part.max;
            side[axis] = (cell->min[axis] + cell->max[axis]) / 2;
        }
        visit(state, &tape, &part, levels - 1, room + tape.count);
    }
}

// Says whether any side came in by much.
static bool shrink(search *state, int levels) {
    karst_field_region before = state->hull;
    state->hull = region_nowhere();
    visit(state, state->tape, &before, levels, state->room);
    bool has_shrunk = false;
    for (int axis = 0; axis < 3; axis++) {
        has_shrunk |= state->hull.max[axis] - state->hull.min[axis] <
                      0.9 * (before.max[axis] - before.min[axis]);
    }
    return has_shrunk;
}

// Whether all is air between a side of the hull and a plane across it.
static bool is_air_beyond(const search *state, int side, double plane) {
    karst_field_region slab = state->hull;
    (side < 3 ? slab.min : slab.max)[side % 3] = plane;
    return (float)karst_field_tape_bound(state->tape, &slab).low > 0;
}

// Moves each side in by bisection. A few bounds then fit a union of any length, and save a dozen
// rounds on most fields.
static void trim(search *state) {
    for (int side = 0; side < 6; side++) {
        double *outer = &(side < 3 ? state->hull.max : state->hull.min)[side % 3];
        double inner = (side < 3 ? state->hull.min : state->hull.max)[side % 3];
        for (int step = 0; step < TRIM_STEPS; step++) {
            double middle = (*outer + inner) / 2;
            *(is_air_beyond(state, side, middle) ? outer : &inner) = middle;
        }
    }
}

static void run_search(void *context) {
    search *state = context;
    const double limit = KARST_COORDINATE_LIMIT;
    state->hull = (karst_field_region){{-limit, -limit, -limit}, {limit, limit, limit}};
    trim(state);
    for (int round = 0; round < MAX_ROUNDS && !region_is_empty(&state->hull); round++) {
        if (!shrink(state, QUICK_LEVELS) && !shrink(state, CLOSE_LEVELS)) {
            break;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        state->hull.min[axis] = state->hull.min[axis] == -limit ? -INFINITY : state->hull.min[axis];
        state->hull.max[axis] = state->hull.max[axis] == limit ? INFINITY : state->hull.max[axis];
    }
}

karst_result karst_field_extent(const karst_field *field, karst_field_region *extent) {
    REQUIRE(field);
    REQUIRE(extent);
    karst_field_tape tape = field->tape;
    tape.material = tape.value;
    size_t size = (CLOSE_LEVELS + 1) * (size_t)tape.count * sizeof(karst_field_instruction);
    search state = {.tape = &tape, .room = karst_allocate(field_heap(field), size)};
    if (!state.room) {
        return FAIL_MEMORY();
    }
    karst_with_standard_floats(run_search, &state);
    karst_release(field_heap(field), state.room, size);
    *extent = state.hull;
    return KARST_OK;
}
