// A Fourier transform of 256 points as 4 × 8 × 8, on whichever lanes have been included. Its bins
// stay in the order that they fall in, which does not matter to a convolution.
#ifndef KARST_AUDIO_TRANSFORM_LANES_H
#define KARST_AUDIO_TRANSFORM_LANES_H

enum { BLOCK = BINS / 4 };

typedef struct complex_lanes {
    lanes real, imaginary;
} complex_lanes;

static LANES_INLINE complex_lanes load_bins(const karst_spectrum *spectrum, size_t at) {
    return (complex_lanes){load(spectrum->real + at), load(spectrum->imaginary + at)};
}

static LANES_INLINE void store_bins(karst_spectrum *spectrum, size_t at, complex_lanes v) {
    store(spectrum->real + at, v.real);
    store(spectrum->imaginary + at, v.imaginary);
}

static LANES_INLINE complex_lanes sum_of(complex_lanes a, complex_lanes b) {
    return (complex_lanes){plus(a.real, b.real), plus(a.imaginary, b.imaginary)};
}

static LANES_INLINE complex_lanes difference_of(complex_lanes a, complex_lanes b) {
    return (complex_lanes){minus(a.real, b.real), minus(a.imaginary, b.imaginary)};
}

// -i (a - b).
static LANES_INLINE complex_lanes turned_difference(complex_lanes a, complex_lanes b) {
    return (complex_lanes){minus(a.imaginary, b.imaginary), minus(b.real, a.real)};
}

static LANES_INLINE complex_lanes product_of(complex_lanes a, complex_lanes b) {
    return (complex_lanes){minus(times(a.real, b.real), times(a.imaginary, b.imaginary)),
                           plus(times(a.real, b.imaginary), times(a.imaginary, b.real))};
}

// Times e^(-iπ/4).
static LANES_INLINE complex_lanes turned_an_eighth(complex_lanes v) {
    const lanes root = splat(0.70710678F);
    return (complex_lanes){times(plus(v.real, v.imaginary), root),
                           times(minus(v.imaginary, v.real), root)};
}

static LANES_INLINE void transform_4(complex_lanes v[4]) {
    complex_lanes a = sum_of(v[0], v[2]), b = difference_of(v[0], v[2]);
    complex_lanes c = sum_of(v[1], v[3]), d = turned_difference(v[1], v[3]);
    v[0] = sum_of(a, c);
    v[1] = sum_of(b, d);
    v[2] = difference_of(a, c);
    v[3] = difference_of(b, d);
}

static LANES_INLINE void transform_8(complex_lanes v[8]) {
    complex_lanes even[4] = {sum_of(v[0], v[4]), sum_of(v[1], v[5]), sum_of(v[2], v[6]),
                             sum_of(v[3], v[7])};
    complex_lanes odd[4] = {difference_of(v[0], v[4]), turned_an_eighth(difference_of(v[1], v[5])),
                            turned_difference(v[2], v[6]),
                            turned_an_eighth(turned_difference(v[3], v[7]))};
    transform_4(even);
    transform_4(odd);
    LANES_UNROLLED
    for (size_t i = 0; i < 4; i++) {
        v[2 * i] = even[i];
        v[2 * i + 1] = odd[i];
    }
}

static void transform_64(const karst_twiddles *twiddles, float *real, float *imaginary) {
    complex_lanes v[8];
    lanes reals[8], imaginaries[8];
    LANES_UNROLLED
    for (size_t i = 0; i < 8; i++) {
        v[i] = (complex_lanes){load(real + LANES * i), load(imaginary + LANES * i)};
    }
    transform_8(v);
    LANES_UNROLLED
    for (size_t i = 0; i < 8; i++) {
        v[i] = i == 0 ? v[i] : product_of(v[i], load_bins(&twiddles->inner, LANES * i));
        reals[i] = v[i].real;
        imaginaries[i] = v[i].imaginary;
    }
    transpose(reals);
    transpose(imaginaries);
    LANES_UNROLLED
    for (size_t i = 0; i < 8; i++) {
        v[i] = (complex_lanes){reals[i], imaginaries[i]};
    }
    transform_8(v);
    LANES_UNROLLED
    for (size_t i = 0; i < 8; i++) {
        store(real + LANES * i, v[i].real);
        store(imaginary + LANES * i, v[i].imaginary);
    }
}

static void transform(const karst_twiddles *twiddles, const float *real, const float *imaginary,
                      karst_spectrum *spectrum) {
    for (size_t n = 0; n < BLOCK; n += LANES) {
        complex_lanes v[4];
        LANES_UNROLLED
        for (size_t q = 0; q < 4; q++) {
            v[q] = (complex_lanes){load(real + BLOCK * q + n), load(imaginary + BLOCK * q + n)};
        }
        transform_4(v);
        LANES_UNROLLED
        for (size_t q = 0; q < 4; q++) {
            size_t at = BLOCK * q + n;
            store_bins(spectrum, at,
                       q == 0 ? v[q] : product_of(v[q], load_bins(&twiddles->outer, at)));
        }
    }
    for (size_t at = 0; at < BINS; at += BLOCK) {
        transform_64(twiddles, spectrum->real + at, spectrum->imaginary + at);
    }
}

// The same steps backwards, with the real and the imaginary parts in each other's place.
static void transform_back(const karst_twiddles *twiddles, karst_spectrum *spectrum) {
    float *real = spectrum->imaginary, *imaginary = spectrum->real;
    for (size_t at = 0; at < BINS; at += BLOCK) {
        transform_64(twiddles, real + at, imaginary + at);
    }
    for (size_t n = 0; n < BLOCK; n += LANES) {
        complex_lanes v[4];
        LANES_UNROLLED
        for (size_t q = 0; q < 4; q++) {
            size_t at = BLOCK * q + n;
            v[q] = product_of((complex_lanes){load(real + at), load(imaginary + at)},
                              load_bins(&twiddles->outer, at));
        }
        transform_4(v);
        LANES_UNROLLED
        for (size_t q = 0; q < 4; q++) {
            store(real + BLOCK * q + n, v[q].real);
            store(imaginary + BLOCK * q + n, v[q].imaginary);
        }
    }
}

static void add_product(karst_spectrum *sum, const karst_spectrum *a, const karst_spectrum *b) {
    for (size_t at = 0; at < BINS; at += LANES) {
        store_bins(sum, at,
                   sum_of(load_bins(sum, at), product_of(load_bins(a, at), load_bins(b, at))));
    }
}

#endif
