// Fields: programs that give a signed distance at every point. Zero and below is solid.
//
// A value depends only on the field and the position. It has the same bits on every processor, in
// any floating-point mode, alone or in any grid, pruned or not. It is always finite: results stop
// at ±KARST_FIELD_FAR, the root of a negative number is 0, and a divisor of 0 counts as 10^-60.
// A field never changes once made, and any thread may call any function on it.
#ifndef KARST_FIELD_H
#define KARST_FIELD_H

#include <karst/base.h>

#define KARST_FIELD_FAR 1e30               // No value is larger.
#define KARST_MAX_FIELD_INSTRUCTIONS 16384 // Once equal parts are shared.
#define KARST_MAX_FIELD_REGISTERS 256      // Values that are needed at the same time.
#define KARST_MAX_FIELD_MATERIALS 255      // With rock.
#define KARST_MAX_FIELD_BYTES (1 << 20)    // No field's encoding is longer.

// A compiled program, which counts its references.
typedef struct karst_field karst_field;

// Adds a reference, and returns the field.
KARST_API karst_field *karst_field_retain(const karst_field *field);

// Drops a reference. NULL is allowed.
KARST_API void karst_field_release(const karst_field *field);

// A field's materials are numbered from 1, and number 1 is "rock", which all else is made of. The
// field owns the name. NULL for 0, and past the last.
KARST_API const char *karst_field_material_name(const karst_field *field, uint32_t number);

// Building ----------------------------------------------------------------------------------------

// One thread at a time may use a builder. After a failure its calls do nothing, and
// karst_field_compile() reports the first cause, so only that call needs checking.
typedef struct karst_field_builder karst_field_builder;

// A value in a builder: a function of x, y and z, with a material at each point.
// This struct will not grow.
typedef struct karst_term {
    uint32_t value, material; // They mean something only to that builder.
} karst_term;

// The caller owns the builder. `allocator` is copied, and may be NULL for the C library's.
KARST_API karst_result karst_field_builder_create(const karst_allocator *allocator,
                                                  karst_field_builder **builder);
KARST_API void karst_field_builder_destroy(karst_field_builder *builder);

// The same number everywhere.
KARST_API karst_term karst_field_number(karst_field_builder *builder, double number);

// Applies a function of docs/fields.md, such as "x", "+", "sqrt", "sphere" or "smooth_union", to
// `term_count` terms followed by `number_count` numbers.
KARST_API karst_term karst_field_call(karst_field_builder *builder, const char *function,
                                      const karst_term *terms, size_t term_count,
                                      const double *numbers, size_t number_count);

// The same shape, made of the material of that name wherever `region` is solid. A region of NULL is
// everywhere.
KARST_API karst_term karst_field_paint(karst_field_builder *builder, karst_term shape,
                                       const karst_term *region, const char *material);

// A copy of a whole field, with its materials.
KARST_API karst_term karst_field_include(karst_field_builder *builder, const karst_field *field);

// The caller owns one reference to the field, which uses the builder's allocator but may outlive
// it.
KARST_API karst_result karst_field_compile(karst_field_builder *builder, karst_term term,
                                           karst_field **field);

// Around (0, 0, 0).
static inline karst_term karst_field_sphere(karst_field_builder *builder, double radius) {
    return karst_field_call(builder, "sphere", NULL, 0, &radius, 1);
}

// From -(x, y, z) to (x, y, z).
static inline karst_term karst_field_box(karst_field_builder *builder, double x, double y,
                                         double z) {
    const double half_sizes[] = {x, y, z};
    return karst_field_call(builder, "box", NULL, 0, half_sizes, 3);
}

// The same shape, with its origin at (x, y, z).
static inline karst_term karst_field_move(karst_field_builder *builder, karst_term shape, double x,
                                          double y, double z) {
    const double offset[] = {x, y, z};
    return karst_field_call(builder, "move", &shape, 1, offset, 3);
}

// These three round the seam where the shapes are within `blend` of each other. 0 leaves it sharp.
static inline karst_term karst_field_union(karst_field_builder *builder, karst_term a, karst_term b,
                                           double blend) {
    const karst_term shapes[] = {a, b};
    return karst_field_call(builder, "smooth_union", shapes, 2, &blend, 1);
}

