// A stroke: a brush as the tape keeps it, and what it does to a sample.
//
// Blends are round fillets, not the fields' quadratic ones. Those let a value depend on any other
// that is close to it, however far from the surface, so each dig of a smooth tunnel would depend on
// all the digs before. A fillet of radius k is exactly the hard result once either distance is k.
#ifndef KARST_FIELD_STROKE_H
#define KARST_FIELD_STROKE_H

#include "field/region.h"

#include <karst/sculpt.h>

#include <string.h>

typedef struct karst_stroke {
    karst_field *shape;
    // Holds the shape's solid. Outside, the shape's value is at least the distance to it.
    karst_field_region extent;
    karst_brush_mode mode;
    float blend, depth; // Each is 0 if the mode has no use for it.
    uint16_t material;  // The tape's number, or 0 if the stroke has the shape's several, or none.
    uint8_t *numbers;   // For those several, the tape's number by the shape's. Otherwise NULL.
} karst_stroke;

// Finding a field's extent is slow, and a tool stamps the same field again and again.
typedef struct karst_stamped_field {
    karst_field *field;
    karst_field_region extent;
} karst_stamped_field;

// Checks a brush, and sets all of a stroke but its materials. The caller releases the shape.
karst_result karst_stroke_make(const karst_brush *brush, const karst_allocator *allocator,
                               karst_stamped_field *latest, karst_stroke *stroke);

// How far from 0 the values before a stroke can matter to it.
static inline float stroke_width(const karst_stroke *stroke) {
    return MAX(stroke->blend, stroke->depth);
}

static inline double past_rounding(float length) {
    return 1.0001 * length + 1e-6;
}

// Further than this from its extent, a stroke changes no material, and no value within ±band.
static inline double stroke_range(const karst_stroke *stroke, float band) {
    return past_rounding(stroke->mode == KARST_BRUSH_SPRAY ? 0 : MAX(band, stroke->blend));
}

static inline karst_field_region stroke_reach(const karst_stroke *stroke, float band) {
    return region_grow(stroke->extent, stroke_range(stroke, band));
}

// How far within the blend a distance is, from 0 to 2^60, so that its square is finite. Clamping
// the bits, and not the float, leaves the compiler no reason to branch.
static ALWAYS_INLINE float within_blend(float distance, float blend) {
    float within = blend - distance;
    int32_t bits;
    memcpy(&bits, &within, sizeof bits);
    bits = MAX(bits, 0);
    bits = MIN(bits, (127 + 60) << 23);
    memcpy(&within, &bits, sizeof within);
    return within;
}

// If u or v is 0, the root is exactly the other.
static ALWAYS_INLINE float round_union(float a, float b, float blend) {
    float u = within_blend(a, blend);
    float v = within_blend(b, blend);
    float longer = MAX(u, v);
    float least = MIN(b, a);
    return least - (sqrtf(u * u + v * v) - longer);
}

// Subtracting is adding to the air, so it works on values times this.
static inline float stroke_side(const karst_stroke *stroke) {
    return stroke->mode == KARST_BRUSH_SUBTRACT ? -1.0F : 1.0F;
}

typedef struct karst_interval {
    float low, high;
} karst_interval;

// Samples on their way through the strokes. The air has any material at all: it is replaced by
// whichever stroke makes the sample solid.
typedef struct karst_clay {
    float *values;
    uint16_t *materials; // NULL if they are not wanted.
    size_t count;
} karst_clay;

// For each instruction set. All give the same bits.
typedef struct karst_stroke_kernels {
    // `distances` are the shape's at the samples, and `own` its materials if it has several.
    void (*apply)(const karst_stroke *stroke, const float *distances, const uint16_t *own,
                  const karst_clay *clay);
    karst_interval (*range)(const karst_clay *clay); // Of the values.
    // Clamps the values, makes -0 into 0, and gives the air material 0.
    void (*finish)(const karst_clay *clay, float band);
} karst_stroke_kernels;

extern const karst_stroke_kernels karst_strokes_reference;
extern const karst_stroke_kernels karst_strokes_avx2;

#endif
