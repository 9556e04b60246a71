// What the renderer's C and GLSL agree on: the mirror's entries, the G-buffer and a frame's
// constants. Both languages include this file.
#ifndef KARST_RENDER_SHARED_H
#define KARST_RENDER_SHARED_H

#include "voxel/layout.h"

#ifndef GL_core_profile
#include "base/vector.h"

// Structs below are laid out by hand so that C and std140 agree: a scalar follows each triple.
typedef uint32_t uint;
typedef uint64_t device_address;
typedef struct vec2 {
    float x, y;
} vec2;
typedef karst_vector vec3;
typedef karst_int3 ivec3;
typedef struct material_constants material_constants;
typedef struct window_constants window_constants;
typedef struct look_constants look_constants;
typedef struct contour_job contour_job;
typedef struct contour_arguments contour_arguments;
typedef struct entry_arguments entry_arguments;
typedef struct previous_constants previous_constants;
typedef struct frame_constants frame_constants;

// From the public 0xRRGGBBAA to a shader's order, with red in the low byte.
static inline uint32_t shader_colour(uint32_t rgba) {
    return rgba >> 24 | (rgba >> 8 & 0xFF00) | (rgba & 0xFF00) << 8 | rgba << 24;
}
#else
#define device_address uvec2
#endif

#include "render/light_shared.h"
#include "render/look_shared.h"

#define LEVEL_COUNT 13

// Shaders work in frame space: voxels in [0, 2^23), which a float holds exactly. It is the world
// moved by whole chunks of the coarsest level, so that the first view is near its middle.
#define FRAME_SPACE_BITS 23

// The mirror's pool starts with a window of 16-byte entries for each level. An entry has four
// words: two of cells, where bit x + 4y + 16z is set if that block of 2³ bricks is not all air; the
// chunk's slots; and these flags. All zeros is a place where nothing is mirrored.
#define ENTRY_BYTES 16
#define ENTRY_FINER 0xFFU     // Bit x + 2y + 4z: a finer level has something in that octant.
#define ENTRY_MIRRORED 0x100U // The first three words hold a chunk.

#define ENTRY_GROUP 64

struct entry_arguments {
    device_address pool;
    device_address changes; // Each is a place in the windows, padded to 16 bytes, and its entry.
    uint count;
    uint drawn_entries;
};

// A slot is a material, for a uniform brick or chunk, or else POINTER with a place in the pool, in
// units of BRICK_ALIGNMENT: that of a brick's bytes, or of a chunk's 512 slots.
#define POINTER 0x80000000U

#define TEXEL_BYTES 16 // Of the G-buffer, which shaders/gbuffer.glsl describes.

// A bit of a frame's `skips`, beside bit n for each block of 2^n cells that a ray may pass at once.
#define SKIP_BEAMS 0x100U

#define RADIANCE_BYTES 8 // Linear red, green and blue, as half floats.

#define GROUP_WIDTH 8 // The workgroup of a pass over the pixels.
#define GROUP_HEIGHT 16
#define TILE_SIZE 16 // Pixels along the side of a beam.
#define SKY_RAYS 128
#define BEAM_RUNS 6
#define BEAM_BYTES (16 + 8 * BEAM_RUNS)

struct material_constants {
    uint colour; // sRGB, red in the low byte.
    float emission;
    uint finish;   // The roughness in 16 bits, and the flags below.
    uint tiles[3]; // 16 bits for each face.
};

#define FINISH_TRANSLUCENT 0x10000U
#define FINISH_LIQUID 0x20000U

// A level's window, in its own chunks of frame space. The entry of a chunk in [low, low + size) is
// first + dot((chunk + turn) & wrap, stride).
struct window_constants {
    ivec3 low;
    uint first;
    ivec3 size;
    uint stride_y;
    ivec3 turn;
    uint stride_z;
    ivec3 wrap;
    uint unused;
};

// A view's last frame. While there is no history, it repeats this one.
struct previous_constants {
    vec3 eye; // From this frame's, in voxels.
    uint width;
    vec3 forward;
    uint height;
    vec3 right;
    uint unused;
    vec3 up;
    uint unused_too;
    vec2 centre;
    vec2 jitter;
    device_address texels;
    device_address unused_address;
};

// What every program sees, for one view.
struct frame_constants {
    device_address pool;
    device_address materials;
    device_address beams;
    device_address texels;
    device_address radiance;
    device_address openness;

    ivec3 eye_voxel;
    uint width;
    vec3 eye_fraction;
    uint height;
    // The ray through (x, y), in pixels from `centre`, is forward + x right - y up.
    vec3 forward;
    uint tiles_across;
    vec3 right;
    uint skips;
    vec3 up;
    uint show_steps;
    ivec3 bounds_low; // The world, or as much of it as frame space holds.
    uint eye_outside;
    ivec3 bounds_high;
    uint top_level; // The coarsest that has a chunk.
    vec3 lamp;      // From the eye, in voxels.
    float lamp_brightness;
    ivec3 origin; // Of frame space, in the world.
    float daylight;
    vec3 sun; // The way to it.
    float voxel_metres;
    vec2 centre; // The place, in traced pixels, whose ray is `forward`. It includes the jitter.
    vec2 jitter; // From a pixel's centre to where its ray is traced in this frame.
    uint full_width, full_height; // The view's size on the screen.
    uint number;                  // The view's frames since its history was last dropped.
    uint padding;

    look_constants look;
    light_constants light;
    previous_constants previous;
    window_constants windows[LEVEL_COUNT];
};

#endif
