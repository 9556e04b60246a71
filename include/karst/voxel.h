// The vocabulary of the voxel store: materials, bricks, chunks, rays and changes.
#ifndef KARST_VOXEL_H
#define KARST_VOXEL_H

#include <karst/base.h>

#define KARST_BRICK_SIZE 8  // Voxels along a brick's edge.
#define KARST_CHUNK_SIZE 64 // Voxels along a chunk's edge.
#define KARST_MAX_LEVEL 12  // The coarsest level. A cell of level n is 2^n voxels a side.

// One bit for each voxel of a brick, or for each brick of a chunk: (x, y, z) is bit x + 8y of
// word z. The same place has the index x + 8y + 64z in an array. This struct will not grow.
typedef struct karst_mask {
    uint64_t words[8];
} karst_mask;

// An index into a world's material table.
typedef uint16_t karst_material;

#define KARST_AIR 0                // The material of empty space.
#define KARST_MAX_MATERIALS 65536  // Air included.
#define KARST_MATERIAL_NAME_MAX 63 // Bytes of UTF-8. It will not change.
#define KARST_MAX_VISCOSITY 255    // Times that of water.

// The fill level of a full voxel. Volumes of liquid are in such units.
#define KARST_LIQUID_FULL 255

// What can be seen through a material.
typedef enum karst_opacity {
    KARST_OPAQUE,      // Hides what is behind it.
    KARST_CUTOUT,      // Has holes, like leaves.
    KARST_TRANSLUCENT, // Tints what is behind it, like glass.
} karst_opacity;

// A material's `flags`.
enum {
    KARST_MATERIAL_INDESTRUCTIBLE = 1 << 0, // No op changes it.
    KARST_MATERIAL_COLLIDES = 1 << 1,
    KARST_MATERIAL_LIQUID = 1 << 2,
    KARST_MATERIAL_LOOSE = 1 << 3,
};

// A voxel's faces, named by their outward normals.
typedef enum karst_face {
    KARST_FACE_NEGATIVE_X,
    KARST_FACE_POSITIVE_X,
    KARST_FACE_NEGATIVE_Y,
    KARST_FACE_POSITIVE_Y,
    KARST_FACE_NEGATIVE_Z,
    KARST_FACE_POSITIVE_Z,
    KARST_FACE_NONE,
} karst_face;

// The step from a voxel to its neighbour across a face. Zero for KARST_FACE_NONE.
static inline karst_int3 karst_face_normal(karst_face face) {
    int32_t sign = face % 2 == 1 ? 1 : -1;
    karst_int3 normal = {face / 2 == 0 ? sign : 0, face / 2 == 1 ? sign : 0,
                         face / 2 == 2 ? sign : 0};
    return normal;
}

// What a material is called, looks like, and is made of.
typedef struct karst_material_desc {
    uint32_t size;
    // The material's identity in hashes and files. It holds no space, control character or '#',
    // and ASCII letter case does not tell two names apart.
    char name[KARST_MATERIAL_NAME_MAX + 1];
    uint8_t colour[4]; // sRGB and alpha.
    float roughness;   // 0 to 1.
    float emission;    // Light given off, as a multiple of the colour.
    karst_opacity opacity;
    uint32_t hardness;     // The power that a tool needs to change it.
    uint32_t density;      // kg/m³.
    uint32_t strength;     // kPa.
    float absorption[3];   // The share of low, middle and high sound lost at a reflection.
    float transmission[3]; // The share of the same bands that passes through one metre.
    uint16_t tiles[6];     // Atlas tiles, by karst_face.
    uint32_t flags;        // KARST_MATERIAL_*.
    uint32_t viscosity;    // How many times more slowly than water a liquid flows. 1 by default.
    uint32_t repose;       // A loose material's angle of rest: 15 to 60 degrees, and 34 by default.
    uint32_t reserved[12];
} karst_material_desc;

// Fills the `size` bytes of a description with an unnamed grey stone. Any thread.
KARST_API void karst_material_init(karst_material_desc *desc, size_t size);

static inline karst_material_desc karst_material_defaults(void) {
    karst_material_desc desc;
    karst_material_init(&desc, sizeof desc);
    return desc;
}

// The distances of a smooth world: from each voxel's centre to the surface, and zero or below where
// the voxel is not air. Those that are farther than two voxels are held at the limit. The surface
// is the ground's: a voxel of liquid holds minus the distance that it would have as air.
#define KARST_DISTANCE_ONE 32 // One voxel.
#define KARST_DISTANCE_LIMIT 64

