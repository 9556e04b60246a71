// The choice of levels of detail: a balanced octree of chunks, kept as the set of those that split.
#include "base/box.h"
#include "base/error.h"
#include "base/map.h"
#include "base/options.h"
#include "voxel/chunk.h"

#include <karst/detail.h>

#include <string.h>

typedef struct node {
    karst_int3 chunk;
    int32_t level;
} node;

_Static_assert(sizeof(node) == MAP_KEY_SIZE, "a node is a map's key");

typedef struct choice {
    karst_level_policy policy;
    karst_map split; // In the order of discovery, so it is its own work list.
    karst_chosen_chunk *chunks;
    size_t capacity, count;
} choice;

static const karst_level_policy default_policy = {
    .coarsest_level = 4,
    .near_range = 0.5F,
    .content_range = 8,
    .bar = KARST_DETAIL_BAR,
};

void karst_level_policy_init(karst_level_policy *policy, size_t size) {
    karst_options_write(policy, size, &default_policy, sizeof default_policy);
}

static karst_box chunks_at(const choice *self, int32_t level) {
    return box_coarsen(self->policy.region, CHUNK_SHIFT + level);
}

static karst_box children_of(const choice *self, node parent) {
    return box_intersection(box_cube(int3_scale(parent.chunk, 2), 2),
                            chunks_at(self, parent.level - 1));
}

static node split_at(const choice *self, size_t index) {
    node found;
    memcpy(&found, map_key_at(&self->split, index), sizeof found);
    return found;
}

static bool is_split(const choice *self, node which) {
    return karst_map_find(&self->split, &which) != NULL;
}

static karst_result fail_for_number(void) {
    return FAIL(KARST_ERROR_LIMIT,
                "the choice has more than %d chunks: shorten the ranges or start coarser",
                KARST_MAX_CHOSEN_CHUNKS);
}

static karst_result split(choice *self, node which) {
    if (self->split.count >= KARST_MAX_CHOSEN_CHUNKS) {
        return fail_for_number();
    }
    return karst_map_put(&self->split, &which) ? KARST_OK : FAIL_MEMORY();
}

static double gap_along(int32_t eye, int32_t chunk, double width) {
    double from_start = (eye + 0.5) / width - chunk;
    return MAX(MAX(-from_start, from_start - 1), 0);
}

// Splits a chunk if the policy asks for it.
static karst_result consider(choice *self, node which) {
    const karst_level_policy *policy = &self->policy;
    if (which.level == 0 || is_split(self, which)) {
        return KARST_OK;
    }
    double width = (double)((int64_t)KARST_CHUNK_SIZE << which.level);
    double gap = MAX(MAX(gap_along(policy->eye.x, which.chunk.x, width),
                         gap_along(policy->eye.y, which.chunk.y, width)),
                     gap_along(policy->eye.z, which.chunk.z, width));
    if (gap < policy->near_range) {
        return split(self, which);
    }
    float loss = 0;
    if (policy->measure && gap < policy->content_range) {
        TRY(policy->measure(policy->user, which.chunk, which.level, &loss));
    }
    return loss > policy->bar ? split(self, which) : KARST_OK;
}

// The children of a split chunk may touch nothing coarser than it, so all around it must exist.
static karst_result balance(choice *self, node which) {
    if (which.level == self->policy.coarsest_level) {
        return KARST_OK;
    }
    karst_box around = box_cube(int3_add(which.chunk, int3_splat(-1)), 3);
    karst_box parents = box_intersection(box_coarsen(around, 1), chunks_at(self, which.level + 1));
    FOR_EACH_IN_BOX (parent, parents) {
        TRY(split(self, (node){parent, which.level + 1}));
    }
    return KARST_OK;
}

static karst_result consider_all(choice *self, karst_box chunks, int32_t level) {
    FOR_EACH_IN_BOX (chunk, chunks) {
        TRY(consider(self, (node){chunk, level}));
    }
    return KARST_OK;
}

static uint32_t finer_faces(const choice *self, node which) {
    uint32_t faces = 0;
    for (int32_t face = 0; face < 6; face++) {
        int32_t step[3] = {0, 0, 0};
        step[face / 2] = face % 2 * 2 - 1;
        node next = {int3_add(which.chunk, (karst_int3){step[0], step[1], step[2]}), which.level};
        faces |= (uint32_t)is_split(self, next) << face;
    }
    return faces;
}

static void list_leaves(choice *self, karst_box chunks, int32_t level) {
    FOR_EACH_IN_BOX (chunk, chunks) {
        node which = {chunk, level};
        if (!is_split(self, which) && self->count++ < self->capacity) {
            self->chunks[self->count - 1] =
                (karst_chosen_chunk){chunk, level, finer_faces(self, which)};
        }
    }
}

static karst_result choose(choice *self) {
    int32_t top = self->policy.coarsest_level;
    if (box_volume(chunks_at(self, top)) > KARST_MAX_CHOSEN_CHUNKS) {
        return fail_for_number();
    }
    TRY(consider_all(self, chunks_at(self, top), top));
    for (size_t i = 0; i < self->split.count; i++) {
        node parent = split_at(self, i);
        TRY(balance(self, parent));
        TRY(consider_all(self, children_of(self, parent), parent.level - 1));
    }
    list_leaves(self, chunks_at(self, top), top);
    for (size_t i = 0; i < self->split.count; i++) {
        node parent = split_at(self, i);
        list_leaves(self, children_of(self, parent), parent.level - 1);
    }
    return self->count > KARST_MAX_CHOSEN_CHUNKS ? fail_for_number() : KARST_OK;
}

static karst_result check_policy(const karst_level_policy *policy) {
    if (policy->coarsest_level < 0 || policy->coarsest_level > KARST_MAX_LEVEL) {
        return FAIL(KARST_ERROR_ARGUMENT, "the coarsest level is %d, and must be from 0 to %d",
                    policy->coarsest_level, KARST_MAX_LEVEL);
    }
    if (!(policy->near_range >= 0 && policy->content_range >= 0)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the policy's ranges must be 0 or more");
    }
    if (!(policy->bar >= 0 && policy->bar <= 1)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the bar is %g, and must be a share from 0 to 1",
                    (double)policy->bar);
    }
    if (box_is_empty(policy->region) || !box_covers(box_everywhere(), policy->region)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the region " BOX_FORMAT " is empty or reaches past 2^30",
                    BOX_ARGUMENTS(policy->region));
    }
    return KARST_OK;
}

karst_result karst_choose_levels(const karst_level_policy *policy, karst_chosen_chunk *chunks,
                                 size_t capacity, size_t *count) {
    REQUIRE(count);
    *count = 0;
    choice self = {.policy = default_policy, .chunks = chunks, .capacity = chunks ? capacity : 0};
    TRY(karst_options_read(&self.policy, sizeof self.policy, policy, "karst_level_policy"));
    TRY(check_policy(&self.policy));
    karst_heap heap;
    karst_heap_init(&heap, self.policy.allocator);
    karst_map_init(&self.split, &heap, 0);
    karst_result result = choose(&self);
    karst_map_release(&self.split);
    TRY(result);
    *count = self.count;
    if (self.count > self.capacity) {
        return FAIL(KARST_ERROR_LIMIT, "the choice has %zu chunks, and the buffer holds %zu",
                    self.count, self.capacity);
    }
    return KARST_OK;
}
