// What C and GLSL agree on about rasterising. Include render/shared.h first.
#ifndef KARST_RENDER_RASTER_SHARED_H
#define KARST_RENDER_RASTER_SHARED_H

#ifndef GL_core_profile
#include "render/shared.h"

typedef struct clip_plane clip_plane;
typedef struct raster_lens raster_lens;
typedef struct mesh_record mesh_record;
typedef struct record_change record_change;
typedef struct record_arguments record_arguments;
typedef struct instance_record instance_record;
typedef struct pooled_vertex pooled_vertex;
typedef struct draw_arguments draw_arguments;
typedef struct cull_arguments cull_arguments;
typedef struct pyramid_arguments pyramid_arguments;
typedef struct resolve_arguments resolve_arguments;
typedef struct cascade_place cascade_place;
typedef struct sun_arguments sun_arguments;
typedef struct occlusion_arguments occlusion_arguments;
#endif

#define POOL_UNIT 16    // Bytes: a vertex, two quads or four indices.
#define DRAW_QUADS 8192 // The most in one draw. The pool starts with their indices.
#define CULL_GROUP 64

// Culling sorts its draws into lists, which follow the tally in one buffer. The first three are of
// quads, and the next three the same of triangles.
#define LIST_STEADY 0U
#define LIST_FADING 1U
#define LIST_CLEAR 2U // Translucent.
#define TRIANGLE_LISTS 3U
#define LIST_COUNT 6U
// The words of the tally. It starts with each list's length.
#define TALLY_TRIANGLES 6U // Of the views, and then of the shadow maps.
#define TALLY_FRAGMENTS 8U
#define TALLY_WORDS 12U

// What a draw keeps of translucent faces.
#define CLEAR_WAY_OUT 1U
#define CLEAR_WAY_IN 2U

#define CULL_ALL 0U       // What is in view.
#define CULL_LIKELY 1U    // What was seen in the last frame, or is near.
#define CULL_THE_REST 2U  // What else those do not hide.
#define CULL_CASTERS 3U   // What is opaque, and not fading out.
#define CULL_TWO_SIDED 4U // The same, whichever way it faces.

// Each texel of the pyramid holds the farthest depth in its tile of pixels.
#define PYRAMID_LEVELS 3U
#define PYRAMID_SHIFT(level) (3U + 2U * (level))

// A time is the ground's clock, which counts steps, with IS_FADING set in its 16 bits.
#define FADE_STEPS 256U
#define IS_FADING 0x8000U

#define RASTER_NEAR 0.015625F  // Voxels.
#define SKY_MAP_SIZE 32U       // The pixels along each side of the view of the sky.
#define NEAREST_CASCADE 128.0F // Voxels from its centre to its sides.
#define CASCADE_GROWTH 5.0F
#define NEAR_CASCADES 2U
#define SUN_REACH 32768.0F // Voxels from a cascade's centre to either end of its depths.

#define VIEW_WIREFRAME 2U
#define VIEW_CHUNKS 3U

struct clip_plane {
    vec3 normal;
    float offset;
};

// For a position from the view's eye, in voxels, these give its clip space.
struct raster_lens {
    clip_plane x, y, z, w;
};

struct pooled_vertex {
    float x, y, z;
    uint finish; // An octahedral normal in 16 bits, and the material.
};

#define NO_NORMAL 0x8080U

// One of the world's meshes. All zeros draws nothing.
struct mesh_record {
    ivec3 origin; // In the world.
    uint level;
    uint first;  // In the pool's units.
    uint count;  // Of quads, or else of indices.
    uint fades;  // When it began to fade out, and in the high half to fade in. 0 where it does not.
    uint bounds; // The lowest cell plus one, in a byte for each axis.
    uint bounds_end;   // Likewise, past the highest.
    uint vertex_count; // The indices follow them. 0 for quads.
    uint face_ends[6]; // As in karst_surface_mesh. For triangles, the words below.
};

#define TRANSLUCENT_INDICES 0
#define IS_SKIRT 1

struct record_change {
    mesh_record record;
    uint slot;
    uint unused[3];
};

struct record_arguments {
    device_address records;
    device_address changes;
    uint count;
    uint unused;
};

struct instance_record {
    ivec3 voxel; // In the world.
    uint first;  // In the pool's units.
    vec3 fraction;
    uint material;
    vec3 x;
    uint tint;
    vec3 y;
    uint unused;
    vec3 z;
    uint unused_too;
};

struct draw_arguments {
    raster_lens lens;
    device_address pool;
    device_address records;
    device_address tally; // Only where fragments are counted.
    uint clock;
    uint unused;
};

struct cull_arguments {
    raster_lens lens;
    vec3 source; // Faces count if they face this way, or the eye if it is zero.
    uint mesh_count;
    device_address records;
    device_address lists;
    device_address seen; // A word for each record: whether the view's last frame showed it.
    device_address pyramid;
    uint list_room;
    uint stage;        // CULL_*.
    uint with_clear;   // Translucent faces go to their own list, and not with the opaque ones.
    float inner_reach; // What lies wholly within this many voxels of the eye is left out.
};

struct pyramid_arguments {
    device_address depths;
    device_address pyramid;
    uint level;
    uint unused;
};

struct resolve_arguments {
    device_address fragments;
    uint medium; // The translucent material that the eye is in, or air.
    uint background;
    uint debug_view;
    uint unused;
};

struct cascade_place {
    float x, y, z;             // Its centre in the sun's axes, from the view's eye.
    float sun_x, sun_y, sun_z; // That it was drawn for.
    uint map;
};

struct sun_arguments {
    device_address maps;
    uint size;
    uint count;
    cascade_place cascades[4];
};

struct occlusion_arguments {
    device_address rough;
    float strength;
    uint unused;
};

#endif
