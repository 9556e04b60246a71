// Exact ray casts through the store.
#ifndef KARST_VOXEL_CAST_H
#define KARST_VOXEL_CAST_H

#include "voxel/store.h"

// Fails for a point past the coordinate limits. `what` names it in the message.
karst_result karst_point_check(karst_point point, const char *what);

// Fails for a ray that has no direction, or is past a limit.
karst_result karst_ray_check(const karst_ray *ray);

// Casts a checked ray at level 0. Hold the turn or the view lock.
karst_hit karst_store_cast(const karst_store *store, const karst_ray *ray, bool passes_liquids);

#endif
