// Bounds on the result of each operation.
#include "field/estimate.h"

#include "field/operations.h"

#define FAR KARST_FIELD_FAR
#define ROUNDING 0x1p-46 // Of a value's size: 64 times what one operation can lose.
#define UNDERFLOW 1e-150 // What a sum of squares can lose.
#define WAVE_ERROR 1e-12 // Of the polynomials.

typedef struct interval {
    double low, high;
} interval;

// The result's change from the centre is the sum of each operand's change times some slope in its
// interval, give or take the remainder.
typedef struct linearisation {
    interval slopes[3];
    double remainder;
} linearisation;

static inline interval exactly(double number) {
    return (interval){number, number};
}

static inline interval range_of(const karst_estimate *value) {
    return (interval){value->low, value->high};
}

static inline double largest(interval range) {
    return MAX(-range.low, range.high);
}

static inline double smallest(interval range) {
    return MAX(MAX(range.low, -range.high), 0);
}

static inline interval hull(double a, double b, double c, double d) {
    return (interval){MIN(MIN(a, b), MIN(c, d)), MAX(MAX(a, b), MAX(c, d))};
}

static inline interval divide_ranges(interval a, interval b) {
    if (b.low <= 0 && b.high >= 0) {
        return (interval){-FAR, FAR};
    }
    return hull(saturate(a.low / b.low), saturate(a.low / b.high), saturate(a.high / b.low),
                saturate(a.high / b.high));
}

// How far a value can be from that at the centre.
static inline double reach_of(const karst_estimate *value) {
    return MAX(value->high - value->centre, value->centre - value->low);
}

// The same for a - b, in which their rises cancel.
static inline double reach_between(const karst_estimate *a, const karst_estimate *b) {
    return fabs(a->rise[0] - b->rise[0]) + fabs(a->rise[1] - b->rise[1]) +
           fabs(a->rise[2] - b->rise[2]) + a->error + b->error;
}

// A jump stays a jump, however much it is scaled down.
static inline double scale_lipschitz(double lipschitz, double factor) {
    return lipschitz >= FAR ? FAR : MIN(lipschitz * factor, FAR);
}

karst_estimate karst_estimate_coordinate(const karst_field_region *region, int axis) {
    karst_estimate value = {.low = region->min[axis], .high = region->max[axis], .lipschitz = 1};
    value.centre = (value.low + value.high) / 2;
    value.rise[axis] = reach_of(&value);
    value.error = largest(range_of(&value)) * ROUNDING;
    value.axes = 1U << axis;
    return value;
}

bool karst_estimate_linear(const karst_estimate *a, double factor, double addend,
                           karst_estimate *result) {
    double first = a->low * factor + addend;
    double last = a->high * factor + addend;
    interval range = {MIN(first, last), MAX(first, last)};
    result->low = range.low;
    result->high = range.high;
    result->centre = a->centre * factor + addend;
    for (int axis = 0; axis < 3; axis++) {
        result->rise[axis] = a->rise[axis] * factor;
    }
    result->error = a->error * fabs(factor) + largest(range) * ROUNDING + UNDERFLOW;
    result->lipschitz = scale_lipschitz(a->lipschitz, fabs(factor));
    result->axes = a->axes;
    return largest(range) < FAR;
}

// Choices -----------------------------------------------------------------------------------------

// Whether b - a, as it is computed, is surely above a margin.
static inline bool is_below(const karst_estimate *a, const karst_estimate *b, double margin) {
    if (b->low - a->high > margin) {
        return true;
    }
    double gap = b->centre - a->centre;
    return gap > margin && gap * (1 - ROUNDING) - reach_between(a, b) > margin;
}

static inline int choose_extreme(bool is_max, const karst_estimate *const in[3], double blend) {
    if (is_below(in[0], in[1], blend)) {
        return is_max ? 1 : 0;
    }
    if (is_below(in[1], in[0], blend)) {
        return is_max ? 0 : 1;
    }
    return NO_OPERAND;
}

