// The simulation: a tick in which liquids flow, and what has lost its support, or is too heavy for
// it, falls.
//
// It runs on the authority alone. Ticks are ops in the log, with the same outcome on every machine,
// and what is in mid-fall is saved with the world. Any thread may call these functions.
#ifndef KARST_SIM_H
#define KARST_SIM_H

#include <karst/edit.h>

#define KARST_MAX_ACTIVE_BOXES 256     // In a karst_sim_desc.
#define KARST_MAX_ANCHORS 1024         // Boxes.
#define KARST_MAX_ANCHOR_SIZE 512      // Voxels along an axis.
#define KARST_MAX_SUPPORT_CAP 16384    // Pieces.
#define KARST_MAX_FALLS 1024           // At one time. Further regions wait their turn.
#define KARST_MAX_FALL_SPEED 8         // Voxels a tick.
#define KARST_MAX_DROP 4096            // Voxels. A region that meets nothing by then is lost.
#define KARST_MAX_FALL_EVENTS 4096     // That wait to be polled.
#define KARST_MAX_STRESS_BRICKS 32768  // In one query.
#define KARST_MAX_DEMOLITION_SIZE 256  // Voxels along an axis.
#define KARST_MAX_SPRINGS 1024         // Drains included.
#define KARST_MAX_SPRING_SIZE 16       // Voxels along an axis.
#define KARST_MAX_REACTIONS 64         // Rows of the table.
#define KARST_MAX_LIQUID_BUDGET 262144 // Of one tick.
#define KARST_BREAKING_STRESS 1000     // Stress is in thousandths of what the material can bear.

// See karst/weather.h.
typedef struct karst_rain karst_rain;

// Each tick, a spring raises the level in every voxel of its box that has room for its liquid, and
// a drain lowers it. A spring stops once it is under the surface. This struct will not grow.
typedef struct karst_spring {
    char liquid[KARST_MATERIAL_NAME_MAX + 1];
    karst_box box;
    int32_t rate; // Up to KARST_LIQUID_FULL for a spring, and down to minus that for a drain.
} karst_spring;

// A voxel of `liquid` that shares a face with one of `meets` turns into `becomes`, which may be
// "air". A row does nothing while the world lacks one of its materials. This struct will not grow.
typedef struct karst_reaction {
    char liquid[KARST_MATERIAL_NAME_MAX + 1];
    char meets[KARST_MATERIAL_NAME_MAX + 1];
    char becomes[KARST_MATERIAL_NAME_MAX + 1];
} karst_reaction;

typedef struct karst_sim_desc {
    uint32_t size;
    // The work of a tick, in bricks and pieces visited. What is left over waits. 16384 by default.
    uint32_t budget;
    // A region of more pieces than this counts as anchored. A piece is a connected part of one
    // brick. 2048 by default.
    uint32_t cap;
    // What a fall gains in speed each tick, in 1/256 of a voxel a tick. The default of 28 is the
    // Earth's, for 10 cm voxels and 30 ticks a second.
    uint32_t gravity;
    bool weighs;   // Overhangs and necks break under their load. True by default.
    bool detaches; // Loose regions do not fall, but leave the world as KARST_FALL_DETACHED.
    // When the simulation first starts, it also looks at the edits that are already in the log.
    bool looks_back;
    // The chunks that these boxes touch are simulated, as are those within the `simulation_radius`
    // of a viewer or of a server's player. All others count as unloaded. Without any of those, all
    // chunks are simulated. Copied.
    const karst_box *active;
    size_t active_count;
    const karst_box *anchors; // Solid voxels in these never move, and hold others. Copied.
    size_t anchor_count;
    // The work that a tick spends on liquids, apart from `budget`. A brick of liquid counts 1, and
    // 8 with a surface or a shore in it. What is left over waits. 16384 by default.
    uint32_t liquid_budget;
    const karst_spring *springs; // Copied.
    size_t spring_count;
    // The first row that fits a voxel counts. By default "lava" that meets "water" becomes "rock",
    // and that water becomes air. Copied.
    const karst_reaction *reactions;
    size_t reaction_count;
    const karst_rain *rain; // Optional. Copied.
} karst_sim_desc;

KARST_API void karst_sim_init(karst_sim_desc *desc, size_t size);

