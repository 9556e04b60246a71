// Making prefabs from plain arrays and from snapshots of a world.
#ifndef KARST_EDIT_PREFAB_SOURCES_H
#define KARST_EDIT_PREFAB_SOURCES_H

#include "edit/prefab.h"
#include "voxel/region.h"

// Copies a region of a store. Hold no lock.
karst_result karst_prefab_from_region(const karst_region *region, karst_store *store,
                                      karst_int3 origin, karst_prefab **prefab);

// Copies the voxels that collide, of those that some swaps would take out of a store. Hold the
// turn.
karst_result karst_prefab_from_swaps(karst_store *store, const karst_swap *swaps, size_t count,
                                     karst_prefab **prefab);

#endif
