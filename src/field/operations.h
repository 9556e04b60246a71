// What each operation of a tape gives, and its slope against each operand. Evaluation, bounds and
// the folding of constants all use these definitions. Given values within ±KARST_FIELD_FAR they
// give such values, so there is never a NaN, and the sign of a zero changes no other value.
#ifndef KARST_FIELD_OPERATIONS_H
#define KARST_FIELD_OPERATIONS_H

#include "field/tape.h"
#include "field/waves.h"

#define LEAST_DIVISOR 1e-60

// Without an optimiser to cut it down, each inlined copy would keep every case of a switch.
#if defined(__OPTIMIZE__) || defined(KARST_MSVC)
#define CUT_DOWN_INLINE ALWAYS_INLINE
#else
#define CUT_DOWN_INLINE inline
#endif

static ALWAYS_INLINE reals saturate(reals a) {
    return reals_clamp(a, KARST_FIELD_FAR);
}

static ALWAYS_INLINE reals quotient(reals a, reals b) {
    reals divisor = reals_if_less(reals_splat(0), reals_absolute(b), b, reals_splat(LEAST_DIVISOR));
    return saturate(reals_divide(a, divisor));
}

// 1 / a where a > 0, and otherwise 0.
static ALWAYS_INLINE reals inverse_or_zero(reals a) {
    return reals_if_less(reals_splat(0), a, quotient(reals_splat(1), a), reals_splat(0));
}

// The lesser of two values, or the greater. Within `blend` of each other, if that is not NULL, they
// are joined by a parabola; further apart the result is exactly that without a blend.
static ALWAYS_INLINE reals extreme(bool is_max, reals a, reals b, const reals *blend,
                                   reals slopes[3]) {
    reals result = is_max ? reals_max(a, b) : reals_min(a, b);
    reals losers_share = reals_splat(0);
    if (blend) {
        reals gap = reals_absolute(reals_subtract(a, b));
        reals overlap = reals_max(reals_splat(0), reals_subtract(*blend, gap));
        losers_share = reals_divide(overlap, reals_add(*blend, *blend));
        reals bulge = reals_scale(reals_multiply(overlap, losers_share), is_max ? 0.5 : -0.5);
        result = saturate(reals_add(result, bulge));
    }
    reals winners_share = reals_subtract(reals_splat(1), losers_share);
    slopes[0] = reals_if_less(is_max ? a : b, is_max ? b : a, losers_share, winners_share);
    slopes[1] = reals_if_less(is_max ? a : b, is_max ? b : a, winners_share, losers_share);
    return result;
}

static ALWAYS_INLINE reals length_of(const reals in[3], reals slopes[3]) {
    reals sum = reals_add(reals_multiply(in[0], in[0]), reals_multiply(in[1], in[1]));
    reals length = reals_root(reals_add(sum, reals_multiply(in[2], in[2])));
    reals inverse = inverse_or_zero(length);
    UNROLLED for (int i = 0; i < 3; i++) {
        slopes[i] = reals_multiply(in[i], inverse);
    }
    return reals_min(length, reals_splat(KARST_FIELD_FAR));
}

// For all operations but the coordinates. Only the slopes of its own operands are set, and a caller
// that ignores them does not pay for them.
static CUT_DOWN_INLINE reals operate(uint32_t operation, const reals in[3], uint32_t seed,
                                     reals slopes[3]) {
    const reals zero = reals_splat(0);
    const reals one = reals_splat(1);
    reals result;
    switch (operation) {
    case FIELD_ABSOLUTE:
        slopes[0] = reals_if_less(in[0], zero, reals_splat(-1), one);
        return reals_absolute(in[0]);
    case FIELD_SQUARE:
        slopes[0] = reals_add(in[0], in[0]);
        return reals_min(reals_multiply(in[0], in[0]), reals_splat(KARST_FIELD_FAR));
    case FIELD_ROOT:
        result = reals_root(reals_max(zero, in[0]));
        slopes[0] = inverse_or_zero(reals_add(result, result));
        return result;
    case FIELD_SINE:
        slopes[0] = sine(in[0], 1);
        return sine(in[0], 0);
    case FIELD_COSINE:
        slopes[0] = sine(in[0], 2);
        return sine(in[0], 1);
    case FIELD_WRAP:
        slopes[0] = one;
        return wrap(in[0]);
    case FIELD_ADD:
        slopes[0] = slopes[1] = one;
        return saturate(reals_add(in[0], in[1]));
    case FIELD_SUBTRACT:
        slopes[0] = one;
        slopes[1] = reals_splat(-1);
        return saturate(reals_subtract(in[0], in[1]));
    case FIELD_MULTIPLY:
        slopes[0] = in[1];
        slopes[1] = in[0];
        return saturate(reals_multiply(in[0], in[1]));
    case FIELD_DIVIDE:
        result = quotient(in[0], in[1]);
        slopes[0] = quotient(one, in[1]);
        slopes[1] = reals_negate(reals_multiply(result, slopes[0]));
        return result;
    case FIELD_MIN:
    case FIELD_MAX:
        return extreme(operation == FIELD_MAX, in[0], in[1], NULL, slopes);
    case FIELD_NOISE_2D:
        return noise_at(in, 2, seed, slopes);
    case FIELD_NOISE_3D:
        return noise_at(in, 3, seed, slopes);
    case FIELD_SMOOTH_MIN:
    case FIELD_SMOOTH_MAX:
        slopes[2] = zero;
        return extreme(operation == FIELD_SMOOTH_MAX, in[0], in[1], &in[2], slopes);
    case FIELD_LENGTH:
        return length_of(in, slopes);
    default:
        slopes[0] = zero;
        slopes[1] = reals_if_less(zero, in[0], zero, one);
        slopes[2] = reals_if_less(zero, in[0], one, zero);
        return reals_if_less(zero, in[0], in[2], in[1]);
    }
}

#endif
