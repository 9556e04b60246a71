// An allocator that counts what is held, and fails on request.
#include "support/allocator.h"

#include <stdlib.h>

static void *allocate(void *user, size_t size) {
    test_allocator *allocator = user;
    if (counter_add(&allocator->countdown, -1) == 1) {
        return NULL;
    }
    counter_add(&allocator->bytes, (int64_t)size);
    return malloc(size);
}

static void release(void *user, void *block, size_t size) {
    test_allocator *allocator = user;
    counter_add(&allocator->bytes, -(int64_t)size);
    free(block);
}

karst_allocator test_allocator_hooks(test_allocator *allocator) {
    return (karst_allocator){allocate, release, allocator};
}

void test_allocator_fail_at(test_allocator *allocator, int64_t turn) {
    counter_set(&allocator->countdown, turn);
}

bool test_allocator_disarm(test_allocator *allocator) {
    bool happened = counter_get(&allocator->countdown) <= 0;
    counter_set(&allocator->countdown, 0);
    return happened;
}
