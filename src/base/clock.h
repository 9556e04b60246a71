// A steady clock, for time budgets. Nothing that must be deterministic may read it.
#ifndef KARST_BASE_CLOCK_H
#define KARST_BASE_CLOCK_H

#include <stdint.h>

// Nanoseconds since some fixed moment.
uint64_t karst_clock_now(void);

#endif
