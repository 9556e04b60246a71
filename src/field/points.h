// The points of the public sampling calls, and their outputs, a batch at a time.
#ifndef KARST_FIELD_POINTS_H
#define KARST_FIELD_POINTS_H

#include "base/error.h"
#include "field/tape.h"

#include <math.h>

// Checks `count` points from number `first` on, and writes their positions by axis.
static inline karst_result place_points(karst_int3 origin, const float *offsets, size_t first,
                                        size_t count, double *const positions[3]) {
    const double start[3] = {origin.x, origin.y, origin.z};
    for (size_t i = 0; i < 3 * count; i++) {
        double offset = offsets[3 * first + i];
        if (!(fabs(offset) <= KARST_FIELD_FAR)) {
            return FAIL(KARST_ERROR_ARGUMENT, "point %zu has an offset of %g", first + i / 3,
                        offset);
        }
        positions[i % 3][i / 3] = start[i % 3] + offset;
    }
    return KARST_OK;
}

static inline karst_field_outputs outputs_from(const karst_field_outputs *all, size_t first) {
    return (karst_field_outputs){all->values ? all->values + first : NULL,
                                 all->gradients ? all->gradients + 3 * first : NULL,
                                 all->materials ? all->materials + first : NULL};
}

#endif
