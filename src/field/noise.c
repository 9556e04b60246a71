// Sums of octaves over grids: checks, the constants of each octave, and the cut into strips.
#include "field/noise.h"

#include "base/bits.h"
#include "base/box.h"
#include "base/error.h"
#include "base/floats.h"
#include "base/hash.h"
#include "base/heap.h"
#include "base/options.h"

#include <math.h>

#define POSITION_ONE ((int64_t)1 << NOISE_POSITION_BITS)
#define MAX_GAIN 16
#define MAX_SAMPLES ((uint64_t)1 << 31)

struct karst_noise {
    karst_heap heap;
    karst_octave_sum sum;
};

// The distance between the points of a line, for a frequency of 1.
static float edge_length(const karst_octave *octave) {
    if (octave->kind != KARST_NOISE_SIMPLEX) {
        return 1;
    }
    return octave->is_flat ? 0.816496581F : 0.866025404F; // √(2/3) and √3 / 2.
}

// Just under the inverse of the most that an octave can reach with slopes of length 1.
static double unit_scale(const karst_octave *octave) {
    static const double scales[3][2] = {
        [KARST_NOISE_VALUE] = {0.99999 / 2147483648.0, 0.99999 / 2147483648.0},
        [KARST_NOISE_PERLIN] = {1.1546, 1.4142},
        [KARST_NOISE_SIMPLEX] = {107.6, 99.2},
    };
    return scales[octave->kind][octave->is_flat];
}

static uint64_t to_rate(double cells_a_voxel) {
    return (uint64_t)(int64_t)(cells_a_voxel * (double)((int64_t)1 << NOISE_RATE_BITS));
}

static karst_octave make_octave(const karst_noise_desc *desc, uint32_t index, double frequency,
                                double weight) {
    karst_octave octave = {.kind = desc->kind,
                           .is_flat = desc->dimensions == 2,
                           .is_ridged = desc->sum == KARST_NOISE_RIDGED};
    bool has_flat_triangles = octave.is_flat && octave.kind == KARST_NOISE_SIMPLEX;
    octave.along = to_rate(frequency / edge_length(&octave));
    octave.across = to_rate(has_flat_triangles ? frequency * 1.4142135623730951 : frequency);
    octave.skew = to_rate(frequency * 0.3660254037844386); // (√3 - 1) / 2.
    for (uint32_t axis = 0; axis < 3; axis++) {
        // Far from both ends of the range, where cell numbers wrap.
        uint64_t hash = hash_pair(hash_pair(desc->seed, index, 0), axis, 1);
        octave.shifts[axis] = (uint64_t)1 << 63 | hash >> (32 - NOISE_CELL_BITS);
    }
    octave.gain = (float)(weight * unit_scale(&octave) * (octave.is_ridged ? -2 : 1));
    return octave;
}

static karst_result check_choices(const karst_noise_desc *desc) {
    if ((uint32_t)desc->kind > KARST_NOISE_SIMPLEX) {
        return FAIL(KARST_ERROR_ARGUMENT, "%u is not a karst_noise_kind", (unsigned)desc->kind);
    }
    if ((uint32_t)desc->sum > KARST_NOISE_RIDGED) {
        return FAIL(KARST_ERROR_ARGUMENT, "%u is not a karst_noise_sum", (unsigned)desc->sum);
    }
    if (desc->dimensions != 2 && desc->dimensions != 3) {
        return FAIL(KARST_ERROR_ARGUMENT, "noise has 2 or 3 dimensions, not %u", desc->dimensions);
    }
    if (desc->octaves < 1 || desc->octaves > KARST_MAX_OCTAVES) {
        return FAIL(KARST_ERROR_LIMIT, "noise has 1 to %d octaves, not %u", KARST_MAX_OCTAVES,
                    desc->octaves);
    }
    if (!(desc->gain >= 0 && desc->gain <= MAX_GAIN)) {
        return FAIL(KARST_ERROR_LIMIT, "the gain of noise is from 0 to %d, not %g", MAX_GAIN,
                    desc->gain);
    }
    return KARST_OK;
}

static karst_result make_octaves(karst_octave_sum *sum, const karst_noise_desc *desc) {
    TRY(check_choices(desc));
    double total = 0;
    for (uint32_t index = 0; index < desc->octaves; index++) {
        total = total * desc->gain + 1;
    }
    double frequency = desc->frequency;
    double weight = 1 / total;
    for (uint32_t index = 0; index < desc->octaves; index++) {
        if (!(frequency >= KARST_MIN_FREQUENCY && frequency <= KARST_MAX_FREQUENCY)) {
            return FAIL(KARST_ERROR_LIMIT,
                        "the frequency of octave %u is %g, and must be from 2^-24 to 65536",
                        index + 1, frequency);
        }
        sum->octaves[index] = make_octave(desc, index, frequency, weight);
        frequency *= desc->lacunarity;
        weight *= desc->gain;
    }
    sum->count = desc->octaves;
    sum->simd = karst_simd_detect();
    return KARST_OK;
}

