// A detour: a string through the air from a listener to a source, pulled tight round the rock.
#ifndef KARST_ACOUSTICS_DETOUR_H
#define KARST_ACOUSTICS_DETOUR_H

#include "acoustics/acoustics.h"

enum { DETOUR_POINTS = 32 };

// Zero it to start.
struct karst_detour {
    karst_heap *heap;                  // That it came from, if it stands alone.
    karst_point points[DETOUR_POINTS]; // The listener, the corners, and the source.
    uint32_t count;                    // 0 while there is no way.
    float opening;                     // How wide its narrowest place is, from 0 to 1.
    uint32_t turn;                     // Of the pulls on it.
    uint64_t checked;                  // The store's version when its legs were last all clear.

    // The last search.
    bool is_too_far;
    karst_point ends[2];
    uint64_t version;
    uint32_t rest; // Calls until another may be made only to find a better way.
};

// Brings a detour to new ends, between which the straight line is blocked. Hold no lock.
karst_result karst_detour_follow(karst_acoustics *acoustics, karst_detour *detour,
                                 karst_point listener, karst_point source);

// For ends that see each other. When they no longer do, the string is dragged round the corner.
static inline void detour_straighten(karst_detour *detour, karst_point listener,
                                     karst_point source) {
    detour->points[0] = detour->ends[0] = listener;
    detour->points[1] = detour->ends[1] = source;
    detour->count = 2;
    detour->opening = 1;
    detour->is_too_far = false;
}

#endif
