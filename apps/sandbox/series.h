// The newest values of something that is measured once a frame.
#ifndef KARST_SANDBOX_SERIES_H
#define KARST_SANDBOX_SERIES_H

#include <karst/base.h>

enum { SERIES_LENGTH = 1 << 15 }; // Nine minutes at 60 frames a second.

// Zero it to start.
typedef struct series {
    uint64_t count; // Of all that were ever added.
    float values[SERIES_LENGTH];
} series;

void series_add(series *list, double value);

// The value that was added `age` values before the newest, or 0 if there is none.
float series_value(const series *list, size_t age);

// The value at a share, from 0 to 1, of the way through the `newest` values in rising order.
float series_percentile(const series *list, size_t newest, double share);

#endif
