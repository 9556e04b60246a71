// The functions that fields are written in, each as the operations that it stands for.
#include "base/text.h"
#include "field/terms.h"
#include "field/waves.h"

#include <karst/noise.h>

#define ANY_NUMBER UINT32_MAX
#define ZERO ((karst_term){0})

typedef struct function_call {
    graph *g;
    const struct function *function;
    const karst_term *in;
    size_t count;
    karst_term at[3]; // x, y and z.
} function_call;

typedef struct function {
    const char *name, *parameters;
    uint32_t least, most; // Arguments.
    karst_term (*make)(const function_call *call);
    uint32_t variant; // An operation, an axis or flags.
} function;

// An argument that has to be a number from `least` to `most`.
static double fixed_argument(const function_call *call, size_t index, const char *what,
                             double least, double most) {
    double value;
    if (!graph_is_number(call->g, call->in[index], &value) || value < least || value > most) {
        karst_graph_expect(call->g, FAIL(KARST_ERROR_ARGUMENT,
                                         "the %s of %s must be a number from %.10g to %.10g, the "
                                         "same everywhere",
                                         what, call->function->name, least, most));
        return least;
    }
    return value;
}

// An optional argument that has to be a whole number, and is otherwise the least.
static uint32_t whole_argument(const function_call *call, size_t index, const char *what,
                               uint32_t least, uint32_t most) {
    double value = index < call->count ? fixed_argument(call, index, what, least, most) : least;
    if (value != floor(value)) {
        karst_graph_expect(call->g,
                           FAIL(KARST_ERROR_ARGUMENT, "the %s of %s must be a whole number", what,
                                call->function->name));
    }
    return (uint32_t)value;
}

// Arithmetic --------------------------------------------------------------------------------------

static karst_term make_pi(const function_call *call) {
    return number(call->g, FULL_TURN / 2);
}

static karst_term make_operation(const function_call *call) {
    karst_term operands[3] = {0};
    for (size_t i = 0; i < call->count; i++) {
        operands[i] = call->in[i];
    }
    return karst_graph_apply(call->g, call->function->variant, operands, 0);
}

static karst_term make_difference(const function_call *call) {
    return minus(call->g, call->count == 1 ? ZERO : call->in[0], call->in[call->count - 1]);
}

static karst_term make_power(const function_call *call) {
    karst_term power = number(call->g, 1);
    karst_term square = call->in[0];
    for (uint32_t left = whole_argument(call, 1, "exponent", 0, 64); left != 0; left /= 2) {
        power = left % 2 ? times(call->g, power, square) : power;
        square = times(call->g, square, square);
    }
    return power;
}

static karst_term clamp(graph *g, karst_term a, karst_term low, karst_term high) {
    return binary(g, FIELD_MIN, binary(g, FIELD_MAX, a, low), high);
}

static karst_term make_clamp(const function_call *call) {
    karst_term clamped = clamp(call->g, call->in[0], call->in[1], call->in[2]);
    return (karst_term){clamped.value, call->in[0].material};
}

static karst_term make_mix(const function_call *call) {
    graph *g = call->g;
    return plus(g, call->in[0], times(g, minus(g, call->in[1], call->in[0]), call->in[2]));
}

// Shapes ------------------------------------------------------------------------------------------

static karst_term make_sphere(const function_call *call) {
    return minus(call->g, length(call->g, call->at), call->in[0]);
}

// The distance to where all of some values, which are distances at right angles, are negative.
static karst_term corner(graph *g, const karst_term *sides, int count) {
    karst_term outside[3] = {0};
    karst_term nearest = sides[0];
    for (int i = 0; i < count; i++) {
        outside[i] = binary(g, FIELD_MAX, sides[i], ZERO);
        nearest = binary(g, FIELD_MAX, nearest, sides[i]);
    }
    return plus(g, length(g, outside), binary(g, FIELD_MIN, nearest, ZERO));
}

static karst_term slab(graph *g, karst_term along, karst_term half_size) {
    return minus(g, unary(g, FIELD_ABSOLUTE, along), half_size);
}

static karst_term make_box(const function_call *call) {
    karst_term sides[3];
    for (int axis = 0; axis < 3; axis++) {
        sides[axis] = slab(call->g, call->at[axis], call->in[axis]);
    }
    return corner(call->g, sides, 3);
}