static inline karst_sim_desc karst_sim_defaults(void) {
    karst_sim_desc desc;
    karst_sim_init(&desc, sizeof desc);
    return desc;
}

// Starts the simulation, or replaces its settings. A change is logged as an op, which undo passes
// over. What an anchor that has gone held, or space that is now active, is looked at again. With a
// NULL `desc` a world keeps the settings that it was saved with, or else starts with the defaults.
KARST_API karst_result karst_world_simulate(karst_world *world, const karst_sim_desc *desc);

// Gives the settings in force, or the defaults before the start, so that a game can change a part
// of them. `size` must be set. The world owns the arrays, until the next call of this function.
KARST_API karst_result karst_world_get_simulation(karst_world *world, karst_sim_desc *desc);

// Whether the simulation has been started, now or before the world was saved.
KARST_API bool karst_world_is_simulated(karst_world *world);

// Runs `count` ticks, each whole or not at all. Ticks with nothing to do cost nothing, and are not
// logged. One that needs an active chunk which is not in memory is put off, with
// KARST_ERROR_NOT_LOADED, unless it may `load_first`; what it loads stays while it is in use.
// `report` may be NULL, and gets the sum of the ticks that ran. karst_world_undo() takes an edit
// back together with the ticks that followed it.
KARST_API karst_result karst_world_tick(karst_world *world, uint32_t count, bool load_first,
                                        karst_report *report);

// Whether a tick is known to have nothing to do.
KARST_API bool karst_world_is_at_rest(karst_world *world);

// Falls -------------------------------------------------------------------------------------------

typedef enum karst_fall_phase {
    KARST_FALL_LOOSENED, // It has lost its support, and starts to move in a later tick.
    KARST_FALL_BROKEN,   // The same, for one that was too heavy.
    KARST_FALL_MOVED,
    KARST_FALL_LANDED,   // It has stopped, perhaps after a last drop.
    KARST_FALL_JOINED,   // It has met another fall, and goes on as a part of that.
    KARST_FALL_LOST,     // It has left the world: it dropped KARST_MAX_DROP, or was dug away.
    KARST_FALL_DETACHED, // It has left the world as `prefab`.
    // It has stopped at, or been left in, space that is not simulated, and starts as a new fall
    // once that is. `voxels` and `mass` leave out what lies there.
    KARST_FALL_SUSPENDED,
} karst_fall_phase;

typedef struct karst_fall_event {
    uint32_t size;
    karst_fall_phase phase;
    uint64_t fall;    // The same in all events of one fall.
    uint64_t voxels;  // With the rubble that it carries.
    uint64_t crushed; // Voxels, in this tick.
    double mass;      // In kg.
    uint32_t drop;    // Voxels, in this tick.
    karst_box bounds; // Where it now is, or last was.
    karst_box swept;  // All that it passed through in this tick.
    // NULL unless it was detached. The caller then owns one reference. Its entries are the world's
    // ids, and its voxel (0, 0, 0) was at `bounds.min`.
    karst_prefab *prefab;
} karst_fall_event;

// Takes up to `capacity` events, oldest first, and returns how many. They are stored `stride` bytes
// apart. While KARST_MAX_FALL_EVENTS wait, new ones are dropped unless they have a prefab.
KARST_API size_t karst_world_poll_falls(karst_world *world, karst_fall_event *events,
                                        size_t capacity, size_t stride);

// Queries, which see inactive chunks too, and need no simulation ----------------------------------

// Whether a voxel reaches an anchor. Air, liquid and what is falling do not.
KARST_API karst_result karst_world_is_supported(karst_world *world, karst_int3 voxel,
                                                bool *is_supported);

// Gives the highest stress in each brick of a box of bricks, x fastest, then y, then z. It is 0 in
// air, and in what neither overhangs nor is a neck.
KARST_API karst_result karst_world_read_stress(karst_world *world, karst_box bricks,
                                               uint16_t *stress);

// Demolition --------------------------------------------------------------------------------------

// Removes what is neither liquid nor indestructible in a loaded box, and piles a share of it, from
// 0 to KARST_FIXED_ONE, on the floor of the box. The share is rounded once for each material. It is
// an op like karst_world_write(), and needs no simulation.
KARST_API karst_result karst_world_demolish(karst_world *world, karst_box box, karst_fixed rubble,
                                            karst_report *report);

#endif
