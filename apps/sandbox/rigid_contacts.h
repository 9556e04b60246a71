// What ODE's shapes are made of, and the contacts between them.
#ifndef KARST_SANDBOX_RIGID_CONTACTS_H
#define KARST_SANDBOX_RIGID_CONTACTS_H

#include "sandbox/rigid.h"

#include <ode/ode.h>

enum { SLACK_TICKS = 20 };

// The data of a convex shape, which ODE does not copy. The shape's user data points to it, and
// that of a box to its karst_collider_box.
typedef struct convex {
    dReal planes[2 * HULL_VERTICES][4];
    dReal points[HULL_VERTICES][3];
    unsigned polygons[2 * HULL_VERTICES][4];
    unsigned point_count;
} convex;

// Joins all that touches, for one step.
void find_contacts(rigid_world *self);

#endif
