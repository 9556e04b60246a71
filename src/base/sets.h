// Disjoint sets of an array's items. Each item names one of its set that does not come after it, so
// the set's first item names itself, and stands for it.
#ifndef KARST_BASE_SETS_H
#define KARST_BASE_SETS_H

#include "base/compiler.h"

#include <stddef.h>
#include <stdint.h>

typedef struct karst_sets {
    char *links; // The first item's.
    size_t stride;
} karst_sets;

// The sets that one uint32_t member of some items describes.
#define SETS_OF(items, member) ((karst_sets){(char *)&(items)->member, sizeof *(items)})

static inline uint32_t *sets_link(karst_sets sets, uint32_t item) {
    return (uint32_t *)(void *)(sets.links + item * sets.stride);
}

// The first item of an item's set. It halves the way there for the next search.
static inline uint32_t sets_find(karst_sets sets, uint32_t item) {
    for (uint32_t *link; *(link = sets_link(sets, item)) != item;) {
        item = *link = *sets_link(sets, *link);
    }
    return item;
}

static inline void sets_unite(karst_sets sets, uint32_t a, uint32_t b) {
    a = sets_find(sets, a);
    b = sets_find(sets, b);
    *sets_link(sets, MAX(a, b)) = MIN(a, b);
}

#endif
