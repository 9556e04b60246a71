// The loops that apply strokes. They have no branches, so the compiler vectorises them.
#ifndef KARST_FIELD_STROKE_LOOPS_H
#define KARST_FIELD_STROKE_LOOPS_H

#include "field/stroke.h"

#include <string.h>

static ALWAYS_INLINE void colour(const karst_stroke *stroke, const float *restrict distances,
                                 const uint16_t *restrict own, const karst_clay *clay) {
    const float *restrict values = clay->values;
    uint16_t *restrict materials = clay->materials;
    uint16_t material = stroke->material;
    // An added shape colours all the air, and a spray none of what is outside it.
    float inside_above = stroke->mode == KARST_BRUSH_ADD ? -INFINITY : -stroke->depth;
    float outside_above = stroke->mode == KARST_BRUSH_ADD ? 0 : INFINITY;
    for (size_t i = 0, count = clay->count; i < count; i++) {
        float above = distances[i] <= 0 ? inside_above : outside_above;
        uint16_t before = materials[i];
        uint16_t after = own ? stroke->numbers[own[i]] : material;
        materials[i] = values[i] > above ? after : before;
    }
}

static void apply_stroke(const karst_stroke *stroke, const float *restrict distances,
                         const uint16_t *own, const karst_clay *clay) {
    if (clay->materials && stroke->numbers) {
        colour(stroke, distances, own, clay);
    } else if (clay->materials && stroke->material != 0) {
        colour(stroke, distances, NULL, clay);
    }
    if (stroke->mode == KARST_BRUSH_SPRAY) {
        return;
    }
    float *restrict values = clay->values;
    float side = stroke_side(stroke);
    float blend = stroke->blend;
    size_t count = clay->count;
    if (blend > 0) {
        for (size_t i = 0; i < count; i++) {
            values[i] = side * round_union(side * values[i], distances[i], blend);
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        float before = side * values[i];
        float least = MIN(distances[i], before);
        values[i] = side * least;
    }
}

// Turns a float's bits into an integer that sorts as it does, and back.
static inline int32_t sortable(int32_t bits) {
    return bits ^ (bits >> 31 & INT32_MAX);
}

// Compilers will reorder a search among integers, and not one among floats.
static karst_interval find_range(const karst_clay *clay) {
    int32_t least = INT32_MAX;
    int32_t most = INT32_MIN;
    for (size_t i = 0; i < clay->count; i++) {
        int32_t bits;
        memcpy(&bits, clay->values + i, sizeof bits);
        least = MIN(least, sortable(bits));
        most = MAX(most, sortable(bits));
    }
    const int32_t ends[2] = {sortable(least), sortable(most)};
    karst_interval range;
    memcpy(&range, ends, sizeof range);
    return range;
}

static void finish_clay(const karst_clay *clay, float band) {
    float *restrict values = clay->values;
    uint16_t *restrict materials = clay->materials;
    size_t count = clay->count;
    for (size_t i = 0; i < count; i++) {
        float value = values[i] + 0.0F;
        value = MAX(value, -band);
        values[i] = MIN(value, band);
    }
    for (size_t i = 0; materials && i < count; i++) {
        uint16_t material = materials[i];
        materials[i] = values[i] > 0 ? 0 : material;
    }
}

#endif