int karst_estimate_choice(uint32_t operation, const karst_estimate *const in[3]) {
    switch (operation) {
    case FIELD_ABSOLUTE:
        return in[0]->low >= 0 ? 0 : NO_OPERAND;
    case FIELD_MIN:
    case FIELD_MAX:
        return choose_extreme(operation == FIELD_MAX, in, 0);
    case FIELD_SMOOTH_MIN:
    case FIELD_SMOOTH_MAX:
        return choose_extreme(operation == FIELD_SMOOTH_MAX, in, in[2]->centre);
    case FIELD_BRANCH:
    case FIELD_SELECT:
        if (in[0]->low > 0) {
            return 2;
        }
        return in[0]->high <= 0 ? 1 : NO_OPERAND;
    default:
        return NO_OPERAND;
    }
}

// Operations --------------------------------------------------------------------------------------

// The length of the operands' gradients together, for a function whose own is of length 1.
static inline double joint_lipschitz(const karst_estimate *const in[3]) {
    double a = in[0]->lipschitz;
    double b = in[1]->lipschitz;
    double c = in[2]->lipschitz;
    bool share_an_axis = (in[0]->axes & in[1]->axes) | ((in[0]->axes | in[1]->axes) & in[2]->axes);
    return share_an_axis ? sqrt(a * a + b * b + c * c) : MAX(MAX(a, b), c);
}

// Whether a sine passes the point of its turn that is `phase` turns from 0.
static inline bool passes(interval angles, double phase, double slack) {
    return floor(angles.high / FULL_TURN - phase + slack) >= angles.low / FULL_TURN - phase - slack;
}

static interval sine_range(interval angles, int quarters) {
    double slack = WAVE_ERROR + largest(angles) * ROUNDING;
    if (angles.high - angles.low >= FULL_TURN) {
        return (interval){-1, 1};
    }
    double first = sine(angles.low, quarters);
    double last = sine(angles.high, quarters);
    return (interval){passes(angles, 0.75 - 0.25 * quarters, slack) ? -1 : MIN(first, last) - slack,
                      passes(angles, 0.25 - 0.25 * quarters, slack) ? 1 : MAX(first, last) + slack};
}

// For a function with a greatest slope and curvature: its tangent at the centre where that is the
// closer fit, and otherwise a constant.
static inline linearisation follow_wave(const karst_estimate *const in[3], const double slopes[3],
                                        double steepest, double most_curved, double *lipschitz) {
    double square = 0;
    double slope_square = 0;
    double size = 0;
    for (int i = 0; i < 3; i++) {
        square += reach_of(in[i]) * reach_of(in[i]);
        slope_square += slopes[i] * slopes[i];
        size += largest(range_of(in[i]));
    }
    double radius = sqrt(square);
    double slope = sqrt(slope_square);
    double slack = WAVE_ERROR + size * ROUNDING;
    *lipschitz = MIN(steepest, slope + most_curved * radius + slack) * joint_lipschitz(in);
    if (slope + most_curved * radius / 2 >= steepest) {
        return (linearisation){.remainder = steepest * radius + slack};
    }
    return (linearisation){{exactly(slopes[0]), exactly(slopes[1]), exactly(slopes[2])},
                           most_curved * square / 2 + slack * (1 + radius)};
}

// Each is (a + b) / 2, give or take a function of a - b whose slope is within ±1/2.
static inline interval bound_extreme(bool is_max, const karst_estimate *const in[3],
                                     const double *blend, linearisation *line) {
    double unused[3];
    *line = (linearisation){{exactly(0.5), exactly(0.5)}, reach_between(in[0], in[1]) / 2};
    interval range = {extreme(is_max, in[0]->low, in[1]->low, blend, unused),
                      extreme(is_max, in[0]->high, in[1]->high, blend, unused)};
    double slack = blend ? (largest(range) + *blend) * ROUNDING : 0;
    line->remainder += slack;
    return (interval){range.low - slack, range.high + slack};
}

