// The chunks of one level that one viewer wants.
//
// Each border has two distances: within one a chunk must be wanted, and past the other it may not
// be. Between them it stays as it was, so a viewer who paces to and fro loads nothing twice.
#include "stream/shell.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

// In sixteenths of the level's chunk: how far the viewer moves along an axis before a new pass, and
// the margin that covers such a move along all three.
enum { DRIFT = 1, MARGIN = 2 };

// A step ends after this many rows, or sooner once it has added or dropped this many chunks.
enum { STEP_ROWS = 64, STEP_CHUNKS = 64 };

// Chunks along x, half-open.
typedef struct span {
    int32_t low, high;
} span;

typedef struct row {
    span outer, hole;
    uint32_t pass; // The last that planned it.
} row;

static int shift_of(const karst_shell *shell) {
    return CHUNK_SHIFT + shell->level;
}

static int32_t sixteenths(const karst_shell *shell, int32_t count) {
    return count << (shift_of(shell) - 4);
}

// The gap between a border's two distances, in voxels.
static int32_t slack_of(const karst_shell *shell) {
    return MAX(KARST_CHUNK_SIZE / 2, sixteenths(shell, 2));
}

void karst_shell_init(karst_shell *shell, karst_heap *heap, int32_t level) {
    *shell = (karst_shell){.level = level};
    karst_map_init(&shell->rows, heap, sizeof(row));
}

void karst_shell_release(karst_shell *shell) {
    karst_map_release(&shell->rows);
}

// Geometry ----------------------------------------------------------------------------------------

// How far along x the shape reaches at a given offset in y and z; negative if it is not there.
static int64_t half_width(const karst_shell *shell, int64_t radius, int64_t y, int64_t z) {
    int64_t room = radius * radius - y * y - z * z;
    if (radius < MAX(y, z) || (!shell->goal.is_cube && room < 0)) {
        return -1;
    }
    return shell->goal.is_cube ? radius : (int64_t)sqrt((double)room);
}

// The distance along an axis from the centre to the near or the far side of a chunk.
static int64_t gap(const karst_shell *shell, int32_t centre, int32_t chunk, bool to_far_side) {
    int64_t size = (int64_t)1 << shift_of(shell);
    int64_t before = chunk * size - centre;
    int64_t after = -(before + size);
    return to_far_side ? -MIN(before, after) : MAX(MAX(before, after), 0);
}

// The chunks of a row that touch the shape of a radius, or that lie wholly inside it.
static span chunks_within(const karst_shell *shell, karst_chunk_key key, int32_t radius,
                          bool wholly) {
    karst_int3 centre = shell->goal.centre;
    int64_t reach = half_width(shell, radius, gap(shell, centre.y, key.y, wholly),
                               gap(shell, centre.z, key.z, wholly));
    int shift = shift_of(shell);
    if (reach < 0) {
        return (span){0, 0};
    }
    if (wholly) {
        return (span){(int32_t) - ((reach - centre.x) >> shift),
                      (int32_t)((centre.x + reach) >> shift)};
    }
    return (span){(int32_t)((centre.x - reach) >> shift),
                  (int32_t)((centre.x + reach) >> shift) + 1};
}

static span span_intersection(span a, span b) {
    return (span){MAX(a.low, b.low), MIN(a.high, b.high)};
}

// All of `must`, and as much of `old` as `may` allows.
static span with_hysteresis(span old, span must, span may) {
    span kept = span_intersection(old, may);
    if (kept.low >= kept.high || must.low >= must.high) {
        return kept.low >= kept.high ? must : kept;
    }
    return (span){MIN(kept.low, must.low), MAX(kept.high, must.high)};
}

static row plan_row(const karst_shell *shell, karst_chunk_key key, const row *old,
                    karst_box world) {
    int32_t outer = shell->goal.outer + sixteenths(shell, MARGIN);
    int32_t inner = shell->goal.inner - sixteenths(shell, MARGIN);
    int32_t slack = slack_of(shell);
    span around = with_hysteresis(old->outer, chunks_within(shell, key, outer, false),
                                  chunks_within(shell, key, outer + slack, false));
    span hole = with_hysteresis(old->hole, chunks_within(shell, key, inner - slack, true),
                                chunks_within(shell, key, inner, true));
    return (row){span_intersection(around, (span){world.min.x, world.max.x}), hole, shell->pass};
}

// Row `index` of a walk that goes out from the centre in square rings, so the nearest come first.
static karst_chunk_key nth_row(const karst_shell *shell, size_t index) {
    int32_t ring = ((int32_t)sqrt((double)index) + 1) / 2;
    int32_t along = ring == 0 ? 0 : (int32_t)index - (2 * ring - 1) * (2 * ring - 1);
    int32_t side = ring == 0 ? 0 : along / (2 * ring);
    int32_t offset = along - side * 2 * ring - ring;
    const int32_t ys[4] = {-ring, offset, ring, -offset};
    karst_int3 centre = int3_shift_down(shell->goal.centre, shift_of(shell));
    return (karst_chunk_key){0, centre.y + ys[side], centre.z + ys[(side + 3) % 4], shell->level};
}

// Changing rows -----------------------------------------------------------------------------------

static bool span_holds(span s, int32_t x) {
    return x >= s.low && x < s.high;
}

