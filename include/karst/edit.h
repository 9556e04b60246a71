// Ops, which are the only way that a world changes, and the reports of what they did.
#ifndef KARST_EDIT_H
#define KARST_EDIT_H

#include <karst/field.h>
#include <karst/prefab.h>

#define KARST_MAX_OP_SIZE 2048      // The most voxels that an op may span along one axis.
#define KARST_MAX_MOULD_SIZE 256    // The same for one that blends, smoothens or flattens.
#define KARST_MAX_BLEND 16          // In voxels.
#define KARST_FULL_POWER UINT32_MAX // No material is too hard for it.
#define KARST_MAX_ENERGY 100000     // Of an explosion.

// One unit of energy pays for 100 / (hardness + 1) voxels. So 500 clears a radius of 10 in rock.
#define KARST_ENERGY(units) KARST_VOXELS(units)

typedef enum karst_shape {
    KARST_SHAPE_SPHERE,  // Voxels whose centres are within `radius` of `a`, or exactly at it.
    KARST_SHAPE_BOX,     // Voxels whose centres are in [min, max) of the corners `a` and `b`.
    KARST_SHAPE_CAPSULE, // Voxels whose centres are within `radius` of the segment from `a` to `b`.
    // A capsule that starts at the centre of the solid voxel that `ray` hits, and runs on for
    // `depth`. KARST_FILL starts in front of the face that was hit, and runs back towards the ray's
    // origin.
    KARST_SHAPE_TOOL,
    KARST_SHAPE_FIELD,  // Voxels of the box `a` to `b` whose centres are solid in `field`.
    KARST_SHAPE_PREFAB, // `prefab` in its `placement`. The mode is KARST_REPLACE.
    KARST_SHAPE_BLAST,  // As far as `energy` gets from `a`. The mode is KARST_CARVE.
} karst_shape;

// No mode changes an indestructible voxel, or one that is harder than the op's power.
typedef enum karst_mode {
    KARST_CARVE,    // Solid becomes air. So does liquid, unless the op has a `power`.
    KARST_FILL,     // Air becomes the material. Any but a liquid also displaces liquids.
    KARST_PAINT,    // Solid becomes the material.
    KARST_REPLACE,  // Both air and solid become the material.
    KARST_SMOOTHEN, // Bumps wear down, and dents fill with the material beside them.
    KARST_FLATTEN,  // The surface moves to a plane. What grows is of the material.
} karst_mode;

typedef struct karst_op {
    uint32_t size;
    karst_shape shape;
    karst_mode mode;
    karst_material material; // Not used by KARST_CARVE or KARST_SMOOTHEN.
    bool load_first;         // Wait for unloaded chunks in place of refusing the op.
    uint32_t power; // Harder materials are left alone, and by any but KARST_FULL_POWER, the
                    // default, liquids too.
    karst_point a, b;
    karst_fixed radius;
    karst_ray ray;
    karst_fixed depth;

    // A carve, fill or replace rounds its seam with the surface to this radius. Smoothening and
    // flattening fade out over this width, inside the shape's skin.
    karst_fixed blend;
    karst_fixed strength;    // How much of the way they go, up to the default of KARST_FIXED_ONE.
    karst_point plane_point; // What KARST_FLATTEN moves the surface to.
    karst_int3 plane_normal; // Towards the air, of any length but zero. Up by default.

    const karst_field *field; // Needed only for the call. A world keeps one copy of each.
    karst_point field_origin; // Where the field's (0, 0, 0) lies.
    karst_fixed field_scale;  // The length of its unit. One voxel by default.

    const karst_prefab *prefab; // Likewise needed only for the call, and kept once.
    karst_placement placement;

    karst_fixed energy; // Of an explosion: KARST_ENERGY(500).

    uint64_t reserved[8];
} karst_op;

// Fills the `size` bytes of an op with a carve of radius 0 at the origin. Any thread.
KARST_API void karst_op_init(karst_op *op, size_t size);

static inline karst_op karst_op_defaults(void) {
    karst_op op;
    karst_op_init(&op, sizeof op);
    return op;
}

// An op that carves. karst_with_mode() gives this or any shape below another mode.
static inline karst_op karst_carve_sphere(karst_point centre, karst_fixed radius) {
    karst_op op = karst_op_defaults();
    op.a = centre;
    op.radius = radius;
    return op;
}

// The corners may be any two that are opposite.
static inline karst_op karst_carve_box(karst_point corner, karst_point opposite) {
    karst_op op = karst_op_defaults();
    op.shape = KARST_SHAPE_BOX;
    op.a = corner;
    op.b = opposite;
    return op;
}

// All within `radius` of the line between two points.
static inline karst_op karst_carve_capsule(karst_point from, karst_point to, karst_fixed radius) {
    karst_op op = karst_carve_sphere(from, radius);
    op.shape = KARST_SHAPE_CAPSULE;
    op.b = to;
    return op;
}

// A tool: it digs where the ray hits, and runs on for `depth`.
static inline karst_op karst_carve_along(karst_ray ray, karst_fixed radius, karst_fixed depth) {
    karst_op op = karst_op_defaults();
    op.shape = KARST_SHAPE_TOOL;
    op.ray = ray;
    op.radius = radius;
    op.depth = depth;
    return op;
}

