// Prefabs: pieces of voxel work that carry their own materials, and go into any world.
//
// A prefab never changes, so any thread may use one. Its voxels hold the numbers of its palette's
// entries, with 0 for air. In a world, each entry becomes the material of the same name.
#ifndef KARST_PREFAB_H
#define KARST_PREFAB_H

#include <karst/voxel.h>

#define KARST_MAX_PREFAB_BYTES (1 << 28) // The memory of one prefab's bricks, and its bytes.

// It counts its references, and belongs to no world.
typedef struct karst_prefab karst_prefab;

// A plain array of voxels and their palette. Only karst_prefab_create() reads the arrays.
typedef struct karst_prefab_desc {
    uint32_t size;
    karst_box box;                      // Where the voxels lie, as seen from the prefab's origin.
    const karst_material *voxels;       // x runs fastest, then y, then z.
    const int8_t *distances;            // Optional, in the same order. They count in smooth worlds.
    const karst_material_desc *palette; // The entries from 1.
    size_t palette_count;
    const karst_allocator *allocator; // Optional. Copied.
} karst_prefab_desc;

KARST_API void karst_prefab_init(karst_prefab_desc *desc, size_t size);

static inline karst_prefab_desc karst_prefab_defaults(void) {
    karst_prefab_desc desc;
    karst_prefab_init(&desc, sizeof desc);
    return desc;
}

// Makes a prefab from a plain array. Whatever makes a prefab gives the caller one reference.
KARST_API karst_result karst_prefab_create(const karst_prefab_desc *desc, karst_prefab **prefab);

// Adds a reference, and returns the prefab.
KARST_API karst_prefab *karst_prefab_retain(const karst_prefab *prefab);

// Drops a reference. NULL is allowed.
KARST_API void karst_prefab_release(const karst_prefab *prefab);

// The box that a prefab fills, with its air, and the smallest box around its solid voxels. Both are
// measured from its origin, and are all zero if they are empty.
KARST_API karst_box karst_prefab_bounds(const karst_prefab *prefab);
KARST_API karst_box karst_prefab_solid_bounds(const karst_prefab *prefab);

// The entry that a voxel holds.
KARST_API karst_material karst_prefab_get(const karst_prefab *prefab, karst_int3 voxel);

// The entries that some voxel holds, in rising order. The prefab owns the array.
KARST_API const karst_material *karst_prefab_entries(const karst_prefab *prefab, size_t *count);

// Describes one of those entries. The description's `size` must be set.
KARST_API karst_result karst_prefab_material(const karst_prefab *prefab, karst_material entry,
                                             karst_material_desc *desc);

// Gives a prefab as bytes, which are the same on every machine. It owns them, and makes them when
// they are first asked for.
KARST_API karst_result karst_prefab_bytes(const karst_prefab *prefab, const void **bytes,
                                          size_t *size);

// Checks such bytes from anywhere, and makes the prefab again. `allocator` may be NULL.
KARST_API karst_result karst_prefab_decode(const void *bytes, size_t size,
                                           const karst_allocator *allocator, karst_prefab **prefab);

// Variants, which share the voxels of the prefab that they come from ------------------------------

// The same voxels, with the origin at what was `origin`.
KARST_API karst_result karst_prefab_with_origin(const karst_prefab *prefab, karst_int3 origin,
                                                karst_prefab **variant);

// What one entry is to stand for. This struct will not grow.
typedef struct karst_prefab_mapping {
    karst_material entry; // One that no voxel holds is passed over.
    // A world that has no such material gets one that looks like the entry. "air" makes a hollow.
    const char *material;
} karst_prefab_mapping;

// The same voxels, with some entries standing for other materials.
KARST_API karst_result karst_prefab_with_materials(const karst_prefab *prefab,
                                                   const karst_prefab_mapping *mappings,
                                                   size_t count, karst_prefab **variant);

// Placing -----------------------------------------------------------------------------------------

// One of the 24 rotations of a cube. Number 4t + q is a tilt, and then q quarter turns about y. The
// tilts are 0 to 3 quarter turns about x, and then 1 and 3 about z.
typedef uint8_t karst_rotation;

#define KARST_ROTATIONS 24 // They count from 0, which turns nothing.

// An axis to turn about.
typedef enum karst_axis { KARST_AXIS_X, KARST_AXIS_Y, KARST_AXIS_Z } karst_axis;

// A rotation, followed by quarter turns: counter-clockwise, seen from the axis's positive end.
KARST_API karst_rotation karst_turn(karst_rotation rotation, karst_axis axis, int32_t quarters);

// A prefab's place in a world. It turns about the lowest corner of its voxel (0, 0, 0).
// This struct will not grow.
typedef struct karst_placement {
    karst_int3 at; // Where that corner goes.
    karst_rotation rotation;
    bool keeps_air; // The air within the prefab's bounds replaces what was there.
} karst_placement;

// The box that a placed prefab can change. Fails if it reaches past the coordinate limits.
KARST_API karst_result karst_placement_bounds(const karst_prefab *prefab, karst_placement placement,
                                              karst_box *bounds);

#endif
