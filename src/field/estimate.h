// What is known of a value over a region, in two ways that tighten each other.
//
// One is an interval. Rounding is monotonic, so working out its ends with the operations themselves
// bounds the values as they are computed. The other is a Lipschitz bound about the region's centre,
// with the part that is linear in position kept apart so that it can cancel: a reduced affine form
// (de Figueiredo and Stolfi). Its error also covers rounding.
#ifndef KARST_FIELD_ESTIMATE_H
#define KARST_FIELD_ESTIMATE_H

#include "field/tape.h"

typedef struct karst_estimate {
    double low, high;
    // At the point d, from -1 to 1 on each axis, the value is within `error` of centre + rise · d.
    double centre, rise[3], error;
    double lipschitz;
    uint32_t axes; // Bit n: it may change along axis n.
} karst_estimate;

enum { NO_OPERAND = -1 };

static inline karst_estimate estimate_of_constant(double number) {
    return (karst_estimate){.low = number, .high = number, .centre = number};
}

karst_estimate karst_estimate_coordinate(const karst_field_region *region, int axis);

// a * factor + addend, where `factor` is ±1 or `addend` is 0, as much of any tape is. It is a quick
// way to what karst_estimate_operate() gives, and false where the values may saturate.
bool karst_estimate_linear(const karst_estimate *a, double factor, double addend,
                           karst_estimate *result);

// The operand that an operation surely just passes on, with its gradient, or NO_OPERAND.
int karst_estimate_choice(uint32_t operation, const karst_estimate *const in[3]);

// The result of an operation that is not a coordinate. Operands that it lacks are constants.
void karst_estimate_operate(uint32_t operation, const karst_estimate *const in[3], uint32_t seed,
                            karst_estimate *result);

#endif