// Gives an op the shape of a field, and finds the box `a` to `b` around it. If the field is
// endless, or too large for one op, it fails with KARST_ERROR_LIMIT and leaves the box for you to
// set. It costs as much as karst_field_extent(), so move the op to use it again. Any thread.
KARST_API karst_result karst_op_set_field(karst_op *op, const karst_field *field,
                                          karst_point origin, karst_fixed scale);

// A world first adds those of the prefab's materials that it lacks, each as an op of its own. It
// does that for a dry run too, but not for a stamp that it refuses.
static inline karst_op karst_stamp_prefab(const karst_prefab *prefab, karst_placement placement) {
    karst_op op = karst_op_defaults();
    op.shape = KARST_SHAPE_PREFAB;
    op.mode = KARST_REPLACE;
    op.prefab = prefab;
    op.placement = placement;
    return op;
}

// An explosion's front spreads from the centre, faster through air than through what is hard, until
// its energy is spent. It passes through liquids and leaves them, and stops at what resists the op.
static inline karst_op karst_explode(karst_point centre, karst_fixed energy) {
    karst_op op = karst_op_defaults();
    op.shape = KARST_SHAPE_BLAST;
    op.a = centre;
    op.energy = energy;
    return op;
}

// The same shape in another mode: karst_with_mode(karst_carve_box(a, b), KARST_FILL, rock).
static inline karst_op karst_with_mode(karst_op op, karst_mode mode, karst_material material) {
    op.mode = mode;
    op.material = material;
    return op;
}

// The same op, with its seam rounded to a radius.
static inline karst_op karst_with_blend(karst_op op, karst_fixed blend) {
    op.blend = blend;
    return op;
}

// The same shape, flattened to the plane through `point`. `normal` points towards the air.
static inline karst_op karst_flatten_to(karst_op op, karst_point point, karst_int3 normal,
                                        karst_material material) {
    op.plane_point = point;
    op.plane_normal = normal;
    return karst_with_mode(op, KARST_FLATTEN, material);
}

// Fails for an op that no world would take: one that is malformed, or past a limit. A tool's reach
// has the same limit as an op's size. Any thread.
KARST_API karst_result karst_op_check(const karst_op *op);

// What an op did. Each op that is given a report overwrites it, and a refused op leaves it empty.
// A report may be reused, with any world, by one thread at a time.
typedef struct karst_report karst_report;

// The caller owns the report. `allocator` is copied, and may be NULL for the C library's.
KARST_API karst_result karst_report_create(const karst_allocator *allocator, karst_report **report);
KARST_API void karst_report_destroy(karst_report *report);

// The op's place in the world's order, from 1. It is 0 for a dry run, and for a tool that missed.
KARST_API uint64_t karst_report_sequence(const karst_report *report);

// Voxels of a material that the op took away, and put in. Both are 0 for air.
KARST_API uint64_t karst_report_removed(const karst_report *report, karst_material material);
KARST_API uint64_t karst_report_added(const karst_report *report, karst_material material);

// Voxels that the op would have changed, but which were indestructible or too hard for its power.
KARST_API uint64_t karst_report_too_hard(const karst_report *report, karst_material material);

// The lines of a liquid's ledger. Over any run of ops and ticks, what the world held, plus the
// first line, is exactly what it holds, plus the others.
typedef enum karst_ledger_line {
    KARST_LIQUID_ADDED,     // Poured, or from a spring or a reaction.
    KARST_LIQUID_DRAINED,   // Into a drain.
    KARST_LIQUID_REACTED,   // Turned into something else where it met another liquid.
    KARST_LIQUID_DESTROYED, // Carved, replaced or undone; or displaced with nowhere to go.
} karst_ledger_line;

// A volume of a liquid, of which KARST_LIQUID_FULL fill a voxel.
KARST_API uint64_t karst_report_liquid(const karst_report *report, karst_material liquid,
                                       karst_ledger_line line);

// The materials that have one of those counts or volumes, in rising order. The report owns the
// array.
KARST_API const karst_material *karst_report_materials(const karst_report *report, size_t *count);

// Voxels that an undo, a redo or a revert left alone, as they no longer held what had been written.
KARST_API uint64_t karst_report_conflicts(const karst_report *report);

// The smallest box around the changed voxels; all zero if nothing changed. In a smooth world that
// includes those of which only the distance changed.
KARST_API karst_box karst_report_bounds(const karst_report *report);

// The chunks that changed, ordered by z, then y, then x. The report owns the array.
KARST_API const karst_chunk_key *karst_report_chunks(const karst_report *report, size_t *count);

// Where a tool's ray ended. For other shapes the outcome is KARST_RAY_MISSED.
KARST_API karst_hit karst_report_hit(const karst_report *report);

// The push of an explosion at a point, in Pa s: times a body's cross-section in m², it is an
// impulse in N s. It points the way that the front went, and is zero where that did not get to, and
// for other ops.
KARST_API karst_int3 karst_report_impulse(const karst_report *report, karst_point point);

#endif