typedef struct init_call {
    karst_octave_sum *sum;
    const karst_noise_desc *desc;
    karst_result result;
} init_call;

static void run_init(void *context) {
    init_call *call = context;
    call->result = make_octaves(call->sum, call->desc);
}

karst_result karst_octave_sum_init(karst_octave_sum *sum, const karst_noise_desc *desc) {
    init_call call = {sum, desc, KARST_OK};
    karst_with_standard_floats(run_init, &call);
    return call.result;
}

// Grids -------------------------------------------------------------------------------------------

static void find_columns(karst_noise_strip *strip, int32_t padded_width) {
    const karst_octave *octave = strip->octave;
    bool is_simplex = octave->kind == KARST_NOISE_SIMPLEX;
    int phases = is_simplex ? line_count(octave->kind, octave->is_flat) : 1;
    float edge = edge_length(octave);
    uint32_t cells[NOISE_STRIP];
    int32_t fractions[NOISE_STRIP];
    for (int32_t x = 0; x < padded_width; x++) {
        int64_t position = strip->first[0] + MIN(x, strip->count.x - 1) * strip->step[0];
        uint64_t along = to_cells(position, octave->along) + octave->shifts[0];
        cells[x] = (uint32_t)(along >> NOISE_CELL_BITS) * LATTICE_X;
        fractions[x] = (int32_t)(along & ((1 << NOISE_CELL_BITS) - 1));
    }
    for (int phase = 0; phase < phases; phase++) {
        karst_noise_columns *columns = &strip->phases[phase];
        int32_t start = (phase << NOISE_CELL_BITS) / phases;
        for (int32_t x = 0; x < padded_width; x++) {
            float fraction = cell_fraction((uint32_t)(fractions[x] - start));
            float left = fraction * edge;
            float right = (fraction - 1) * edge;
            columns->hashes[x] = cells[x] - (fractions[x] < start ? LATTICE_X : 0);
            columns->offsets[0][x] = left;
            columns->offsets[1][x] = right;
            columns->weights[0][x] = is_simplex ? left * left : 1 - fade(fraction);
            columns->weights[1][x] = is_simplex ? right * right : fade(fraction);
        }
    }
}

static void run_kernel(karst_noise_strip *strip, karst_simd simd) {
#ifdef KARST_X86_64
    if (simd != SIMD_NONE) {
        find_columns(strip, (int32_t)align_up((size_t)strip->count.x, NOISE_PADDING));
        (simd == SIMD_AVX512 ? karst_noise_strip_avx512 : karst_noise_strip_avx2)(strip);
        return;
    }
#endif
    (void)simd;
    find_columns(strip, strip->count.x);
    karst_noise_strip_reference(strip);
}

static void fill_grid(const karst_octave_sum *sum, const int64_t first[3], const int64_t step[3],
                      karst_int3 count, float *samples) {
    karst_noise_strip strip;
    for (int axis = 0; axis < 3; axis++) {
        strip.first[axis] = first[axis];
        strip.step[axis] = step[axis];
    }
    strip.count = count;
    strip.row_stride = (size_t)count.x;
    karst_simd simd = count.x == 1 && count.y == 1 && count.z == 1 ? SIMD_NONE : sum->simd;
    for (int64_t x = 0; x < count.x; x += NOISE_STRIP) {
        strip.first[0] = first[0] + x * step[0];
        strip.count.x = (int32_t)MIN(count.x - x, NOISE_STRIP);
        strip.samples = samples + x;
        for (uint32_t index = 0; index < sum->count; index++) {
            strip.octave = &sum->octaves[index];
            strip.is_first = index == 0;
            run_kernel(&strip, simd);
        }
    }
}

void karst_octave_sum_fill(const karst_octave_sum *sum, karst_int3 origin, karst_int3 count,
                           karst_int3 step, float *samples) {
    const int64_t first[3] = {origin.x * POSITION_ONE, origin.y * POSITION_ONE,
                              origin.z * POSITION_ONE};
    const int64_t steps[3] = {step.x * POSITION_ONE, step.y * POSITION_ONE, step.z * POSITION_ONE};
    fill_grid(sum, first, steps, count, samples);
}

