// A ring of measurements, and their percentiles.
#include "sandbox/series.h"

#include "common/program.h"

#include <math.h>
#include <stdlib.h>

void series_add(series *list, double value) {
    list->values[list->count++ % SERIES_LENGTH] = (float)value;
}

float series_value(const series *list, size_t age) {
    return age < list->count ? list->values[(list->count - 1 - age) % SERIES_LENGTH] : 0;
}

static int compare_values(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

float series_percentile(const series *list, size_t newest, double share) {
    size_t count = (size_t)fmin(fmin((double)newest, (double)list->count), SERIES_LENGTH);
    float *sorted = allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = series_value(list, i);
    }
    qsort(sorted, count, sizeof *sorted, compare_values);
    float value = sorted[(size_t)fmax(ceil(share * (double)count) - 1, 0)];
    free(sorted);
    return value;
}
