// An allocator that counts what is held, and fails on request.
#ifndef KARST_TESTS_ALLOCATOR_H
#define KARST_TESTS_ALLOCATOR_H

#include "base/atomic.h"

#include <karst/base.h>

// Zero it to start.
typedef struct test_allocator {
    karst_atomic bytes;
    karst_atomic countdown;
} test_allocator;

karst_allocator test_allocator_hooks(test_allocator *allocator);

// Makes allocation number `turn` from now, counted from 1, fail.
void test_allocator_fail_at(test_allocator *allocator, int64_t turn);

// Calls the failure off, and says whether it had happened.
bool test_allocator_disarm(test_allocator *allocator);

#endif
