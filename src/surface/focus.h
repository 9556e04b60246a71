// Where detail is wanted, and so which chunks of which level should be shown.
#ifndef KARST_SURFACE_FOCUS_H
#define KARST_SURFACE_FOCUS_H

#include "stream/demand.h"

// The tree of chunks goes on above the coarsest level, up to eight roots that hold all coordinates.
enum { ROOT_LEVEL = 24 };

typedef struct karst_focus {
    karst_heap *heap;
    int32_t coarsest_level;
    float detail_reach;
    karst_outlooks outlooks; // As they were when one last moved far enough to matter.
    karst_outlooks latest;
    ARRAY(karst_box) regions; // In chunks.
    uint64_t travel; // No eye has come farther, in voxels. Any other change counts as a leap.
} karst_focus;

// What the focus makes of a chunk, as bits.
enum {
    VERDICT_MESHED = 1,   // It is in range, and has a level that is meshed.
    VERDICT_SPLIT = 2,    // Its children should take its place.
    VERDICT_BYPASSED = 4, // After a jump: it is far too coarse to refine a level at a time.
    VERDICT_REMOTE = 8,   // After a jump: its children are far too fine to wait for it.
    VERDICT_LOSSY = 16,   // It was found to lose much detail. Judging only passes this on.
};

void karst_focus_release(karst_focus *focus);

// These set `has_changed` if verdicts may have.
karst_result karst_focus_follow(karst_focus *focus, karst_streamer *streamer, bool *has_changed);
karst_result karst_focus_set_regions(karst_focus *focus, const karst_box *boxes, size_t count,
                                     bool *has_changed);

// The one place where levels of detail are chosen. A verdict holds on for a while after its cause
// has gone, so that pacing to and fro remeshes nothing: `earlier` is the last one, or 0.
// `leeway` gets how much more `travel` it takes before the verdict can change.
uint32_t karst_focus_judge(const karst_focus *focus, karst_chunk_key key, uint32_t earlier,
                           uint32_t *leeway);

static inline uint32_t focus_judge(const karst_focus *focus, karst_chunk_key key,
                                   uint32_t earlier) {
    return karst_focus_judge(focus, key, earlier, &(uint32_t){0});
}

// From a chunk to the nearest viewer or region, in voxels.
uint32_t karst_focus_distance(const karst_focus *focus, karst_chunk_key key);

#endif
