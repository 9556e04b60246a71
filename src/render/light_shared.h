// What the lighting's C and GLSL agree on. shared.h includes it.
#ifndef KARST_RENDER_LIGHT_SHARED_H
#define KARST_RENDER_LIGHT_SHARED_H

#ifndef GL_core_profile
typedef struct light_constants light_constants;
typedef struct placed_light placed_light;
typedef struct filter_arguments filter_arguments;
typedef struct emitter_arguments emitter_arguments;
#endif

// The emitters' octree covers a cube of chunks around the eye. The root is left out, and the
// children of node n are the eight from 8 (n + 1).
#define EMITTER_WINDOW_SHIFT 4
#define EMITTER_WINDOW (1 << EMITTER_WINDOW_SHIFT)
#define EMITTER_CHUNKS (EMITTER_WINDOW * EMITTER_WINDOW * EMITTER_WINDOW)
#define CHUNK_DEPTH (EMITTER_WINDOW_SHIFT - 1)
#define BRICK_DEPTH (CHUNK_DEPTH + CHUNK_SHIFT - BRICK_SHIFT)
#define FIRST_NODE(depth) (((8U << 3 * (depth)) - 8) / 7)
#define NODE_BYTES 8
#define EMITTER_MASKS (1 << 18) // Each brick that has light samples holds one mask of them.
#define EMITTER_GROUP 64

// Where a chunk's part of the tree lies follows from the low bits of its place.
#define EMITTER_SLOT(x, y, z)                                                                      \
    (((x) & (EMITTER_WINDOW - 1)) | ((y) & (EMITTER_WINDOW - 1)) << EMITTER_WINDOW_SHIFT |         \
     ((z) & (EMITTER_WINDOW - 1)) << 2 * EMITTER_WINDOW_SHIFT)

// The ledger: the count of light samples, padding, the slots to survey, and a bit for each mask.
#define LEDGER_SLOTS_OFFSET 16
#define LEDGER_BYTES (LEDGER_SLOTS_OFFSET + 4 * EMITTER_CHUNKS + EMITTER_MASKS / 8)

#define PROBE_LEVELS 6
#define PROBE_SHIFT 3 // The finest probes are 2^n voxels apart.
#define PROBE_LANES 32
#define PROBE_BYTES 32
#define PROBE_MEMORY_BYTES 112
#define PLACE_GROUP 64

#define LIGHT_TILE 8 // The side of a workgroup over the light image.
#define LIGHT_TEXEL_BYTES 16
#define SLOW_LIGHT_BYTES 8
#define MAX_LIGHT_AGE 31

#define SPAN_GROUPS 4 // Of the light image's workgroups, whose due texels are packed together.
#define DUE_LANES 32

#define SHADOW_SPACING 4 // Of the pixels that always trace the headlamp and the sun.

// How the shading pass finds the light that it does not trace itself.
#define SHADE_PLAIN 0
#define SHADE_FILTERED 1
#define SHADE_REFERENCE 2

// A point or spot light. Its cone is clamp(cosine × slope + offset)².
struct placed_light {
    vec3 position; // From light_constants.emitter_low, in voxels.
    float radius;
    vec3 power; // What a white surface that faces it shows, one voxel away.
    float cone_slope;
    vec3 axis;
    float cone_offset;
};

struct light_constants {
    device_address nodes;
    device_address masks;
    device_address ledger;
    device_address lights;
    device_address probes;
    device_address memories;
    device_address wishes; // For each cell of probes, the last `serial` that wanted it.
    device_address queue;  // The size of a dispatch, and the probes that it traces.
    device_address history;
    device_address last_history;
    device_address unfiltered;
    device_address filtered;
    device_address shadows;
    device_address slow; // For each texel of the light image, the probes' light and the shafts'.
    device_address last_slow;
    device_address due; // A bit for each texel that casts rays in this frame.
    device_address samples;
    device_address occlusion; // For each pixel, the share of ambient light that it gets. May be 0.

    ivec3 emitter_low; // The window's lowest voxel.
    uint light_count;
    vec3 stir_low; // From the eye: the box around which the light may just have changed.
    uint is_stirred;
    vec3 stir_high;
    float fog;

    uint shift; // A texel of the light image spans 2^n traced pixels.
    uint width, height;
    uint has_history;

    uint probe_side_shift; // Each level holds (2^n)³ probes.
    uint probe_reach;      // How many cells from the eye a level serves.
    uint bounces;
    uint age; // The frames since the last restart; in the reference, since anything changed.

    uint serial;        // Counts the views drawn.
    uint turn;          // Counts the frames.
    uint calm_since;    // The turn from which a probe's memory holds, even if it was out of sight.
    float steady_limit; // The most tracings that a probe may remember.

    float lamp_limit;             // The same, for the headlamp's part.
    uint interval, last_interval; // The frames between a settled texel's or probe's rays: 2^n.
    uint spans_across;
};

struct emitter_arguments {
    uint depth;
    uint count; // Of the nodes to make.
};

struct filter_arguments {
    device_address source;
    device_address target;
    uint stride;
    uint unused;
};

#endif
