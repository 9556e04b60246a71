// A 64-bit atomic counter. Every operation is sequentially consistent.
#ifndef KARST_BASE_ATOMIC_H
#define KARST_BASE_ATOMIC_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct karst_atomic {
    _Alignas(8) volatile int64_t value;
} karst_atomic;

#ifdef KARST_MSVC
#include <intrin.h>
#endif

static inline int64_t counter_get(const karst_atomic *counter) {
#ifdef KARST_MSVC
    return _InterlockedOr64((volatile int64_t *)&counter->value, 0);
#else
    return __atomic_load_n(&counter->value, __ATOMIC_SEQ_CST);
#endif
}

static inline void counter_set(karst_atomic *counter, int64_t value) {
#ifdef KARST_MSVC
    _InterlockedExchange64(&counter->value, value);
#else
    __atomic_store_n(&counter->value, value, __ATOMIC_SEQ_CST);
#endif
}

// Returns the value before the addition.
static inline int64_t counter_add(karst_atomic *counter, int64_t amount) {
#ifdef KARST_MSVC
    return _InterlockedExchangeAdd64(&counter->value, amount);
#else
    return __atomic_fetch_add(&counter->value, amount, __ATOMIC_SEQ_CST);
#endif
}

// Stores `desired` if the counter holds `expected`, and says whether it did.
static inline bool counter_swap_if(karst_atomic *counter, int64_t expected, int64_t desired) {
#ifdef KARST_MSVC
    return _InterlockedCompareExchange64(&counter->value, desired, expected) == expected;
#else
    return __atomic_compare_exchange_n(&counter->value, &expected, desired, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
#endif
}

#endif
