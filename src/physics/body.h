// Bodies against the voxels: whether one fits, and how far it can move.
#ifndef KARST_PHYSICS_BODY_H
#define KARST_PHYSICS_BODY_H

#include "physics/solids.h"

#include <karst/physics.h>

// The points less than `radius` from a box. Every body is one, and so is all that a body covers
// while its position ranges over a box.
typedef struct karst_bulk {
    karst_point low, high;
    // Zero for a box. A cylinder's is measured across only, so its box gives its foot and its top.
    karst_fixed radius;
    bool round_ends;
} karst_bulk;

// Fails for a body that is malformed or past a limit.
karst_result karst_body_check(const karst_body *body);
karst_result karst_motion_check(karst_point from, karst_point motion);

// What a body covers while its position ranges over the box with the corners `a` and `b`.
karst_bulk karst_bulk_of(const karst_body *body, karst_point a, karst_point b);

// Looks for a voxel that a bulk overlaps, and returns KARST_CONTACT_NONE, KARST_CONTACT_INSIDE for
// a solid one, or else KARST_CONTACT_UNLOADED. With `deepest` it is the one nearest the bulk's box.
karst_contact_outcome karst_bulk_overlap(karst_solids *solids, const karst_bulk *bulk, bool deepest,
                                         karst_int3 *voxel);

// karst_world_sweep(), for checked arguments. Hold the turn or the view lock.
karst_contact karst_store_sweep(const karst_store *store, const karst_body *body, karst_point from,
                                karst_point motion);

#endif