// The first chunk from `x` on that is in `a` and not in `b`, or else one past the end of `a`.
static int32_t next_only_in(const row *a, const row *b, int32_t x) {
    for (;;) {
        if (span_holds(a->hole, x)) {
            x = a->hole.high;
        } else if (span_holds(b->outer, x) && !span_holds(b->hole, x)) {
            bool meets_hole = b->hole.low > x && b->hole.low < b->hole.high;
            x = meets_hole ? MIN(b->hole.low, b->outer.high) : b->outer.high;
        } else {
            return x;
        }
    }
}

// Drops the chunks before `end` that are in `a` and not in `b`, and returns their number.
static size_t drop_difference(karst_wants *wants, karst_chunk_key key, const row *a, const row *b,
                              int32_t end) {
    size_t count = 0;
    for (key.x = next_only_in(a, b, a->outer.low); key.x < end;
         key.x = next_only_in(a, b, key.x + 1)) {
        karst_wants_drop(wants, key);
        count++;
    }
    return count;
}

// Adds the chunks that are in `a` and not in `b`: all of them, or none.
static karst_result add_difference(karst_wants *wants, karst_chunk_key key, const row *a,
                                   const row *b, size_t *count) {
    for (key.x = next_only_in(a, b, a->outer.low); key.x < a->outer.high;
         key.x = next_only_in(a, b, key.x + 1)) {
        karst_result result = karst_wants_add(wants, key);
        if (result != KARST_OK) {
            drop_difference(wants, key, a, b, key.x);
            return result;
        }
        ++*count;
    }
    return KARST_OK;
}

static karst_result replan_row(karst_shell *shell, karst_chunk_key key, karst_wants *wants,
                               size_t *changes) {
    karst_box world = box_coarsen(wants->residency->store->bounds, shift_of(shell));
    if (!box_holds(world, (karst_int3){world.min.x, key.y, key.z})) {
        return KARST_OK;
    }
    const row *found = karst_map_find(&shell->rows, &key);
    row old = found ? *found : (row){0};
    row planned = plan_row(shell, key, &old, world);
    if (planned.outer.low >= planned.outer.high) {
        return KARST_OK; // The sweep will find it, if it was there.
    }
    row *kept = karst_map_put(&shell->rows, &key);
    if (!kept) {
        return FAIL_MEMORY();
    }
    TRY(add_difference(wants, key, &planned, &old, changes));
    *changes += drop_difference(wants, key, &old, &planned, old.outer.high);
    *kept = planned;
    return KARST_OK;
}

// Removes a row if this pass did not plan it, and returns the number of chunks that went with it.
static size_t sweep_row(karst_shell *shell, size_t index, karst_wants *wants) {
    karst_chunk_key key = *(const karst_chunk_key *)map_key_at(&shell->rows, index);
    row old = *(const row *)map_value_at(&shell->rows, index);
    if (old.pass == shell->pass) {
        return 0;
    }
    karst_map_remove(&shell->rows, &key);
    return drop_difference(wants, key, &old, &(row){0}, old.outer.high);
}

// Passes ------------------------------------------------------------------------------------------

size_t karst_shell_bound(const karst_shell_goal *goal, int32_t level) {
    double edge = 2 * ((double)goal->outer / (KARST_CHUNK_SIZE << level) + 1.5);
    return goal->outer == 0 ? 0 : (size_t)(edge * edge * edge * (goal->is_cube ? 1 : 0.53));
}

bool karst_shell_meets(const karst_shell *shell, const karst_shell_goal *goal) {
    const karst_shell_goal *last = &shell->goal;
    if (!shell_is_at_rest(shell) || last->outer != goal->outer) {
        return false;
    }
    int64_t moved = MAX(llabs((int64_t)goal->centre.x - last->centre.x),
                        MAX(llabs((int64_t)goal->centre.y - last->centre.y),
                            llabs((int64_t)goal->centre.z - last->centre.z)));
    return goal->outer == 0 || (last->inner == goal->inner && last->is_cube == goal->is_cube &&
                                moved < sixteenths(shell, DRIFT));
}

static void start_pass(karst_shell *shell, const karst_shell_goal *goal) {
    size_t rings =
        (size_t)((goal->outer + sixteenths(shell, MARGIN) + slack_of(shell)) >> shift_of(shell)) +
        1;
    shell->goal = *goal;
    shell->pass++;
    shell->next_row = 0;
    shell->rows_to_plan = goal->outer == 0 ? 0 : (2 * rings + 1) * (2 * rings + 1);
    // Rows that the pass adds come after these, and removal only moves rows from further back.
    shell->rows_to_sweep = shell->rows.count;
}

karst_result karst_shell_step(karst_shell *shell, const karst_shell_goal *goal,
                              karst_wants *wants) {
    if (shell_is_at_rest(shell)) {
        start_pass(shell, goal);
    }
    size_t changes = 0;
    for (size_t rows = 0; rows < STEP_ROWS && changes < STEP_CHUNKS && !shell_is_at_rest(shell);
         rows++) {
        if (shell->next_row < shell->rows_to_plan) {
            TRY(replan_row(shell, nth_row(shell, shell->next_row), wants, &changes));
            shell->next_row++;
        } else {
            changes += sweep_row(shell, --shell->rows_to_sweep, wants);
        }
    }
    return KARST_OK;
}
