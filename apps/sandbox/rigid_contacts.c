// Turning ODE's raw contacts into ones that neither trip on seams nor rock.
#include "sandbox/rigid_contacts.h"

#include <math.h>

enum { MOST_CONTACTS = 6 }; // That ODE is asked for.

#define DEEPEST 2.0          // A corner that is farther behind a side has not come through it.
#define NEARLY_PARALLEL 0.85 // The cosine of 32°.

// A body that lies a little in the floor meets the edge of the next box, or the next triangle.
static bool mend_box_seam(dContactGeom *contact) {
    const karst_collider_box *box = dGeomGetData(contact->g2);
    for (int axis = 0; axis < 3; axis++) {
        int face = 2 * axis + (contact->normal[axis] > 0);
        contact->normal[axis] *= !(box->buried_faces >> face & 1);
    }
    return dCalcVectorLength3(contact->normal) > 0.5 && dSafeNormalize3(contact->normal);
}

static void mend_triangle_seam(dContactGeom *contact) {
    dVector3 a, b, c, normal;
    dGeomTriMeshGetTriangle(contact->g2, contact->side2, &a, &b, &c);
    dSubtractVectors3(b, b, a);
    dSubtractVectors3(c, c, a);
    dCalcVectorCross3(normal, b, c);
    if (dSafeNormalize3(normal) && dCalcVectorDot3(normal, contact->normal) > NEARLY_PARALLEL) {
        dCopyVector3(contact->normal, normal);
    }
}

// False if the contact is no real one.
static bool mend_seam(dContactGeom *contact) {
    if (dGeomGetClass(contact->g2) == dTriMeshClass && contact->side2 >= 0) {
        mend_triangle_seam(contact);
    }
    return dGeomGetClass(contact->g2) != dBoxClass || mend_box_seam(contact);
}

// Finds the open side of a box that a hull's corner has come in by, which faces the hull's middle.
static bool find_way_out(dContactGeom *corner) {
    const karst_collider_box *box = dGeomGetData(corner->g2);
    const dReal *middle = dGeomGetPosition(corner->g2), *body = dGeomGetPosition(corner->g1);
    dVector3 half, beside;
    for (int axis = 0; axis < 3; axis++) {
        half[axis] = (box->max[axis] - box->min[axis]) / 2.0;
        beside[axis] = fabs(corner->pos[axis] - middle[axis]) - half[axis];
    }
    corner->depth = DEEPEST;
    for (int axis = 0; axis < 3; axis++) {
        double side = body[axis] > middle[axis] ? 1 : -1;
        double depth = half[axis] - side * (corner->pos[axis] - middle[axis]);
        bool is_open = !(box->buried_faces >> (2 * axis + (side > 0)) & 1);
        if (is_open && fmax(beside[(axis + 1) % 3], beside[(axis + 2) % 3]) <= 0 &&
            depth < corner->depth) {
            corner->depth = depth;
            dZeroVector3(corner->normal);
            corner->normal[axis] = side;
        }
    }
    return corner->depth >= 0 && corner->depth < DEEPEST;
}

// ODE gives a hull one contact with a box, on which it would rock, or tip through a thin floor. The
// hull's corners take its place, if any is in the box.
static int use_corners(dContactGeom *contacts) {
    const convex *hull = dGeomGetData(contacts->g1);
    dContactGeom corner = *contacts;
    int count = 0;
    for (unsigned i = 0; i < hull->point_count; i++) {
        const dReal *at = hull->points[i];
        dGeomGetRelPointPos(corner.g1, at[0], at[1], at[2], corner.pos);
        if (find_way_out(&corner)) {
            contacts[count++] = corner;
        }
    }
    return count > 0 ? count : 1;
}

static double slack_of(const rigid_body *body) {
    return body && body->age < SLACK_TICKS ? body->slack * (SLACK_TICKS - body->age) / SLACK_TICKS
                                           : 0;
}

// The first shape is a body's.
static void touch(rigid_world *self, dGeomID first, dGeomID second) {
    dContactGeom found[HULL_VERTICES];
    int count = dCollide(first, second, MOST_CONTACTS, found, sizeof *found);
    if (count == 1 && dGeomGetClass(first) == dConvexClass && dGeomGetClass(second) == dBoxClass) {
        count = use_corners(found);
    }
    dBodyID one = dGeomGetBody(first), other = dGeomGetBody(second);
    const rigid_body *body = dBodyGetData(one);
    const double slack = fmax(slack_of(body), slack_of(other ? dBodyGetData(other) : NULL));
    for (int i = 0; i < count; i++) {
        dContact contact = {.surface = {.mode = dContactApprox1, .mu = body->friction}, found[i]};
        contact.geom.depth -= slack;
        if (contact.geom.depth >= 0 && (self->trips_on_seams || mend_seam(&contact.geom))) {
            dJointAttach(dJointCreateContact(self->ode, self->contacts, &contact), one, other);
        }
    }
}

static void meet(void *self, dGeomID first, dGeomID second) {
    if (dGeomIsSpace(first) || dGeomIsSpace(second)) {
        dSpaceCollide2(first, second, self, meet);
    } else {
        bool first_moves = dGeomGetBody(first) != NULL;
        touch(self, first_moves ? first : second, first_moves ? second : first);
    }
}

void find_contacts(rigid_world *self) {
    dJointGroupEmpty(self->contacts);
    dSpaceCollide(self->moving, self, meet);
    dSpaceCollide2((dGeomID)self->moving, (dGeomID)self->ground, self, meet);
}
