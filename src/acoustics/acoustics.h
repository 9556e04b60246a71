// What is kept from one question about sound to the next.
#ifndef KARST_ACOUSTICS_ACOUSTICS_H
#define KARST_ACOUSTICS_ACOUSTICS_H

#include "acoustics/walls.h"
#include "air/tracker.h"
#include "air/way.h"

#define LONGEST_RAY 8192.0F // In voxels, however small they are.

struct karst_acoustics {
    struct karst_world *world;
    karst_store *store;
    float voxel_size;

    karst_fan fan;
    karst_echo_walls walls;
    karst_chamber chamber; // The last that was measured from the air.

    karst_air *air; // It holds nothing until a way round is sought.
    karst_way way;
    karst_places places;
};

// Casts the fan as far as sound is followed.
static inline bool cast_to_earshot(karst_acoustics *acoustics, karst_point listener) {
    return karst_fan_cast(&acoustics->fan, acoustics->store, listener,
                          MIN(KARST_EARSHOT / acoustics->voxel_size, LONGEST_RAY));
}

#endif