static karst_term make_capsule(const function_call *call) {
    graph *g = call->g;
    karst_term offset[3];
    karst_term spine[3];
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = minus(g, call->at[axis], call->in[axis]);
        spine[axis] = minus(g, call->in[3 + axis], call->in[axis]);
    }
    karst_term square = binary(g, FIELD_MAX, dot(g, spine, spine), number(g, 1e-20));
    karst_term share = clamp(g, over(g, dot(g, offset, spine), square), ZERO, number(g, 1));
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = minus(g, offset[axis], times(g, spine[axis], share));
    }
    return minus(g, length(g, offset), call->in[6]);
}

// The distance from an upright tube whose radius is the first argument.
static karst_term tube(const function_call *call) {
    return minus(call->g, length(call->g, (karst_term[3]){call->at[0], call->at[2]}), call->in[0]);
}

static karst_term make_cylinder(const function_call *call) {
    if (call->count == 1) {
        return tube(call);
    }
    return corner(call->g, (karst_term[]){tube(call), slab(call->g, call->at[1], call->in[1])}, 2);
}

static karst_term make_torus(const function_call *call) {
    return minus(call->g, length(call->g, (karst_term[3]){tube(call), call->at[1]}), call->in[1]);
}

static karst_term make_plane(const function_call *call) {
    graph *g = call->g;
    karst_term height = over(g, dot(g, call->at, call->in), length(g, call->in));
    return minus(g, height, call->count == 4 ? call->in[3] : ZERO);
}

// On its surface the gyroid's sum has a slope of 1.4 to 1.7.
static karst_term make_gyroid(const function_call *call) {
    graph *g = call->g;
    karst_term rate = binary(g, FIELD_DIVIDE, number(g, FULL_TURN), call->in[0]);
    karst_term sum = ZERO;
    for (int axis = 0; axis < 3; axis++) {
        sum = plus(g, sum,
                   times(g, unary(g, FIELD_SINE, times(g, call->at[axis], rate)),
                         unary(g, FIELD_COSINE, times(g, call->at[(axis + 1) % 3], rate))));
    }
    return slab(g, over(g, sum, scaled(g, rate, 1.5)), scaled(g, call->in[1], 0.5));
}

static karst_term make_height(const function_call *call) {
    return minus(call->g, call->at[1], call->in[0]);
}

static karst_term make_shell(const function_call *call) {
    return slab(call->g, call->in[0], scaled(call->g, call->in[1], 0.5));
}

// Noise -------------------------------------------------------------------------------------------

enum { IS_FLAT = 1, IS_RIDGED = 2 };

static karst_term make_octave(const function_call *call, double frequency, uint32_t seed) {
    graph *g = call->g;
    bool is_flat = call->function->variant & IS_FLAT;
    karst_term rate = binary(g, FIELD_DIVIDE, number(g, frequency), call->in[0]);
    karst_term cells[3] = {0};
    for (int i = 0; i < (is_flat ? 2 : 3); i++) {
        // Noise is 0 at lattice points, so each octave has them somewhere else.
        double shift = (seed >> 8 * i & 0xFF) / 256.0;
        cells[i] = plus(g, times(g, call->at[is_flat ? 2 * i : i], rate), number(g, shift));
    }
    karst_term octave =
        karst_graph_apply(g, is_flat ? FIELD_NOISE_2D : FIELD_NOISE_3D, cells, seed);
    if (call->function->variant & IS_RIDGED) {
        return minus(g, number(g, 1), scaled(g, unary(g, FIELD_ABSOLUTE, octave), 2));
    }
    return octave;
}

static karst_term make_noise(const function_call *call) {
    uint32_t octaves = whole_argument(call, 1, "octaves", 1, KARST_MAX_OCTAVES);
    uint32_t seed = whole_argument(call, 2, "seed", 0, UINT32_MAX);
    karst_term sum = ZERO;
    for (uint32_t i = 0; i < octaves; i++) {
        karst_term octave = make_octave(call, 1U << i, lattice_hash(seed, i, 1, 1));
        double weight = (double)(1U << (octaves - 1 - i)) / ((1U << octaves) - 1);
        sum = plus(call->g, sum, scaled(call->g, octave, weight));
    }
    return sum;
}

