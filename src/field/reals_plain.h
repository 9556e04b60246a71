// One double at a time: the reference for reals_avx2.h. Include field/reals.h.
#ifndef KARST_FIELD_REALS_PLAIN_H
#define KARST_FIELD_REALS_PLAIN_H

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { REALS = 1 };

typedef double reals;
typedef uint32_t real_words;

static inline reals reals_splat(double value) {
    return value;
}

static inline reals reals_load(const double *from) {
    return *from;
}

static inline void reals_store(double *to, reals a) {
    *to = a;
}

static inline void reals_store_floats(float *to, reals a) {
    *to = (float)a;
}

static inline reals reals_add(reals a, reals b) {
    return a + b;
}

static inline reals reals_subtract(reals a, reals b) {
    return a - b;
}

static inline reals reals_multiply(reals a, reals b) {
    return a * b;
}

static inline reals reals_divide(reals a, reals b) {
    return a / b;
}

static inline reals reals_root(reals a) {
    return sqrt(a);
}

static inline reals reals_absolute(reals a) {
    return fabs(a);
}

static inline reals reals_floor(reals a) {
    return floor(a);
}

// Both give `a` on a tie, as between 0 and -0.
static inline reals reals_min(reals a, reals b) {
    return b < a ? b : a;
}

static inline reals reals_max(reals a, reals b) {
    return b > a ? b : a;
}

static inline reals reals_if_less(reals a, reals b, reals then, reals otherwise) {
    return a < b ? then : otherwise;
}

// The low 32 bits of a whole number within ±2^51.
static inline real_words reals_to_words(reals whole) {
    double shifted = whole + 0x1.8p52;
    uint64_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    return (uint32_t)bits;
}

// The value of each word, taken as signed.
static inline reals reals_from_words(real_words a) {
    return (int32_t)a;
}

static inline real_words real_words_splat(uint32_t word) {
    return word;
}

static inline real_words real_words_add(real_words a, uint32_t addend) {
    return a + addend;
}

static inline real_words real_words_multiply(real_words a, uint32_t factor) {
    return a * factor;
}

static inline real_words real_words_xor(real_words a, real_words b) {
    return a ^ b;
}

static inline real_words real_words_up(real_words a, int bits) {
    return a << bits;
}

static inline real_words real_words_down(real_words a, int bits) {
    return a >> bits;
}

#endif