// What is in `a` and not in `b`.
static inline karst_term karst_field_subtract(karst_field_builder *builder, karst_term a,
                                              karst_term b, double blend) {
    const karst_term shapes[] = {a, b};
    return karst_field_call(builder, "smooth_subtract", shapes, 2, &blend, 1);
}

// What is in both.
static inline karst_term karst_field_intersect(karst_field_builder *builder, karst_term a,
                                               karst_term b, double blend) {
    const karst_term shapes[] = {a, b};
    return karst_field_call(builder, "smooth_intersect", shapes, 2, &blend, 1);
}

// Bytes -------------------------------------------------------------------------------------------

// The field's one encoding, which is the same on every machine. The field owns it.
KARST_API const uint8_t *karst_field_bytes(const karst_field *field, size_t *size);

// A hash of those bytes.
KARST_API uint64_t karst_field_hash(const karst_field *field);

// Checks bytes from anywhere. The caller owns one reference. `allocator` may be NULL.
KARST_API karst_result karst_field_decode(const void *bytes, size_t size,
                                          const karst_allocator *allocator, karst_field **field);

// Sampling ----------------------------------------------------------------------------------------

// Samples the points origin + offsets[3n .. 3n + 2]. Any output may be NULL. A gradient is three
// floats, not normalised; at a crease it is that of the branch that gives the value, and on a tie
// the first's. A point in the air has the material that it would have if it were solid.
KARST_API karst_result karst_field_sample(const karst_field *field, karst_int3 origin,
                                          const float *offsets, size_t count, float *values,
                                          float *gradients, uint16_t *materials);

// Sample (i, j, k) lies at offset + (origin + (i, j, k)) * step, in the field's units. So the voxel
// centres of level n have an offset of 0.5 and a step of 2^n.
typedef struct karst_field_grid {
    uint32_t size;
    karst_int3 origin; // In steps.
    karst_int3 count;  // Samples along each axis. (1, 1, 1).
    double offset[3];  // 0.5.
    double step;       // Above 0. 1.
    // Values are clamped to ±band, so that space beyond it can be skipped. KARST_FIELD_FAR.
    float band;
    // If it is 0 or more, a sample may be given as ±band when all within this many steps of it, on
    // every axis, have its sign. KARST_SMOOTH_PADDING leaves every mesh as it is. -1.
    int32_t reach;
    bool is_exhaustive; // Runs the whole program at every sample: what pruning is tested against.
    uint8_t reserved[7];
} karst_field_grid;

KARST_API void karst_field_grid_init(karst_field_grid *grid, size_t size);

static inline karst_field_grid karst_field_grid_defaults(void) {
    karst_field_grid grid;
    karst_field_grid_init(&grid, sizeof grid);
    return grid;
}

// Writes a grid's samples, x fastest, then y, then z. Either array may be NULL. Air is material 0.
KARST_API karst_result karst_field_fill(const karst_field *field, const karst_field_grid *grid,
                                        float *values, uint16_t *materials);

// Bounds ------------------------------------------------------------------------------------------

// The points from `min` to `max`, both included, in the field's units. This struct will not grow.
typedef struct karst_field_region {
    double min[3], max[3];
} karst_field_region;

// What is sure to hold in a region. This struct will not grow.
typedef struct karst_field_range {
    double low, high; // No value in the region is outside these.
    double lipschitz; // Nor is any gradient longer than this. KARST_FIELD_FAR across a jump.
} karst_field_range;

// Bounds a field over a region. The range may be wider than its values are.
KARST_API karst_result karst_field_bound(const karst_field *field, const karst_field_region *region,
                                         karst_field_range *range);

// Makes a field without the branches that cannot matter in a region, where it gives the same bits.
// The caller owns one reference.
KARST_API karst_result karst_field_specialise(const karst_field *field,
                                              const karst_field_region *region,
                                              karst_field **special);

// Finds a close box around all that is solid within ±2^30. A side on which the solid may go on is
// ±INFINITY, and min > max if there is surely none. It costs some thousands of bounds: keep it.
KARST_API karst_result karst_field_extent(const karst_field *field, karst_field_region *extent);

// Looks for the root of a negative number, or a division by zero, at 9³ points across a region.
// Both have a defined value, but they are seldom meant: KARST_ERROR_ARGUMENT says where one is.
KARST_API karst_result karst_field_check(const karst_field *field,
                                         const karst_field_region *region);

#endif