static inline interval bound_length(const karst_estimate *const in[3], linearisation *line) {
    double nearest[3];
    double farthest[3];
    double unused[3];
    for (int i = 0; i < 3; i++) {
        nearest[i] = smallest(range_of(in[i]));
        farthest[i] = largest(range_of(in[i]));
    }
    interval range = {length_of(nearest, unused), length_of(farthest, unused)};
    double most = 1 / MAX(range.low, UNDERFLOW);
    double least = 1 / MAX(range.high, UNDERFLOW);
    for (int i = 0; i < 3; i++) {
        interval share =
            hull(in[i]->low * most, in[i]->low * least, in[i]->high * most, in[i]->high * least);
        line->slopes[i] = (interval){MAX(share.low, -1), MIN(share.high, 1)};
    }
    return range;
}

static inline interval bound_root(interval a, linearisation *line) {
    interval range = {sqrt(MAX(a.low, 0)), sqrt(MAX(a.high, 0))};
    line->slopes[0] =
        range.low > 0 ? (interval){0.5 / range.high, 0.5 / range.low} : (interval){0, FAR};
    line->remainder = range.low > 0 ? 0 : FAR;
    return range;
}

static inline interval bound_quotient(interval a, interval b, linearisation *line) {
    interval range = divide_ranges(a, b);
    line->slopes[0] = divide_ranges(exactly(1), b);
    line->slopes[1] = divide_ranges((interval){-range.high, -range.low}, b);
    line->remainder = MAX(largest(line->slopes[0]), largest(line->slopes[1])) < FAR ? 0 : FAR;
    return range;
}

static inline interval bound_wrap(interval a, linearisation *line) {
    bool jumps = floor(a.low + 0.5) != floor(a.high + 0.5);
    *line = (linearisation){{exactly(1)}, jumps ? FAR : largest(a) * ROUNDING};
    return jumps ? (interval){-0.5, 0.5} : (interval){wrap(a.low), wrap(a.high)};
}

