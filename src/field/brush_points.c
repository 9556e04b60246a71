// Samples a brush tape at any points, with exact gradients. A batch of them is halved in space,
// each half sifting the strokes of the whole, until few points or few strokes are left.
#include "base/floats.h"
#include "field/points.h"
#include "field/sieve.h"

#include <string.h>

enum { BATCH_POINTS = 1024, GROUP_POINTS = 64 };

typedef struct batch {
    karst_sieve sieve;
    bool is_exhaustive;
    const double *positions[3];
    uint16_t order[BATCH_POINTS]; // Each part is a run of these.
    float values[BATCH_POINTS], gradients[BATCH_POINTS][3];
    uint16_t materials[BATCH_POINTS];
} batch;

// Some points on their way through the strokes, or one shape's samples there.
typedef struct group {
    float values[GROUP_POINTS], gradients[GROUP_POINTS][3];
    uint16_t materials[GROUP_POINTS];
} group;

// Exactly on a crease the greater gradient wins, so that the order of strokes does not count.
static bool wins_tie(const float mine[3], const float theirs[3], float side) {
    int axis = 0;
    while (axis < 2 && side * mine[axis] == theirs[axis]) {
        axis++;
    }
    return side * mine[axis] > theirs[axis];
}

// Takes the gradient at one point through a stroke, from the value before it.
static void turn_gradient(const karst_stroke *stroke, float value, float distance,
                          const float shape[3], float gradient[3]) {
    float side = stroke_side(stroke);
    float u = within_blend(side * value, stroke->blend);
    float v = within_blend(distance, stroke->blend);
    if (stroke->blend > 0 && u > 0 && v > 0) {
        float length = sqrtf(u * u + v * v);
        for (int axis = 0; axis < 3; axis++) {
            gradient[axis] = u / length * gradient[axis] + v / length * side * shape[axis];
        }
    } else if (distance < side * value ||
               (distance == side * value && wins_tie(shape, gradient, side))) {
        for (int axis = 0; axis < 3; axis++) {
            gradient[axis] = side * shape[axis];
        }
    }
}

static void apply_all(batch *self, const uint16_t *points, size_t count, karst_shortlist list) {
    const karst_brush_tape *tape = self->sieve.tape;
    double places[3][GROUP_POINTS];
    float values[GROUP_POINTS];
    uint16_t materials[GROUP_POINTS];
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            places[axis][i] = self->positions[axis][points[i]];
        }
        values[i] = self->values[points[i]];
        materials[i] = self->materials[points[i]];
    }
    for (size_t next = 0; next < list.count; next++) {
        const karst_survivor *survivor = survivor_at(&self->sieve, list, next);
        const karst_stroke *stroke = &tape->strokes.items[survivor->number];
        group shape;
        karst_field_outputs outputs = {shape.values, shape.gradients[0], shape.materials};
        survivor_run(survivor, stroke, (const double *const[3]){places[0], places[1], places[2]},
                     count, &outputs);
        for (size_t i = 0; i < count && stroke->mode != KARST_BRUSH_SPRAY; i++) {
            turn_gradient(stroke, values[i], shape.values[i], shape.gradients[i],
                          self->gradients[points[i]]);
        }
        tape->kernels->apply(stroke, shape.values, shape.materials,
                             &(karst_clay){values, materials, count});
    }
    for (size_t i = 0; i < count; i++) {
        self->values[points[i]] = values[i];
        self->materials[points[i]] = materials[i];
    }
}

static void apply_in_groups(batch *self, const uint16_t *points, size_t count,
                            karst_shortlist list) {
    for (size_t first = 0; first < count && list.count > 0; first += GROUP_POINTS) {
        apply_all(self, points + first, MIN(count - first, GROUP_POINTS), list);
    }
}

static karst_field_region region_around(const batch *self, const uint16_t *points, size_t count) {
    karst_field_region region = region_nowhere();
    for (int axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < count; i++) {
            region.min[axis] = MIN(region.min[axis], self->positions[axis][points[i]]);
            region.max[axis] = MAX(region.max[axis], self->positions[axis][points[i]]);
        }
    }
    return region;
}

// Puts first the points in the lower half of their region, and says how many they are.
static size_t halve(const batch *self, uint16_t *points, size_t count,
                    const karst_field_region *region) {
    int axis = region_longest_axis(region);
    double middle = (region->min[axis] + region->max[axis]) / 2;
    size_t lower = 0;
    for (size_t i = 0; i < count; i++) {
        uint16_t point = points[i];
        points[i] = points[lower];
        points[lower] = point;
        lower += self->positions[axis][point] < middle;
    }
    return MAX(lower, count / 8); // That bounds the depth, wherever the points are.
}

