// Doubles, and 32-bit words to go with them, as many at a time as the file's instruction set
// allows.
#ifndef KARST_FIELD_REALS_H
#define KARST_FIELD_REALS_H

// A parent project may compile everything for AVX2, so the tuned files ask for it by name.
#ifdef REALS_AVX2
#include "field/reals_avx2.h"
#else
#include "field/reals_plain.h"
#endif

static inline reals reals_clamp(reals a, double most) {
    return reals_min(reals_max(a, reals_splat(-most)), reals_splat(most));
}

static inline reals reals_negate(reals a) {
    return reals_subtract(reals_splat(0), a);
}

static inline reals reals_scale(reals a, double factor) {
    return reals_multiply(a, reals_splat(factor));
}

static inline reals reals_offset(reals a, double addend) {
    return reals_add(a, reals_splat(addend));
}

#endif
