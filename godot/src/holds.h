// Chunks that the main thread could not wait for the streamer to load. They are held for a moment,
// in which the streamer takes over those that are still wanted.
#ifndef KG_HOLDS_H
#define KG_HOLDS_H

#include "space.h"

#include <karst/world.h>

typedef struct kg_hold {
    karst_box box;
    int64_t since;
} kg_hold;

// Start zeroed, but for the world.
typedef struct kg_holds {
    karst_world *world;
    LIST(kg_hold) all; // Oldest first.
} kg_holds;

// Has a box in memory until the next kg_holds_expire() at least.
karst_result kg_holds_add(kg_holds *holds, karst_box box);

// Lets go of those that are old, or too many.
void kg_holds_expire(kg_holds *holds);

#endif
