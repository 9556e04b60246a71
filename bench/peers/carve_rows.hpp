// How the peers carve: they walk exact row spans, and count what they remove by material.
#pragma once

#include "core/carve.h"

#include <cmath>

// `take` empties one voxel, and returns what it held.
template <class Take> uint64_t carve_rows(int round, Take take) {
    uint64_t removed[256] = {};
    for (int carve = 0; carve < CARVES; carve++) {
        const karst_int3 centre = carve_centre(round, carve);
        for (int dz = -CARVE_RADIUS; dz <= CARVE_RADIUS; dz++) {
            for (int dy = -CARVE_RADIUS; dy <= CARVE_RADIUS; dy++) {
                const int left = CARVE_RADIUS * CARVE_RADIUS - dz * dz - dy * dy;
                const int half = left < 0 ? -1 : static_cast<int>(std::sqrt(left));
                for (int x = centre.x - half; x <= centre.x + half; x++) {
                    removed[take(x, centre.y + dy, centre.z + dz) & 255]++;
                }
            }
        }
    }
    return removed[1];
}
