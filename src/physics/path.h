// What the searches for walkers and for fliers have in common.
#ifndef KARST_PHYSICS_PATH_H
#define KARST_PHYSICS_PATH_H

#include "base/error.h"
#include "base/point.h"
#include "voxel/store.h"

#include <karst/path.h>

#include <stdlib.h>

enum { PATH_REACHED = KARST_FIXED_ONE / 8 }; // How near a body must come to a point.

typedef ARRAY(karst_point) karst_points;

// One kind of body. Hold no lock.
typedef struct karst_gait {
    // Appends a chain of near points from the start to the goal. A walker's passes none of
    // `shunned`.
    karst_result (*search)(karst_store *store, const karst_path_desc *desc,
                           const karst_points *shunned, karst_points *points);
    // Whether the body gets from one point straight to another. `is_shortcut` asks for more care.
    bool (*passes)(karst_store *store, const karst_path_desc *desc, karst_point from,
                   karst_point to, bool is_shortcut);
} karst_gait;

extern const karst_gait karst_walking, karst_flying;

// karst_path_find(), on a store.
karst_result karst_path_make(karst_store *store, const karst_path_desc *desc, karst_path **path);

// karst_store_sweep(), which takes the view lock.
karst_contact karst_path_sweep(karst_store *store, const karst_body *body, karst_point from,
                               karst_point motion);

// Fails for a body that does not fit where a path is to start or end.
karst_result karst_path_check_end(karst_store *store, const karst_body *body, karst_point at,
                                  const char *end);

karst_result karst_path_fail_search(const karst_path_desc *desc, bool is_spent);

#endif
