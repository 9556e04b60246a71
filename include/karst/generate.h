// Generators: the plug-in interface that makes untouched chunks, and the built-in worlds.
#ifndef KARST_GENERATE_H
#define KARST_GENERATE_H

#include <karst/prefab.h>

#define KARST_MAX_PARAMETERS KARST_MAX_PREFAB_BYTES // Bytes of a generator's parameters.

// What a generator is asked for. Karst owns it for the length of the call.
typedef struct karst_generate_request {
    uint32_t size;
    void *state; // What `open` made, or else the generator's `user`.
    uint32_t seed;
    int32_t level;   // A cell is 2^level voxels a side.
    karst_box cells; // In cells of that level. For `fill` it is one chunk.
    // Bit n: the world wants karst_channel n. A distance is in 1/32 of a cell, from the centre of
    // the cell's lowest voxel. Where none is written, the surface lies halfway between two cells.
    uint32_t channels;
    // The world's ids for the generator's materials: [0] is air, and [n + 1] is its material n.
    const karst_material *materials;
    uint64_t reserved[4];
} karst_generate_request;

// A generator's `flags`.
enum {
    // The generator cannot promise the same output for ever, so its chunks are kept once made.
    KARST_GENERATOR_UNSTABLE = 1 << 0,
};

// Start from a zeroed struct. `fill` and `is_uniform` are called from several threads at once, and
// must not call the world. Unless the generator is unstable they are pure functions of the seed,
// the parameters and the request. `open` and `fill` say why they fail with karst_plug_in_error().
typedef struct karst_generator {
    uint32_t size;
    const char *name;
    uint32_t version; // A version's output never changes, since saves hold only edited chunks.
    uint32_t flags;   // KARST_GENERATOR_*.
    karst_box bounds; // In voxels, rounded outwards to chunks. Empty for an endless world.
    void *user;

    // Optional. Describes material `index` on top of the defaults; false once past the last.
    // `state` is as in a request, or `user` where there is no world.
    bool (*describe_material)(void *state, uint32_t index, karst_material_desc *desc);

    // Optional. Checks the parameters and prepares the state of one world, which `close` frees. The
    // parameters last until then.
    karst_result (*open)(void *user, uint32_t seed, const void *parameters, size_t parameter_bytes,
                         const karst_allocator *allocator, void **state);
    void (*close)(void *state, const karst_allocator *allocator);

    // Optional. True, with the world's id of the material, if all the cells surely hold that one
    // material, which may be air, and `fill` would give them no channel. False if they may be
    // mixed.
    bool (*is_uniform)(const karst_generate_request *request, karst_material *material);

    // Writes the bricks of one chunk.
    karst_result (*fill)(const karst_generate_request *request, karst_writer *writer);

    // Optional. True, with a box of voxels, if all that it makes outside that box is air.
    bool (*find_extent)(void *state, karst_box *box);

    // Zero. Later members take this room, as the built-in generators must keep their size.
    uint64_t reserved[8];
} karst_generator;

// For `fill`: lays a prefab over what it has written so far, with the result that stamping would
// have. `materials` holds the world's id for each of karst_prefab_entries() in turn.
KARST_API karst_result karst_write_prefab(const karst_generate_request *request,
                                          karst_writer *writer, const karst_prefab *prefab,
                                          karst_placement placement,
                                          const karst_material *materials);

// The built-in worlds all start with these materials, which have these ids unless the world was
// given a material table of its own.
enum { KARST_ROCK = 1, KARST_ORE, KARST_CRYSTAL, KARST_BEDROCK, KARST_WATER };

// The height map and the terrain go on with these.
enum {
    KARST_GRASS = KARST_WATER + 1,
    KARST_MEADOW,
    KARST_SOIL,
    KARST_SAND,
    KARST_SNOW,
    KARST_SANDSTONE,
    KARST_CLAY,
    KARST_WOOD,
    KARST_LEAVES,
    KARST_NEEDLES,
};

KARST_API const karst_generator karst_level_generator; // Caves in a bedrock box, 1280 × 512 × 1280.
KARST_API const karst_generator karst_cave_generator;  // The same caves without end.
KARST_API const karst_generator karst_solid_generator; // Endless rock.
KARST_API const karst_generator karst_empty_generator; // Endless air.

// A prefab in endless air. The parameters are its karst_prefab_bytes(). Its materials come first.
KARST_API const karst_generator karst_prefab_generator;

// An endless landscape of mountains, hills, plateaus, seas, forests and caves, for voxels of 10 cm.
// For every seed the origin is on open, dry ground: voxel (0, 0, 0) is the first of air.
KARST_API const karst_generator karst_terrain_generator;

#define KARST_SEA_LEVEL (-256) // In the terrain, all below this y that is not ground is water.

// Endless grassy hills around y = 0. Without parameters, the frequency is 1/1024 and the height
// 128.
KARST_API const karst_generator karst_heightmap_generator;

#define KARST_HEIGHTMAP_PARAMETER_BYTES 8    // It will not change.
#define KARST_HEIGHTMAP_MAX_HEIGHT (1 << 20) // In voxels.

// Encodes the height map's parameters, in the same way on every machine. `frequency` is about the
// number of hills a voxel, up to 1, and the ground stays within ±`height` voxels. They are checked
// when a world is made. Any thread.
KARST_API void karst_heightmap_parameters(float frequency, uint32_t height,
                                          uint8_t bytes[KARST_HEIGHTMAP_PARAMETER_BYTES]);

// The same ground, with heights from a grid of samples. Past the grid its edges go on for ever.
KARST_API const karst_generator karst_relief_generator;

#define KARST_RELIEF_MAX_SAMPLES (1 << 26) // Width times depth.
#define KARST_RELIEF_MAX_SPACING 1024      // In voxels.

// Sample (i, j) gives the column at x = i * spacing and z = j * spacing. Between them the ground
// runs straight.
typedef struct karst_relief_desc {
    uint32_t size;
    const uint16_t *samples; // i runs fastest. With 0, y = 0 is the first voxel of air.
    uint32_t width, depth;
    uint32_t spacing; // In voxels. 1.
    uint32_t height;  // Of the sample 65,535, in voxels, and at most that many. 255.
} karst_relief_desc;

KARST_API void karst_relief_init(karst_relief_desc *desc, size_t size);

static inline karst_relief_desc karst_relief_defaults(void) {
    karst_relief_desc desc;
    karst_relief_init(&desc, sizeof desc);
    return desc;
}

// Encodes a relief's parameters into room of `*size` bytes, and sets that to what they take. With
// NULL for `bytes` it only measures them. Any thread.
KARST_API karst_result karst_relief_parameters(const karst_relief_desc *desc, void *bytes,
                                               size_t *size);

// Any field, with a voxel as its unit. The parameters are karst_field_bytes(), and the seed is not
// used. Its materials are the terrain's, and then those that only the field names.
KARST_API const karst_generator karst_field_generator;

// The built-in generator of that name, in any letter case, or NULL. Any thread.
KARST_API const karst_generator *karst_find_generator(const char *name);

#endif