// Transforms --------------------------------------------------------------------------------------

static karst_term make_at(const function_call *call) {
    return karst_graph_substitute(call->g, call->in[0], &call->in[1]);
}

static karst_term make_move(const function_call *call) {
    karst_term at[3];
    for (int axis = 0; axis < 3; axis++) {
        at[axis] = minus(call->g, call->at[axis], call->in[1 + axis]);
    }
    return karst_graph_substitute(call->g, call->in[0], at);
}

static karst_term make_rotation(const function_call *call) {
    graph *g = call->g;
    karst_term angle = scaled(g, call->in[1], FULL_TURN / 360);
    karst_term sine_of = unary(g, FIELD_SINE, angle);
    karst_term cosine_of = unary(g, FIELD_COSINE, angle);
    uint32_t u = (call->function->variant + 1) % 3;
    uint32_t v = (call->function->variant + 2) % 3;
    karst_term at[3] = {call->at[0], call->at[1], call->at[2]};
    at[u] = plus(g, times(g, call->at[u], cosine_of), times(g, call->at[v], sine_of));
    at[v] = minus(g, times(g, call->at[v], cosine_of), times(g, call->at[u], sine_of));
    return karst_graph_substitute(g, call->in[0], at);
}

static karst_term make_scale(const function_call *call) {
    graph *g = call->g;
    karst_term at[3];
    for (int axis = 0; axis < 3; axis++) {
        at[axis] = over(g, call->at[axis], call->in[1]);
    }
    return times(g, karst_graph_substitute(g, call->in[0], at),
                 unary(g, FIELD_ABSOLUTE, call->in[1]));
}

static karst_term make_repeat(const function_call *call) {
    graph *g = call->g;
    karst_term at[3];
    for (int axis = 0; axis < 3; axis++) {
        karst_term period = call->in[1 + axis];
        at[axis] = period.value == ZERO.value
                       ? call->at[axis]
                       : times(g, unary(g, FIELD_WRAP, over(g, call->at[axis], period)), period);
    }
    return karst_graph_substitute(g, call->in[0], at);
}

// Combinations ------------------------------------------------------------------------------------

enum { TAKES_MAX = 1, SUBTRACTS = 2, IS_SMOOTH = 4 };

static karst_term make_combination(const function_call *call) {
    graph *g = call->g;
    uint32_t kind = call->function->variant;
    size_t count = kind & IS_SMOOTH ? call->count - 1 : call->count;
    double blend = kind & IS_SMOOTH ? fixed_argument(call, count, "blend", 0, 1e9) : 0;
    uint32_t operation = (blend > 0 ? FIELD_SMOOTH_MIN : FIELD_MIN) + (kind & TAKES_MAX);
    karst_term whole = call->in[0];
    for (size_t i = 1; i < count; i++) {
        // What is taken away leaves no material behind.
        karst_term part = kind & SUBTRACTS
                              ? minus(g, ZERO, (karst_term){.value = call->in[i].value})
                              : call->in[i];
        whole = karst_graph_apply(g, operation, (karst_term[]){whole, part, number(g, blend)}, 0);
    }
    return whole;
}

// The table ---------------------------------------------------------------------------------------