static karst_result run_part(batch *self, uint16_t *points, size_t count, karst_shortlist list) {
    karst_field_region region = region_around(self, points, count);
    karst_interval base = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        base.low = MIN(base.low, self->values[points[i]]);
        base.high = MAX(base.high, self->values[points[i]]);
    }
    TRY(karst_sieve_sift(&self->sieve, &region, base, &list));
    if (list.count > 1 && count > GROUP_POINTS / 2) {
        size_t lower = MIN(halve(self, points, count, &region), count - count / 8);
        TRY(run_part(self, points, lower, list));
        return run_part(self, points + lower, count - lower, list);
    }
    apply_in_groups(self, points, count, list);
    return KARST_OK;
}

static karst_result run_batch(batch *self, size_t count) {
    const karst_brush_tape *tape = self->sieve.tape;
    karst_field_tape_run(karst_field_tape_of(tape->base), self->positions, count,
                         &(karst_field_outputs){self->values, self->gradients[0], self->materials});
    for (size_t i = 0; i < count; i++) {
        self->order[i] = (uint16_t)i;
    }
    karst_field_region region = region_around(self, self->order, count);
    karst_shortlist list;
    TRY(karst_sieve_gather(&self->sieve, self->is_exhaustive ? NULL : &region, &list));
    if (self->is_exhaustive) {
        apply_in_groups(self, self->order, count, list);
    } else {
        TRY(run_part(self, self->order, count, list));
    }
    tape->kernels->finish(&(karst_clay){self->values, self->materials, count}, self->sieve.band);
    for (size_t i = 0; i < count; i++) {
        bool is_clamped = fabsf(self->values[i]) == self->sieve.band;
        for (int axis = 0; axis < 3; axis++) {
            self->gradients[i][axis] = is_clamped ? 0 : self->gradients[i][axis] + 0.0F;
        }
    }
    return KARST_OK;
}

static void hand_over(const batch *self, size_t first, size_t count,
                      const karst_field_outputs *outputs) {
    if (outputs->values) {
        memcpy(outputs->values + first, self->values, count * sizeof *self->values);
    }
    if (outputs->gradients) {
        memcpy(outputs->gradients + 3 * first, self->gradients, count * sizeof *self->gradients);
    }
    if (outputs->materials) {
        memcpy(outputs->materials + first, self->materials, count * sizeof *self->materials);
    }
}

karst_result karst_brush_tape_run(const karst_brush_tape *tape, float band, bool is_exhaustive,
                                  const double *const positions[3], size_t count,
                                  const karst_field_outputs *outputs) {
    batch self;
    self.is_exhaustive = is_exhaustive;
    karst_result result = karst_sieve_init(&self.sieve, tape, band, outputs->materials != NULL);
    for (size_t first = 0; first < count && result == KARST_OK; first += BATCH_POINTS) {
        for (int axis = 0; axis < 3; axis++) {
            self.positions[axis] = positions[axis] + first;
        }
        result = run_batch(&self, MIN(count - first, BATCH_POINTS));
        hand_over(&self, first, MIN(count - first, BATCH_POINTS), outputs);
    }
    karst_sieve_release(&self.sieve);
    return result;
}

typedef struct sampling {
    const karst_brush_tape *tape;
    float band;
    karst_int3 origin;
    const float *offsets;
    size_t count;
    karst_field_outputs outputs;
    karst_result result;
} sampling;

static karst_result sample_points(const sampling *self) {
    double places[3][BATCH_POINTS];
    for (size_t first = 0; first < self->count; first += BATCH_POINTS) {
        size_t count = MIN(self->count - first, BATCH_POINTS);
        TRY(place_points(self->origin, self->offsets, first, count,
                         (double *const[3]){places[0], places[1], places[2]}));
        karst_field_outputs outputs = outputs_from(&self->outputs, first);
        TRY(karst_brush_tape_run(self->tape, self->band, false,
                                 (const double *const[3]){places[0], places[1], places[2]}, count,
                                 &outputs));
    }
    return KARST_OK;
}

static void sample(void *context) {
    sampling *self = context;
    self->result = sample_points(self);
}

karst_result karst_brush_tape_sample(const karst_brush_tape *tape, float band, karst_int3 origin,
                                     const float *offsets, size_t count, float *values,
                                     float *gradients, uint16_t *materials) {
    REQUIRE(tape);
    REQUIRE(offsets);
    sampling self = {
        .tape = tape, .band = band, .origin = origin, .offsets = offsets, .count = count};
    self.outputs.values = values;
    self.outputs.gradients = gradients;
    self.outputs.materials = materials;
    karst_with_standard_floats(sample, &self);
    return self.result;
}
