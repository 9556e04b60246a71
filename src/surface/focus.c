// Where detail is wanted.
#include "surface/focus.h"

#include "base/error.h"
#include "voxel/chunk.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    STRIDE = 16, // The voxels that a viewer moves along an axis before chunks are judged again.
    SLACK = 32,  // The least that it moves back before a verdict is withdrawn.
    FIRST_BYPASSED_LEVEL = 3,
};

void karst_focus_release(karst_focus *focus) {
    ARRAY_RELEASE(focus->heap, &focus->outlooks);
    ARRAY_RELEASE(focus->heap, &focus->latest);
    ARRAY_RELEASE(focus->heap, &focus->regions);
}

static bool is_much_the_same(const karst_outlook *a, const karst_outlook *b) {
    return llabs((int64_t)a->eye.x - b->eye.x) < STRIDE &&
           llabs((int64_t)a->eye.y - b->eye.y) < STRIDE &&
           llabs((int64_t)a->eye.z - b->eye.z) < STRIDE && a->is_cube == b->is_cube &&
           memcmp(a->reaches, b->reaches, sizeof a->reaches) == 0;
}

karst_result karst_focus_follow(karst_focus *focus, karst_streamer *streamer, bool *has_changed) {
    TRY(karst_streamer_outlooks(streamer, &focus->latest));
    bool is_same = focus->latest.count == focus->outlooks.count;
    for (size_t i = 0; is_same && i < focus->latest.count; i++) {
        is_same = is_much_the_same(&focus->latest.items[i], &focus->outlooks.items[i]);
    }
    if (!is_same) {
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
    for (size_t i = 0; i < count; i++) {
        karst_box chunks = box_coarsen(boxes[i], CHUNK_SHIFT);
        if (!box_is_empty(chunks)) {
            *has_changed |= kept >= focus->regions.count ||
                            memcmp(&focus->regions.items[kept], &chunks, sizeof chunks) != 0;
            focus->regions.items[kept++] = chunks;
        }
    }
    *has_changed |= kept != focus->regions.count;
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

static uint32_t judge_from(const karst_focus *focus, const karst_outlook *outlook,
                           karst_chunk_key key, uint32_t earlier) {
    int32_t coarsest_level = focus->coarsest_level;
    float distance = distance_from_eye(outlook, chunk_key_voxels(key));
    float edge = (float)(KARST_CHUNK_SIZE << key.level);
    float range =
        (float)(outlook->reaches[coarsest_level] + (earlier & VERDICT_MESHED ? SLACK : 0));
    uint32_t verdict = distance < range ? VERDICT_MESHED : 0;
    if (key.level == 0) {
        return verdict;
    }
    float split = split_distance(outlook, key.level, coarsest_level);
    bool is_remote = distance > MAX(4, focus->detail_reach) * (split + edge);
    split *= earlier & VERDICT_LOSSY ? focus->detail_reach : 1;
    float slack = earlier & VERDICT_SPLIT ? MAX(SLACK, edge / 8) : 0;
    verdict |= distance < split + slack ? VERDICT_SPLIT : 0;
    verdict |= key.level >= FIRST_BYPASSED_LEVEL && distance < edge / 2 ? VERDICT_BYPASSED : 0;
    return verdict | (is_remote ? VERDICT_REMOTE : 0);
}

uint32_t karst_focus_judge(const karst_focus *focus, karst_chunk_key key, uint32_t earlier) {
    uint32_t any = earlier & VERDICT_LOSSY;
    uint32_t all = VERDICT_REMOTE;
    for (size_t i = 0; i < focus->outlooks.count; i++) {
        uint32_t own = judge_from(focus, &focus->outlooks.items[i], key, earlier);
        any |= own & ~(uint32_t)VERDICT_REMOTE;
        all &= own;
    }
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
