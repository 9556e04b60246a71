// The fan: rays in all directions from a listener. It is fixed in the world, so turning changes
// nothing that it measures.
#ifndef KARST_ACOUSTICS_FAN_H
#define KARST_ACOUSTICS_FAN_H

#include "acoustics/walk.h"

#include <karst/acoustics.h>

enum { FAN_RAYS = 128, FAN_TRIANGLES = 2 * FAN_RAYS - 4 };

typedef struct karst_fan {
    karst_vector directions[FAN_RAYS];
    uint8_t triangles[FAN_TRIANGLES][3]; // Of neighbouring rays. They close a sphere.

    // The last cast.
    karst_point origin;
    karst_border ends[FAN_RAYS];
    float absorption[FAN_RAYS][KARST_BANDS]; // Of what each ray hit.
} karst_fan;

void karst_fan_init(karst_fan *fan);

// False if the origin is not in loaded air. `reach` is in voxels.
bool karst_fan_cast(karst_fan *fan, karst_store *store, karst_point origin, float reach);

static inline bool fan_hit(const karst_fan *fan, size_t ray) {
    return fan->ends[ray].outcome == KARST_RAY_HIT;
}

#endif
