// Rain, which wears ground down by its hardness, carries it downhill and lays it down again.
//
// Put it in karst_sim_desc to have it fall in every tick, or call karst_world_rain() to let many
// ticks of it fall at once. It adds no liquid. Any thread may call these functions.
#ifndef KARST_WEATHER_H
#define KARST_WEATHER_H

#include <karst/sim.h>

#define KARST_MAX_RAIN_SIZE 1024       // Voxels along an axis of its box, and of its sky.
#define KARST_MAX_RAIN_RATE 4096       // One drop on each column in a tick.
#define KARST_MAX_RAIN_DROPS (1 << 26) // In one call of karst_world_rain().

typedef struct karst_rain {
    uint32_t size;
    karst_box box; // No voxel outside it changes.
    // Ground is open to the sky if there is only air above it, to this many voxels over the box.
    // 256 by default.
    uint32_t sky;
    uint32_t rate; // Drops in a tick on every 64 × 64 columns, from 1, which is the default.
    // The name of what sediment is laid down as. By default it is empty, and each voxel keeps its
    // material. So it does in a tick while the world has no such ground.
    char sediment[KARST_MATERIAL_NAME_MAX + 1];
} karst_rain;

KARST_API void karst_rain_init(karst_rain *rain, size_t size);

// The default rain, on a box of voxels.
static inline karst_rain karst_rain_on(karst_box box) {
    karst_rain rain;
    karst_rain_init(&rain, sizeof rain);
    rain.box = box;
    return rain;
}

// Fails for rain that no world would take.
KARST_API karst_result karst_rain_check(const karst_rain *rain);

// In voxels. `eroded` is always the sum of the other two. This struct will not grow.
typedef struct karst_erosion {
    uint64_t eroded;
    uint64_t deposited;
    uint64_t carried; // Away: out of the box, or into a liquid.
} karst_erosion;

// Lets `ticks` of rain fall as one op, like karst_world_write(), and loads what it needs first. It
// needs no simulation. It adds to `erosion`, which like `report` may be NULL.
KARST_API karst_result karst_world_rain(karst_world *world, const karst_rain *rain, uint32_t ticks,
                                        karst_erosion *erosion, karst_report *report);

// Gives what the rain of all the simulation's ticks has done. Undo does not turn it back.
KARST_API karst_result karst_world_get_erosion(karst_world *world, karst_erosion *erosion);

#endif