// Extras that a brick may carry for each of its voxels. A brick without a channel reads as if each
// voxel held the channel's value for air or for solid.
typedef enum karst_channel {
    KARST_CHANNEL_DISTANCE, // int8_t, in 1/32 voxel. Air 64, solid -64.
    KARST_CHANNEL_LIQUID,   // uint8_t fill level. Air 0, solid 255.
    KARST_CHANNEL_PAINT,    // uint16_t. Air 0, solid 0. It is kept and saved; nothing reads it yet.
} karst_channel;

// A chunk's place. The chunk covers the cells from 64 * (x, y, z) of its level; at level 0 a cell
// is a voxel. This struct will not grow.
typedef struct karst_chunk_key {
    int32_t x, y, z;
    int32_t level;
} karst_chunk_key;

#define KARST_MAX_REACH (1 << 20) // The longest ray, in voxels.

// A ray starts in the voxel that it is in just after leaving its origin. Where it crosses an edge
// or a corner it steps along x, then y, then z, so it never slips between voxels that touch.
// This struct will not grow.
typedef struct karst_ray {
    karst_point origin;
    karst_int3 direction; // Of any length but zero.
    karst_fixed reach;
} karst_ray;

// A ray along a direction in floats, of any length. One that is zero or not finite gives a ray that
// is refused.
static inline karst_ray karst_ray_along(karst_point origin, const float direction[3],
                                        karst_fixed reach) {
    double x = direction[0], y = direction[1], z = direction[2];
    double length = (x < 0 ? -x : x) + (y < 0 ? -y : y) + (z < 0 ? -z : z);
    karst_ray ray = {origin, {0, 0, 0}, reach};
    if (length > 0 && length < 1e300) {
        ray.direction.x = (int32_t)(x / length * (1 << 30));
        ray.direction.y = (int32_t)(y / length * (1 << 30));
        ray.direction.z = (int32_t)(z / length * (1 << 30));
    }
    return ray;
}

// What ended a ray.
typedef enum karst_ray_outcome {
    KARST_RAY_MISSED,   // Only air within reach.
    KARST_RAY_HIT,      // It met a voxel that is not air.
    KARST_RAY_UNLOADED, // It met an unloaded chunk first; the hit says where.
} karst_ray_outcome;

// Where a ray ended. karst_face_normal() leads from `voxel` to the air in front of it.
// This struct will not grow.
typedef struct karst_hit {
    karst_ray_outcome outcome;
    karst_int3 voxel;
    karst_face face; // The face that the ray came in by; KARST_FACE_NONE if it started inside.
    karst_material material;
    karst_fixed distance; // Rounded down.
} karst_hit;

// Why a chunk is in the change feed.
typedef enum karst_cause {
    KARST_CAUSE_EDIT,   // An op changed a loaded chunk.
    KARST_CAUSE_LOAD,   // The chunk is new to the consumer.
    KARST_CAUSE_UNLOAD, // The chunk left memory.
    KARST_CAUSE_LEVEL,  // A coarse chunk was rebuilt.
} karst_cause;

// An entry of the change feed.
typedef struct karst_change {
    uint32_t size;
    karst_cause cause;
    uint64_t sequence; // The op that made the change, or the last op before it.
    uint64_t version;  // The chunk's version after it. Versions grow and never repeat.
    karst_chunk_key chunk;
    uint32_t channels; // Bit n: karst_channel n may have changed.
    bool merged; // The consumer lagged, so this entry stands for all that happened to the chunk.
    karst_mask bricks; // The bricks that changed.
} karst_change;

// The voxels of one material in a brick. This struct will not grow.
typedef struct karst_layer {
    karst_mask voxels;
    karst_material material;
} karst_layer;

// Receives the bricks of one chunk. Bricks are indexed x + 8y + 64z, and start as air. A failure is
// remembered and reported when the chunk is finished. One thread at a time.
typedef struct karst_writer karst_writer;

// Makes a brick all one material.
KARST_API void karst_write_uniform(karst_writer *writer, uint32_t brick, karst_material material);

// Makes a brick from at most 512 layers that do not overlap, in any order. The rest is air.
KARST_API void karst_write_layers(karst_writer *writer, uint32_t brick, const karst_layer *layers,
                                  size_t count);

// Makes a brick from 512 materials, indexed x + 8y + 64z.
KARST_API void karst_write_voxels(karst_writer *writer, uint32_t brick,
                                  const karst_material *voxels);

// Adds 512 values of a channel to a brick whose voxels have been written. A distance that is past
// the limit, or has the wrong sign for its voxel, is moved to the nearest that is allowed. A blocky
// world ignores distances.
KARST_API void karst_write_channel(karst_writer *writer, uint32_t brick, karst_channel channel,
                                   const void *values);

#endif
