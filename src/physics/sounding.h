// The liquid at a point, and in a box. Hold the view lock.
#ifndef KARST_PHYSICS_SOUNDING_H
#define KARST_PHYSICS_SOUNDING_H

#include "physics/solids.h"
#include "voxel/liquid.h"

#include <karst/liquid.h>

// False only if there is no liquid at a point. It is quick.
static ALWAYS_INLINE bool may_be_wet(karst_solids *solids, karst_point point) {
    const karst_chunk *chunk =
        solids_chunk(solids, int3_shift_down(karst_voxel_of(point), CHUNK_SHIFT));
    return chunk && chunk_may_be_wet(&solids->store->materials, chunk);
}

karst_liquid_sample karst_sound(const karst_store *store, karst_point point);

// The box is checked, and has room in it.
karst_buoyancy karst_find_buoyancy(const karst_store *store, karst_point low, karst_point high,
                                   float voxel_size);

#endif
