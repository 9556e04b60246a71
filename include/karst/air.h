// Air: which of it connects, how large each room is, and what fits through from one to another.
//
// Voxels of air connect across their faces. Every query first catches up with the world, at a cost
// that follows what has changed, and then sees whole ops. One thread at a time may use a tracker,
// while any other edits the world. The results are the same on every machine.
#ifndef KARST_AIR_H
#define KARST_AIR_H

#include <karst/voxel.h>

#define KARST_MAX_APERTURE 32 // The largest radius that is told apart, in voxels.
#define KARST_MAX_PASSAGE 16  // The same for a chunk's passages.

// Follows the air in a world's loaded chunks.
typedef struct karst_air karst_air;

// Only the air within `region` counts, which may be NULL for all of the world. The caller owns the
// tracker, and destroys it before the world. Destroying NULL is allowed.
KARST_API karst_result karst_air_create(karst_world *world, const karst_box *region,
                                        karst_air **air);
KARST_API void karst_air_destroy(karst_air *air);

// Catches up without asking anything. Until then it keeps the chunks that it last saw in memory.
KARST_API karst_result karst_air_update(karst_air *air);

typedef enum karst_enclosure {
    KARST_ENCLOSURE_NO_AIR, // The voxel is not air, or lies outside the region.
    KARST_ENCLOSURE_SEALED,
    KARST_ENCLOSURE_OPEN,    // The room reaches the edge of the region, or of a bounded world.
    KARST_ENCLOSURE_UNKNOWN, // It does not, but it reaches a chunk that is not loaded.
} karst_enclosure;

typedef struct karst_room {
    uint32_t size;
    karst_enclosure enclosure;
    uint64_t volume; // In voxels, as far as it is loaded.
    // Equal for voxels that connect, and 0 for no air. It lasts through edits. Rooms that join keep
    // the id of the largest, and of those that part, the largest keeps it.
    uint64_t id;
} karst_room;

// Describes the room that a voxel is in. Its `size` must be set. This and the queries below fail
// with KARST_ERROR_NOT_LOADED for a voxel of the region that is not loaded.
KARST_API karst_result karst_air_room(karst_air *air, karst_int3 voxel, karst_room *room);

// Whether both voxels are air that connects through what is loaded.
KARST_API karst_result karst_air_are_connected(karst_air *air, karst_int3 a, karst_int3 b,
                                               bool *connected);

typedef struct karst_air_census {
    uint32_t size;
    uint64_t rooms;
    uint64_t volume, largest; // In voxels: of all rooms, and of the largest.
} karst_air_census;

// Fills a census, whose `size` must be set.
KARST_API karst_result karst_air_count(karst_air *air, karst_air_census *census);

// Gives the radius of a ball that surely passes from one voxel to another, within the region and
// what is loaded, without cutting into any cube that is not air. Its centre starts and ends
// anywhere in those voxels. It is 0 if they do not connect, and otherwise at least half a voxel.
// A larger ball by up to 0.87 voxel may pass too, or by more where the rooms are vast.
KARST_API karst_result karst_air_aperture(karst_air *air, karst_int3 a, karst_int3 b,
                                          karst_fixed *radius);

// The ways through one chunk, by karst_face. Each face has one gate, where it is widest, and the
// chunk beyond has its own gate in the voxel next to that. So along any row of chunks, a ball
// passes if it is no larger than the least of their entries.
typedef struct karst_passages {
    uint32_t size;
    karst_int3 gates[6];
    karst_fixed radii[6][6]; // From a gate to another within the chunk, or through it. 0 for none.
} karst_passages;

// Fills the passages of a chunk of level 0, whose `size` must be set. They hold until it or one of
// the 26 around it changes.
KARST_API karst_result karst_air_passages(karst_air *air, karst_int3 chunk,
                                          karst_passages *passages);

#endif