// `lipschitz` is left alone where the slopes give the best bound.
static CUT_DOWN_INLINE interval bound_operation(uint32_t operation,
                                                const karst_estimate *const in[3],
                                                const double slopes[3], linearisation *line,
                                                double *lipschitz) {
    interval a = range_of(in[0]);
    interval b = range_of(in[1]);
    switch (operation) {
    case FIELD_ABSOLUTE:
        line->slopes[0] = (interval){-1, a.high < 0 ? -1 : 1};
        return (interval){smallest(a), largest(a)};
    case FIELD_SQUARE:
        line->slopes[0] = (interval){2 * a.low, 2 * a.high};
        return (interval){smallest(a) * smallest(a), largest(a) * largest(a)};
    case FIELD_ROOT:
        return bound_root(a, line);
    case FIELD_SINE:
    case FIELD_COSINE:
        *line = follow_wave(in, slopes, 1, 1, lipschitz);
        return sine_range(a, operation == FIELD_COSINE);
    case FIELD_WRAP:
        return bound_wrap(a, line);
    case FIELD_ADD:
        line->slopes[0] = line->slopes[1] = exactly(1);
        return (interval){a.low + b.low, a.high + b.high};
    case FIELD_SUBTRACT:
        *line = (linearisation){{exactly(1), exactly(-1)}, 0};
        return (interval){a.low - b.high, a.high - b.low};
    case FIELD_MULTIPLY:
        *line = (linearisation){{b, exactly(in[0]->centre)}, 0};
        *lipschitz = largest(b) * in[0]->lipschitz + largest(a) * in[1]->lipschitz;
        return hull(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
    case FIELD_DIVIDE:
        return bound_quotient(a, b, line);
    case FIELD_MIN:
    case FIELD_MAX:
        *lipschitz = MAX(in[0]->lipschitz, in[1]->lipschitz);
        return bound_extreme(operation == FIELD_MAX, in, NULL, line);
    case FIELD_SMOOTH_MIN:
    case FIELD_SMOOTH_MAX:
        *lipschitz = MAX(in[0]->lipschitz, in[1]->lipschitz);
        return bound_extreme(operation == FIELD_SMOOTH_MAX, in, &in[2]->centre, line);
    case FIELD_NOISE_2D:
    case FIELD_NOISE_3D:
        *line = follow_wave(in, slopes, NOISE_STEEPEST(operand_count(operation)),
                            NOISE_MOST_CURVED(operand_count(operation)), lipschitz);
        return (interval){-1, 1};
    case FIELD_LENGTH:
        *lipschitz = joint_lipschitz(in);
        return bound_length(in, line);
    default:
        line->remainder = FAR;
        return hull(b.low, b.high, in[2]->low, in[2]->high);
    }
}

// Lets the interval and the form tighten each other. A form says nothing once values saturate.
static inline void reconcile(karst_estimate *value) {
    double size = largest(range_of(value));
    value->error += value->error * ROUNDING + size * ROUNDING + UNDERFLOW;
    if (size < FAR) {
        double reach =
            fabs(value->rise[0]) + fabs(value->rise[1]) + fabs(value->rise[2]) + value->error;
        value->low = MAX(value->low, value->centre - reach);
        value->high = MIN(value->high, value->centre + reach);
    }
    double plain_error = reach_of(value) + size * ROUNDING;
    if (size >= FAR || plain_error < value->error) {
        value->rise[0] = value->rise[1] = value->rise[2] = 0;
        value->error = plain_error;
    }
}

static ALWAYS_INLINE void estimate(uint32_t operation, const karst_estimate *const in[3],
                                   uint32_t seed, karst_estimate *restrict result) {
    const double centres[3] = {in[0]->centre, in[1]->centre, in[2]->centre};
    double slopes[3] = {0};
    *result = (karst_estimate){.centre = operate(operation, centres, seed, slopes)};
    linearisation line = {0};
    double lipschitz = -1;
    interval range = bound_operation(operation, in, slopes, &line, &lipschitz);
    result->low = saturate(range.low);
    result->high = saturate(range.high);
    result->error = line.remainder;
    bool may_jump = line.remainder >= FAR;
    UNROLLED for (int i = 0; i < operand_count(operation); i++) {
        double middle = (line.slopes[i].low + line.slopes[i].high) / 2;
        double spread = line.slopes[i].high - middle;
        for (int axis = 0; axis < 3; axis++) {
            result->rise[axis] += middle * in[i]->rise[axis];
        }
        result->error += fabs(middle) * in[i]->error + spread * reach_of(in[i]);
        result->lipschitz += largest(line.slopes[i]) * in[i]->lipschitz;
        result->axes |= in[i]->axes;
        may_jump |= in[i]->lipschitz >= FAR;
    }
    result->lipschitz = lipschitz >= 0 ? lipschitz : result->lipschitz;
    result->lipschitz = may_jump ? FAR : MIN(result->lipschitz, FAR);
    reconcile(result);
}

// Gives a common operation code of its own.
#define ESTIMATE_CASE(operation)                                                                   \
    case operation:                                                                                \
        estimate(operation, in, seed, result);                                                     \
        break

void karst_estimate_operate(uint32_t operation, const karst_estimate *const in[3], uint32_t seed,
                            karst_estimate *result) {
    switch (operation) {
        ESTIMATE_CASE(FIELD_ADD);
        ESTIMATE_CASE(FIELD_SUBTRACT);
        ESTIMATE_CASE(FIELD_MULTIPLY);
        ESTIMATE_CASE(FIELD_MIN);
        ESTIMATE_CASE(FIELD_MAX);
        ESTIMATE_CASE(FIELD_LENGTH);
        ESTIMATE_CASE(FIELD_NOISE_2D);
        ESTIMATE_CASE(FIELD_NOISE_3D);
    default:
        estimate(operation, in, seed, result);
    }
}
