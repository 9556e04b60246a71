// The smooth functions of fields, with their slopes: sines, and noise at any point.
// The order of their sums and products is part of the definition.
#ifndef KARST_FIELD_WAVES_H
#define KARST_FIELD_WAVES_H

#include "base/compiler.h"
#include "field/lattice.h"
#include "field/reals.h"

#define FULL_TURN 6.283185307179586

// What is left of `a` after taking away the nearest whole number.
static ALWAYS_INLINE reals wrap(reals a) {
    return reals_clamp(reals_subtract(a, reals_floor(reals_offset(a, 0.5))), 0.5);
}

// sin(angle + quarters * π/2): Taylor's series on a quarter turn, which is within 10^-13.
static ALWAYS_INLINE reals sine(reals angle, int quarters) {
    static const double terms[] = {
        -1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800, 1.0 / 362880,
        -1.0 / 5040,          1.0 / 120,        -1.0 / 6,        1};
    reals turns = wrap(reals_offset(reals_scale(angle, 1 / FULL_TURN), 0.25 * quarters));
    turns = reals_min(turns, reals_subtract(reals_splat(0.5), turns));
    turns = reals_max(turns, reals_subtract(reals_splat(-0.5), turns));
    reals near = reals_scale(turns, FULL_TURN);
    reals square = reals_multiply(near, near);
    reals sum = reals_splat(1.0 / 355687428096000);
    UNROLLED for (size_t i = 0; i < COUNT_OF(terms); i++) {
        sum = reals_offset(reals_multiply(sum, square), terms[i]);
    }
    return reals_clamp(reals_multiply(sum, near), 1);
}

// Noise blends a slope at each lattice point (Perlin, 2002). Unlike that of field/octave.h, which
// is made for rows, it is sampled anywhere, so it can be warped. The slopes fill a cube, so the sum
// reaches at most half the number of dimensions; it is scaled to [-1, 1].

// The most that any choice of slopes can give the first and second derivative along any line, in 2
// and 3 dimensions: the greatest sums of the corners' absolute shares, rounded up.
#define NOISE_STEEPEST(dimensions) ((dimensions) == 2 ? 2.8 : 3.15)
#define NOISE_MOST_CURVED(dimensions) ((dimensions) == 2 ? 12.8 : 11.8)

typedef struct noise_axis {
    reals offsets[2];     // From the cell's two sides.
    real_words hashes[2]; // Of those sides.
    reals fade, fade_slope;
} noise_axis;

typedef struct noise_sample {
    reals value, slopes[3];
} noise_sample;

static ALWAYS_INLINE noise_axis noise_axis_at(reals at, uint32_t factor) {
    reals cell = reals_floor(at);
    reals t = reals_subtract(at, cell);
    reals back = reals_offset(t, -1);
    real_words hash = real_words_multiply(reals_to_words(cell), factor);
    reals cubic = reals_offset(reals_multiply(t, reals_offset(reals_scale(t, 6), -15)), 10);
    reals both = reals_multiply(t, back);
    return (noise_axis){{t, back},
                        {hash, real_words_add(hash, factor)},
                        reals_multiply(reals_multiply(reals_multiply(t, t), t), cubic),
                        reals_scale(reals_multiply(both, both), 30)};
}

static ALWAYS_INLINE noise_sample noise_corner(const noise_axis *axes, int dimensions, int corner,
                                               uint32_t seed) {
    real_words hash = real_words_splat(seed);
    UNROLLED for (int axis = 0; axis < dimensions; axis++) {
        hash = real_words_xor(hash, axes[axis].hashes[corner >> axis & 1]);
    }
    hash = real_words_multiply(real_words_xor(hash, real_words_down(hash, 16)), LATTICE_FIRST_MIX);
    noise_sample sample = {0};
    UNROLLED for (int axis = 0; axis < dimensions; axis++) {
        sample.slopes[axis] = reals_from_words(real_words_up(hash, 8 * axis));
        reals rise = reals_multiply(sample.slopes[axis], axes[axis].offsets[corner >> axis & 1]);
        sample.value = axis == 0 ? rise : reals_add(sample.value, rise);
    }
    return sample;
}

static ALWAYS_INLINE noise_sample noise_blend(noise_sample low, noise_sample high,
                                              const noise_axis *axes, int axis) {
    reals rise = reals_subtract(high.value, low.value);
    low.value = reals_add(low.value, reals_multiply(rise, axes[axis].fade));
    UNROLLED for (int along = 0; along < 3; along++) {
        reals change = reals_subtract(high.slopes[along], low.slopes[along]);
        low.slopes[along] = reals_add(low.slopes[along], reals_multiply(change, axes[axis].fade));
    }
    low.slopes[axis] = reals_add(low.slopes[axis], reals_multiply(rise, axes[axis].fade_slope));
    return low;
}

static ALWAYS_INLINE noise_sample noise_square(const noise_axis *axes, int dimensions, int first,
                                               uint32_t seed) {
    noise_sample edges[2];
    UNROLLED for (int edge = 0; edge < 2; edge++) {
        edges[edge] =
            noise_blend(noise_corner(axes, dimensions, first + 2 * edge, seed),
                        noise_corner(axes, dimensions, first + 2 * edge + 1, seed), axes, 0);
    }
    return noise_blend(edges[0], edges[1], axes, 1);
}

static ALWAYS_INLINE reals noise_at(const reals at[3], int dimensions, uint32_t seed,
                                    reals slopes[3]) {
    const noise_axis axes[3] = {noise_axis_at(at[0], LATTICE_X), noise_axis_at(at[1], LATTICE_Y),
                                noise_axis_at(at[2], LATTICE_Z)};
    noise_sample sample = noise_square(axes, dimensions, 0, seed);
    if (dimensions == 3) {
        sample = noise_blend(sample, noise_square(axes, dimensions, 4, seed), axes, 2);
    }
    double scale = 0x1p-30 / dimensions;
    UNROLLED for (int axis = 0; axis < dimensions; axis++) {
        slopes[axis] = reals_scale(sample.slopes[axis], scale);
    }
    return reals_clamp(reals_scale(sample.value, scale), 1);
}

#endif