static const function functions[] = {
    {"+", "a, b", 2, 2, make_operation, FIELD_ADD},
    {"-", "a, b", 1, 2, make_difference, 0},
    {"*", "a, b", 2, 2, make_operation, FIELD_MULTIPLY},
    {"/", "a, b", 2, 2, make_operation, FIELD_DIVIDE},
    {"^", "a, exponent", 2, 2, make_power, 0},
    {"x", "", 0, 0, make_operation, FIELD_X},
    {"y", "", 0, 0, make_operation, FIELD_Y},
    {"z", "", 0, 0, make_operation, FIELD_Z},
    {"pi", "", 0, 0, make_pi, 0},
    {"abs", "a", 1, 1, make_operation, FIELD_ABSOLUTE},
    {"sqrt", "a", 1, 1, make_operation, FIELD_ROOT},
    {"sin", "radians", 1, 1, make_operation, FIELD_SINE},
    {"cos", "radians", 1, 1, make_operation, FIELD_COSINE},
    {"min", "a, b, ...", 2, ANY_NUMBER, make_combination, 0},
    {"max", "a, b, ...", 2, ANY_NUMBER, make_combination, TAKES_MAX},
    {"length", "a, b[, c]", 2, 3, make_operation, FIELD_LENGTH},
    {"clamp", "a, low, high", 3, 3, make_clamp, 0},
    {"mix", "a, b, share", 3, 3, make_mix, 0},
    {"select", "region, inside, outside", 3, 3, make_operation, FIELD_BRANCH},
    {"sphere", "radius", 1, 1, make_sphere, 0},
    {"box", "half_x, half_y, half_z", 3, 3, make_box, 0},
    {"capsule", "x0, y0, z0, x1, y1, z1, radius", 7, 7, make_capsule, 0},
    {"cylinder", "radius[, half_height]", 1, 2, make_cylinder, 0},
    {"torus", "ring_radius, tube_radius", 2, 2, make_torus, 0},
    {"plane", "normal_x, normal_y, normal_z[, distance]", 3, 4, make_plane, 0},
    {"gyroid", "period, thickness", 2, 2, make_gyroid, 0},
    {"height", "ground_y", 1, 1, make_height, 0},
    {"shell", "shape, thickness", 2, 2, make_shell, 0},
    {"noise", "size[, octaves[, seed]]", 1, 3, make_noise, 0},
    {"noise2", "size[, octaves[, seed]]", 1, 3, make_noise, IS_FLAT},
    {"ridges", "size[, octaves[, seed]]", 1, 3, make_noise, IS_RIDGED},
    {"ridges2", "size[, octaves[, seed]]", 1, 3, make_noise, IS_FLAT | IS_RIDGED},
    {"at", "shape, x, y, z", 4, 4, make_at, 0},
    {"move", "shape, x, y, z", 4, 4, make_move, 0},
    {"rotate_x", "shape, degrees", 2, 2, make_rotation, 0},
    {"rotate_y", "shape, degrees", 2, 2, make_rotation, 1},
    {"rotate_z", "shape, degrees", 2, 2, make_rotation, 2},
    {"scale", "shape, factor", 2, 2, make_scale, 0},
    {"repeat", "shape, period_x, period_y, period_z", 4, 4, make_repeat, 0},
    {"union", "a, b, ...", 2, ANY_NUMBER, make_combination, 0},
    {"intersect", "a, b, ...", 2, ANY_NUMBER, make_combination, TAKES_MAX},
    {"subtract", "a, b, ...", 2, ANY_NUMBER, make_combination, TAKES_MAX | SUBTRACTS},
    {"smooth_union", "a, b, ..., blend", 3, ANY_NUMBER, make_combination, IS_SMOOTH},
    {"smooth_intersect", "a, b, ..., blend", 3, ANY_NUMBER, make_combination,
     IS_SMOOTH | TAKES_MAX},
    {"smooth_subtract", "a, b, ..., blend", 3, ANY_NUMBER, make_combination,
     IS_SMOOTH | TAKES_MAX | SUBTRACTS},
};

static const function *find_function(const char *name) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (karst_same_name(name, functions[i].name)) {
            return &functions[i];
        }
    }
    return NULL;
}

bool karst_field_is_function(const char *name) {
    return find_function(name) != NULL;
}

bool karst_field_function_takes(const char *name, size_t count) {
    const function *found = find_function(name);
    return found && count >= found->least && count <= found->most;
}

static karst_result check_call(const function *found, const char *name, size_t count) {
    if (!found) {
        return FAIL(KARST_ERROR_NOT_FOUND, "unknown function '%.40s'", name);
    }
    if (count < found->least || count > found->most) {
        return FAIL(KARST_ERROR_ARGUMENT, "%s(%s) cannot take %zu argument%s", found->name,
                    found->parameters, count, count == 1 ? "" : "s");
    }
    return KARST_OK;
}

karst_term karst_graph_call(karst_field_builder *builder, const char *name) {
    function_call call = {.g = builder,
                          .function = find_function(name),
                          .in = builder->arguments.items,
                          .count = builder->arguments.count};
    if (!karst_graph_expect(builder, check_call(call.function, name, call.count)) ||
        !call.function) {
        return ZERO;
    }
    for (int axis = 0; axis < 3; axis++) {
        call.at[axis] = coordinate(builder, axis);
    }
    return call.function->make(&call);
}
