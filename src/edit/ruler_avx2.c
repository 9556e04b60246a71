// A brick's distances from a sphere, box or capsule with AVX2. Floats settle all voxels but those
// close to halfway between two steps, which go to the reference.
#include "edit/ruler.h"
#include "voxel/distance_lanes_avx2.h"

#include <stdlib.h>

typedef struct lanes {
    __m256 x, y, z;
} lanes;

// A shape in steps of distance. Its coordinates are held exactly.
typedef struct figure {
    lanes axis;
    __m256 radius;
    __m256 inverse_square; // Of the axis.
} figure;

static ALWAYS_INLINE __m256 in_steps(karst_fixed length) {
    return _mm256_set1_ps((float)length / FIXED_PER_STEP);
}

static ALWAYS_INLINE __m256 dot(lanes a, lanes b) {
    return _mm256_fmadd_ps(a.y, b.y, _mm256_fmadd_ps(a.z, b.z, _mm256_mul_ps(a.x, b.x)));
}

static ALWAYS_INLINE __m256 past_span(__m256 at, __m256 end) {
    __m256 zero = _mm256_setzero_ps();
    return _mm256_max_ps(_mm256_sub_ps(_mm256_min_ps(end, zero), at),
                         _mm256_sub_ps(at, _mm256_max_ps(end, zero)));
}

static ALWAYS_INLINE __m256 distance_to(karst_shape shape, const figure *form, lanes at) {
    __m256 zero = _mm256_setzero_ps();
    if (shape == KARST_SHAPE_BOX) {
        lanes past = {past_span(at.x, form->axis.x), past_span(at.y, form->axis.y),
                      past_span(at.z, form->axis.z)};
        lanes outside = {_mm256_max_ps(past.x, zero), _mm256_max_ps(past.y, zero),
                         _mm256_max_ps(past.z, zero)};
        __m256 deepest = _mm256_max_ps(past.y, _mm256_max_ps(past.x, past.z));
        return _mm256_add_ps(_mm256_sqrt_ps(dot(outside, outside)), _mm256_min_ps(deepest, zero));
    }
    if (shape == KARST_SHAPE_CAPSULE) {
        __m256 share = _mm256_mul_ps(dot(at, form->axis), form->inverse_square);
        share = _mm256_min_ps(_mm256_max_ps(share, zero), _mm256_set1_ps(1));
        at = (lanes){_mm256_fnmadd_ps(share, form->axis.x, at.x),
                     _mm256_fnmadd_ps(share, form->axis.y, at.y),
                     _mm256_fnmadd_ps(share, form->axis.z, at.z)};
    }
    return _mm256_sub_ps(_mm256_sqrt_ps(dot(at, at)), form->radius);
}

// A dozen roundings of 2^-23 each, in any mode, on numbers no larger than the brick's offset. A box
// subtracts exactly, so only its small results are rounded.
static float doubt_at(karst_shape shape, karst_point first) {
    karst_fixed size =
        shape == KARST_SHAPE_BOX ? 0 : llabs(first.x) + llabs(first.y) + llabs(first.z);
    return (float)(size + KARST_VOXELS(3 * KARST_BRICK_SIZE)) / FIXED_PER_STEP * 0x1p-19F;
}

// It fills `narrow` or `wide`, whichever is not NULL.
static ALWAYS_INLINE void measure(karst_shape shape, const karst_stencil *stencil,
                                  karst_int3 corner, int32_t limit, int8_t *narrow, int16_t *wide) {
    figure form = {
        {in_steps(stencil->axis.x), in_steps(stencil->axis.y), in_steps(stencil->axis.z)},
        in_steps(stencil->radius),
        _mm256_setzero_ps()};
    if (shape == KARST_SHAPE_CAPSULE) {
        form.inverse_square = _mm256_div_ps(_mm256_set1_ps(1), dot(form.axis, form.axis));
    }
    karst_point first = stencil_offset(stencil, corner);
    float doubt = doubt_at(shape, first);
    __m256 voxel = _mm256_set1_ps(KARST_DISTANCE_ONE);
    lanes at = {_mm256_fmadd_ps(_mm256_setr_ps(0, 1, 2, 3, 4, 5, 6, 7), voxel, in_steps(first.x)),
                voxel, in_steps(first.z)};
    karst_mask doubts;
    for (size_t z = 0; z < 8; z++, at.z = _mm256_add_ps(at.z, voxel)) {
        __m256i rows[8];
        uint64_t open = 0;
        at.y = in_steps(first.y);
        UNROLLED
        for (size_t y = 0; y < 8; y++) {
            open |= (uint64_t)round_steps(distance_to(shape, &form, at), doubt, limit, &rows[y])
                    << 8 * y;
            at.y = _mm256_add_ps(at.y, voxel);
        }
        if (wide) {
            store_wide_slice(rows, wide + 64 * z);
        } else {
            store_slice(rows, narrow + 64 * z);
        }
        doubts.words[z] = open;
    }
    FOR_EACH_BIT (index, &doubts) {
        int32_t exact = karst_skin_distance(stencil, int3_add(corner, place_at(index)), limit);
        if (wide) {
            wide[index] = (int16_t)exact;
        } else {
            narrow[index] = (int8_t)exact;
        }
    }
}

static ALWAYS_INLINE void measure_any(const karst_stencil *stencil, karst_int3 corner,
                                      int32_t limit, int8_t *narrow, int16_t *wide) {
    if (stencil->shape == KARST_SHAPE_SPHERE) {
        measure(KARST_SHAPE_SPHERE, stencil, corner, limit, narrow, wide);
    } else if (stencil->shape == KARST_SHAPE_BOX) {
        measure(KARST_SHAPE_BOX, stencil, corner, limit, narrow, wide);
    } else {
        measure(KARST_SHAPE_CAPSULE, stencil, corner, limit, narrow, wide);
    }
}

void karst_skin_distances_avx2(const karst_stencil *shape, karst_int3 corner, int8_t *distances) {
    measure_any(shape, corner, KARST_DISTANCE_LIMIT, distances, NULL);
}

void karst_far_skin_distances_avx2(const karst_stencil *shape, karst_int3 corner, int32_t limit,
                                   int16_t *distances) {
    measure_any(shape, corner, limit, NULL, distances);
}
