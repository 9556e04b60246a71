// Where detail is wanted.
#include "surface/focus.h"

#include "base/error.h"
#include "voxel/chunk.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    STRIDE = 16, // The voxels that a viewer moves, along all axes, before chunks are judged again.
    SLACK = 32,  // The least that it moves back before a verdict is withdrawn.
    FIRST_BYPASSED_LEVEL = 3,
};

#define LEAP ((uint64_t)1 << 32) // Farther than any leeway.

void karst_focus_release(karst_focus *focus) {
    ARRAY_RELEASE(focus->heap, &focus->outlooks);
    ARRAY_RELEASE(focus->heap, &focus->latest);
    ARRAY_RELEASE(focus->heap, &focus->regions);
}

static uint64_t travel_between(const karst_outlook *a, const karst_outlook *b) {
    if (a->is_cube != b->is_cube || memcmp(a->reaches, b->reaches, sizeof a->reaches) != 0) {
        return LEAP;
    }
    int64_t x = llabs((int64_t)a->eye.x - b->eye.x), y = llabs((int64_t)a->eye.y - b->eye.y);
    int64_t z = llabs((int64_t)a->eye.z - b->eye.z);
    return (uint64_t)(x + y + z);
}

karst_result karst_focus_follow(karst_focus *focus, karst_streamer *streamer, bool *has_changed) {
    TRY(karst_streamer_outlooks(streamer, &focus->latest));
    uint64_t travel = focus->latest.count == focus->outlooks.count ? 0 : LEAP;
    for (size_t i = 0; travel < LEAP && i < focus->latest.count; i++) {
        uint64_t own = travel_between(&focus->latest.items[i], &focus->outlooks.items[i]);
        travel = MAX(travel, own);
    }
    if (travel >= STRIDE) {
        focus->travel += travel;
        karst_outlooks spare = focus->outlooks;
        focus->outlooks = focus->latest;
        focus->latest = spare;
        *has_changed = true;
    }
    return KARST_OK;
}

karst_result karst_focus_set_regions(karst_focus *focus, const karst_box *boxes, size_t count,
                                     bool *has_changed) {
    TRY(ARRAY_RESERVE(focus->heap, &focus->regions, count));
    size_t kept = 0;
    bool differs = false;
    for (size_t i = 0; i < count; i++) {
        karst_box chunks = box_coarsen(boxes[i], CHUNK_SHIFT);
        if (!box_is_empty(chunks)) {
            differs |= kept >= focus->regions.count ||
                       memcmp(&focus->regions.items[kept], &chunks, sizeof chunks) != 0;
            focus->regions.items[kept++] = chunks;
        }
    }
    if (differs || kept != focus->regions.count) {
        focus->travel += LEAP;
        *has_changed = true;
    }
    focus->regions.count = kept;
    return KARST_OK;
}

static float gap(int32_t low, int32_t high, int32_t other_low, int32_t other_high) {
    return (float)MAX(MAX((int64_t)low - other_high, (int64_t)other_low - high), 0);
}

static float distance_between(karst_box a, karst_box b, bool is_cube) {
    float x = gap(a.min.x, a.max.x, b.min.x, b.max.x);
    float y = gap(a.min.y, a.max.y, b.min.y, b.max.y);
    float z = gap(a.min.z, a.max.z, b.min.z, b.max.z);
    return is_cube ? MAX(x, MAX(y, z)) : sqrtf(x * x + y * y + z * z);
}

static float distance_from_eye(const karst_outlook *outlook, karst_box voxels) {
    return distance_between(voxels, (karst_box){outlook->eye, outlook->eye}, outlook->is_cube);
}

// How near a chunk comes before it is split: about when its centre is in reach of the level below.
static float split_distance(const karst_outlook *outlook, int32_t level, int32_t coarsest_level) {
    int32_t farthest = outlook->reaches[coarsest_level];
    int32_t distance = 0;
    for (int32_t finer = 0; finer < level && distance < farthest; finer++) {
        int32_t reach = outlook->reaches[finer];
        int32_t own =
            reach == farthest ? reach : MAX(reach - (KARST_CHUNK_SIZE << finer), reach / 2);
        distance = MAX(distance, own);
    }
    return (float)distance;
}

// Also lowers the leeway to the gap between the two.
static bool is_nearer(float distance, float limit, float *leeway) {
    *leeway = MIN(*leeway, fabsf(distance - limit));
    return distance < limit;
}

static uint32_t judge_from(const karst_focus *focus, const karst_outlook *outlook,
                           karst_chunk_key key, uint32_t earlier, float *leeway) {
    int32_t coarsest_level = focus->coarsest_level;
    float distance = distance_from_eye(outlook, chunk_key_voxels(key));
    float edge = (float)(KARST_CHUNK_SIZE << key.level);
    float range =
        (float)(outlook->reaches[coarsest_level] + (earlier & VERDICT_MESHED ? SLACK : 0));
    uint32_t verdict = is_nearer(distance, range, leeway) ? VERDICT_MESHED : 0;
    if (key.level == 0) {
        return verdict;
    }
    float split = split_distance(outlook, key.level, coarsest_level);
    bool is_remote = is_nearer(MAX(4, focus->detail_reach) * (split + edge), distance, leeway);
    split *= earlier & VERDICT_LOSSY ? focus->detail_reach : 1;
    float slack = earlier & VERDICT_SPLIT ? MAX(SLACK, edge / 8) : 0;
    verdict |= is_nearer(distance, split + slack, leeway) ? VERDICT_SPLIT : 0;
    verdict |= key.level >= FIRST_BYPASSED_LEVEL && is_nearer(distance, edge / 2, leeway)
                   ? VERDICT_BYPASSED
                   : 0;
    return verdict | (is_remote ? VERDICT_REMOTE : 0);
}

uint32_t karst_focus_judge(const karst_focus *focus, karst_chunk_key key, uint32_t earlier,
                           uint32_t *leeway) {
    float least_gap = (float)KARST_COORDINATE_LIMIT;
    uint32_t any = earlier & VERDICT_LOSSY;
    uint32_t all = VERDICT_REMOTE;
    for (size_t i = 0; i < focus->outlooks.count; i++) {
        uint32_t own = judge_from(focus, &focus->outlooks.items[i], key, earlier, &least_gap);
        any |= own & ~(uint32_t)VERDICT_REMOTE;
        all &= own;
    }
    *leeway = (uint32_t)least_gap;
    karst_box chunks = box_scale(box_cube(chunk_key_place(key), 1), 1 << key.level);
    for (size_t i = 0; i < focus->regions.count; i++) {
        if (!box_is_empty(box_intersection(focus->regions.items[i], chunks))) {
            any |= key.level == 0 ? VERDICT_MESHED : VERDICT_SPLIT;
            break;
        }
    }
    return (key.level > focus->coarsest_level ? any & ~(uint32_t)VERDICT_MESHED : any) | all;
}

uint32_t karst_focus_distance(const karst_focus *focus, karst_chunk_key key) {
    karst_box voxels = chunk_key_voxels(key);
    float nearest = (float)KARST_COORDINATE_LIMIT;
    for (size_t i = 0; i < focus->outlooks.count; i++) {
        float distance = distance_from_eye(&focus->outlooks.items[i], voxels);
        nearest = MIN(nearest, distance);
    }
    for (size_t i = 0; i < focus->regions.count && nearest > 0; i++) {
        karst_box region = box_scale(focus->regions.items[i], KARST_CHUNK_SIZE);
        float distance = distance_between(voxels, region, true);
        nearest = MIN(nearest, distance);
    }
    return (uint32_t)nearest;
}
