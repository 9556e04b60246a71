// The brush tape: a base field and an ordered list of brushes, with undo as a cursor.
//
// A sample depends only on the base, the brushes before the cursor, its position and the band. It
// has the same bits on every processor, alone or in any grid, pruned or not. The cost of sampling
// follows the brushes within a band of the samples, so keep the band to a few cells.
// Lengths are in the base field's units.
//
// Any number of threads may call the functions that take a const tape, but not during a change.
#ifndef KARST_SCULPT_H
#define KARST_SCULPT_H

#include <karst/field.h>

#define KARST_MAX_BRUSHES (1 << 22) // On one tape.

// Brushes -----------------------------------------------------------------------------------------

// What a brush does within its shape.
typedef enum karst_brush_mode {
    KARST_BRUSH_ADD,      // Its whole shape, and what its blend fills, take its material.
    KARST_BRUSH_SUBTRACT, // What is left keeps its material.
    KARST_BRUSH_SPRAY,    // Colours what is in its shape and less than `depth` under the surface.
} karst_brush_mode;

// karst_brush says which members each one reads.
typedef enum karst_brush_shape {
    KARST_BRUSH_SPHERE,
    KARST_BRUSH_BOX,
    KARST_BRUSH_CAPSULE,
    KARST_BRUSH_FIELD,
} karst_brush_shape;

// No length or coordinate may pass 2^30.
typedef struct karst_brush {
    uint32_t size;
    karst_brush_mode mode;
    karst_brush_shape shape;
    double position[3];       // The centre, a capsule's start, or where a field's origin goes.
    double end[3];            // Of a capsule.
    double radius;            // Of a sphere or a capsule. 1.
    double half_sizes[3];     // Of a box. 1.
    const karst_field *field; // It is copied. One that has no end is near every region.
    // The radius of the fillet where the brush meets the surface: 0, or at least 10^-6. Nothing
    // further than this from both of them changes. Sprays have none.
    float blend;
    float depth; // Of a spray. Paint thinner than a cell can fall between the samples. 2.
    // A name, which is copied. NULL for "rock", or for a field's own materials.
    const char *material;
} karst_brush;

KARST_API void karst_brush_init(karst_brush *brush, size_t size);

static inline karst_brush karst_brush_defaults(void) {
    karst_brush brush;
    karst_brush_init(&brush, sizeof brush);
    return brush;
}

// A sphere around (x, y, z), with no blend.
static inline karst_brush karst_sphere_brush(karst_brush_mode mode, double x, double y, double z,
                                             double radius) {
    karst_brush brush = karst_brush_defaults();
    brush.mode = mode;
    brush.position[0] = x;
    brush.position[1] = y;
    brush.position[2] = z;
    brush.radius = radius;
    return brush;
}

// The history -------------------------------------------------------------------------------------

// A base field, the brushes on it, and a cursor among them.
typedef struct karst_brush_tape karst_brush_tape;

// The caller owns the tape, which keeps a reference to `base`. A NULL base is all air. `allocator`
// is copied, and may be NULL for the C library's.
KARST_API karst_result karst_brush_tape_create(const karst_field *base,
                                               const karst_allocator *allocator,
                                               karst_brush_tape **tape);

// NULL is allowed.
KARST_API void karst_brush_tape_destroy(karst_brush_tape *tape);

// Puts a brush at the cursor, in place of all that was undone, and moves the cursor past it. After
// a failure the tape is as it was.
KARST_API karst_result karst_brush_tape_push(karst_brush_tape *tape, const karst_brush *brush);

// Brushes are numbered from 0. Those from the cursor up to the length are undone.
KARST_API uint32_t karst_brush_tape_cursor(const karst_brush_tape *tape);
KARST_API uint32_t karst_brush_tape_length(const karst_brush_tape *tape);

// Undoes or redoes brushes, by moving the cursor to anywhere from 0 to the length.
KARST_API karst_result karst_brush_tape_seek(karst_brush_tape *tape, uint32_t cursor);

// Gives a box around every sample whose value or material the changes since the last call may have
// altered, or returns false if there were none. Remesh each block that has a sample in it, padding
// included. A side may be infinite.
KARST_API bool karst_brush_tape_take_dirty(karst_brush_tape *tape, float band,
                                           karst_field_region *dirty);

// Gives the box around a brush's shape, without its blend.
KARST_API karst_result karst_brush_tape_extent(const karst_brush_tape *tape, uint32_t brush,
                                               karst_field_region *extent);

// The base's materials keep their numbers, and the brushes' follow, up to
// KARST_MAX_FIELD_MATERIALS. The tape owns the name. NULL for 0, and past the last.
// Brushes that are gone keep theirs, so to compare two tapes or to save one, go by the names.
KARST_API const char *karst_brush_tape_material_name(const karst_brush_tape *tape, uint32_t number);

// Whether two brushes could change places in the tape, and leave every sample within this band as
// it is. It is never wrongly true. Each must also be able to pass the brushes between them.
KARST_API bool karst_brush_tape_commute(const karst_brush_tape *tape, uint32_t a, uint32_t b,
                                        float band);

// Sampling ----------------------------------------------------------------------------------------

// As karst_field_fill(), but it makes no use of the grid's reach, and needs `values`.
KARST_API karst_result karst_brush_tape_fill(const karst_brush_tape *tape,
                                             const karst_field_grid *grid, float *values,
                                             uint16_t *materials);

// As karst_field_sample(), with exact gradients. Values are clamped to ±band, where gradients are
// 0. As in a grid, the air has material 0.
KARST_API karst_result karst_brush_tape_sample(const karst_brush_tape *tape, float band,
                                               karst_int3 origin, const float *offsets,
                                               size_t count, float *values, float *gradients,
                                               uint16_t *materials);

// Lists, in order, the brushes that survive pruning somewhere in a region: the others change no
// value or material there. It writes as many as fit, and `count` says how many there are.
KARST_API karst_result karst_brush_tape_survivors(const karst_brush_tape *tape,
                                                  const karst_field_region *region, float band,
                                                  uint32_t *brushes, size_t capacity,
                                                  size_t *count);

// Makes a plain field of the base and the brushes that survive in a region, or of all before the
// cursor if `region` is NULL. Within the region and the band it differs from the tape by float
// rounding alone. A field holds hundreds of brushes. The caller owns one reference.
KARST_API karst_result karst_brush_tape_to_field(const karst_brush_tape *tape,
                                                 const karst_field_region *region, float band,
                                                 karst_field **field);

#endif