static karst_result read_axis(int32_t origin, float offset, float step, int32_t count, char name,
                              int64_t *first, int64_t *stride) {
    if (origin < -KARST_COORDINATE_LIMIT || origin > KARST_COORDINATE_LIMIT) {
        return FAIL(KARST_ERROR_LIMIT, "the origin's %c, %d, is past ±2^30", name, origin);
    }
    if (count < 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "the count along %c is negative: %d", name, count);
    }
    double last = offset + (double)step * (MAX(count, 1) - 1);
    if (!(fabsf(offset) <= KARST_MAX_NOISE_OFFSET && fabs(last) <= KARST_MAX_NOISE_OFFSET)) {
        return FAIL(KARST_ERROR_LIMIT,
                    "offsets along %c run from %g to %g, and must be within ±2^24 of the origin",
                    name, offset, last);
    }
    *first = origin * POSITION_ONE + (int64_t)((double)offset * (double)POSITION_ONE);
    *stride = count > 1 ? (int64_t)((double)step * (double)POSITION_ONE) : 0;
    return KARST_OK;
}

static karst_result check_and_fill(const karst_noise *noise, const karst_noise_grid *grid,
                                   float *samples) {
    const int32_t origin[3] = {grid->origin.x, grid->origin.y, grid->origin.z};
    const int32_t count[3] = {grid->count.x, grid->count.y, grid->count.z};
    int64_t first[3];
    int64_t step[3];
    for (int axis = 0; axis < 3; axis++) {
        TRY(read_axis(origin[axis], grid->offset[axis], grid->step[axis], count[axis], "xyz"[axis],
                      &first[axis], &step[axis]));
    }
    uint64_t total = box_volume((karst_box){.max = grid->count});
    if (total > MAX_SAMPLES) {
        return FAIL(KARST_ERROR_LIMIT, "a grid has at most 2^31 samples, not %d × %d × %d",
                    count[0], count[1], count[2]);
    }
    if (total != 0) {
        fill_grid(&noise->sum, first, step, grid->count, samples);
    }
    return KARST_OK;
}

typedef struct fill_call {
    const karst_noise *noise;
    karst_noise_grid grid;
    float *samples;
    karst_result result;
} fill_call;

static void run_fill(void *context) {
    fill_call *call = context;
    call->result = check_and_fill(call->noise, &call->grid, call->samples);
}

// The public functions ----------------------------------------------------------------------------

void karst_noise_init(karst_noise_desc *desc, size_t size) {
    const karst_noise_desc defaults = {.kind = KARST_NOISE_SIMPLEX,
                                       .dimensions = 3,
                                       .octaves = 1,
                                       .frequency = 1.0F / 16,
                                       .lacunarity = 2,
                                       .gain = 0.5F};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

void karst_noise_grid_init(karst_noise_grid *grid, size_t size) {
    const karst_noise_grid defaults = {.count = {1, 1, 1}, .step = {1, 1, 1}};
    karst_options_write(grid, size, &defaults, sizeof defaults);
}

karst_result karst_noise_create(const karst_noise_desc *desc, const karst_allocator *allocator,
                                karst_noise **noise) {
    REQUIRE(noise);
    *noise = NULL;
    karst_noise_desc whole = karst_noise_defaults();
    TRY(options_read_if_given(&whole, sizeof whole, desc, "karst_noise_desc"));
    karst_octave_sum sum = {0};
    TRY(karst_octave_sum_init(&sum, &whole));
    void *block = NULL;
    TRY(karst_heap_create_owner(allocator, sizeof **noise, &block));
    *noise = block;
    (*noise)->sum = sum;
    return KARST_OK;
}

void karst_noise_destroy(karst_noise *noise) {
    if (noise) {
        karst_heap_destroy_owner(noise, sizeof *noise);
    }
}

float karst_noise_at(const karst_noise *noise, karst_int3 origin, float x, float y, float z) {
    float sample = NAN;
    if (!noise) {
        karst_set_error("karst_noise_at: `noise` is NULL");
        return sample;
    }
    fill_call call = {
        noise, {.origin = origin, .count = {1, 1, 1}, .offset = {x, y, z}}, &sample, KARST_OK};
    karst_with_standard_floats(run_fill, &call);
    return sample;
}

karst_result karst_noise_fill(const karst_noise *noise, const karst_noise_grid *grid,
                              float *samples) {
    REQUIRE(noise);
    REQUIRE(samples);
    fill_call call = {.noise = noise};
    call.samples = samples;
    karst_noise_grid_init(&call.grid, sizeof call.grid);
    TRY(karst_options_read(&call.grid, sizeof call.grid, grid, "karst_noise_grid"));
    karst_with_standard_floats(run_fill, &call);
    return call.result;
}
