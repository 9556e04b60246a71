// The chunks of one level that one viewer wants: a ball or a cube, hollow where a finer level
// covers it. A shell is kept as rows along x, so a move costs its outline and not its volume, and
// is made in passes that can stop after any row.
#ifndef KARST_STREAM_SHELL_H
#define KARST_STREAM_SHELL_H

#include "stream/wants.h"

// Lengths are in voxels. With an `outer` of 0 the shell is empty.
typedef struct karst_shell_goal {
    karst_int3 centre;
    int32_t inner, outer;
    bool is_cube;
} karst_shell_goal;

typedef struct karst_shell {
    int32_t level;
    karst_shell_goal goal; // Of the pass that is under way, or else of the last.
    karst_map rows;
    uint32_t pass;
    size_t rows_to_plan, next_row; // The first half of a pass: the rows near the goal.
    size_t rows_to_sweep;          // The second: the rows that the first did not reach.
} karst_shell;

void karst_shell_init(karst_shell *shell, karst_heap *heap, int32_t level);
void karst_shell_release(karst_shell *shell);

// About the most chunks that a shell holds for a goal.
size_t karst_shell_bound(const karst_shell_goal *goal, int32_t level);

static inline bool shell_is_at_rest(const karst_shell *shell) {
    return shell->next_row == shell->rows_to_plan && shell->rows_to_sweep == 0;
}

// Whether the shell is at rest, and near enough to a goal to cover all that it asks for.
bool karst_shell_meets(const karst_shell *shell, const karst_shell_goal *goal);

// Moves a few rows on towards a goal, adding and dropping wants. A failed step can be taken again.
karst_result karst_shell_step(karst_shell *shell, const karst_shell_goal *goal, karst_wants *wants);

#endif
