// Boxes in a field's units. One with min > max is empty, and a side may be infinite.
#ifndef KARST_FIELD_REGION_H
#define KARST_FIELD_REGION_H

#include "base/compiler.h"

#include <karst/field.h>

#include <math.h>

static inline karst_field_region region_nowhere(void) {
    return (karst_field_region){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline bool region_is_empty(const karst_field_region *region) {
    return region->min[0] > region->max[0] || region->min[1] > region->max[1] ||
           region->min[2] > region->max[2];
}

static inline karst_field_region region_grow(karst_field_region region, double margin) {
    for (int axis = 0; axis < 3; axis++) {
        region.min[axis] -= margin;
        region.max[axis] += margin;
    }
    return region;
}

static inline karst_field_region region_union(karst_field_region a, karst_field_region b) {
    for (int axis = 0; axis < 3; axis++) {
        a.min[axis] = MIN(a.min[axis], b.min[axis]);
        a.max[axis] = MAX(a.max[axis], b.max[axis]);
    }
    return a;
}

// Whether two regions are more than `gap` apart along some axis.
static inline bool regions_are_apart(const karst_field_region *a, const karst_field_region *b,
                                     double gap) {
    bool apart = false;
    for (int axis = 0; axis < 3; axis++) {
        apart |= (a->min[axis] - gap > b->max[axis]) | (a->max[axis] + gap < b->min[axis]);
    }
    return apart;
}

static inline int region_longest_axis(const karst_field_region *region) {
    int longest = 0;
    for (int axis = 1; axis < 3; axis++) {
        if (region->max[axis] - region->min[axis] >= region->max[longest] - region->min[longest]) {
            longest = axis;
        }
    }
    return longest;
}

#endif
