// Karst's colliders and debris as ODE's shapes, and a tick of them.
#include "sandbox/rigid_contacts.h"

#include "common/places.h"
#include "common/program.h"
#include "sandbox/command.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// In a step nothing moves more than two thirds of a voxel, so not even a crumb passes a wall.
enum { STEPS_A_TICK = 3, TOP_SPEED = 120, TOP_SPIN = 20 };

#define STILL_DISTANCE 0.1
#define STILL_SPIN 0.5 // In radians a second.

karst_result rigid_open(rigid_world *self, karst_world *world, karst_collider_kind kind) {
    dInitODE2(0);
    dAllocateODEDataForThread(dAllocateMaskAll);
    self->world = world;
    self->ode = dWorldCreate();
    self->ground = dSimpleSpaceCreate(NULL);
    self->moving = dSimpleSpaceCreate(NULL);
    self->contacts = dJointGroupCreate(0);
    dWorldSetGravity(self->ode, 0, -9.81 / (double)karst_world_voxel_size(world), 0);
    dWorldSetContactSurfaceLayer(self->ode, 0.03);
    dWorldSetContactMaxCorrectingVel(self->ode, 15);
    dWorldSetAngularDamping(self->ode, 0.01);
    dWorldSetMaxAngularSpeed(self->ode, TOP_SPIN);
    return karst_colliders_create(world, kind, &self->colliders);
}

// The ground --------------------------------------------------------------------------------------

static void add_collider(rigid_world *self, karst_collider *collider) {
    const karst_int3 origin = collider->origin;
    dSpaceID space = dSimpleSpaceCreate(self->ground);
    for (size_t i = 0; i < collider->box_count; i++) {
        const uint8_t *min = collider->boxes[i].min, *max = collider->boxes[i].max;
        dGeomID box = dCreateBox(space, max[0] - min[0], max[1] - min[1], max[2] - min[2]);
        dGeomSetPosition(box, origin.x + (min[0] + max[0]) / 2.0,
                         origin.y + (min[1] + max[1]) / 2.0, origin.z + (min[2] + max[2]) / 2.0);
        dGeomSetData(box, (void *)&collider->boxes[i]);
    }
    if (collider->index_count > 0) {
        dTriMeshDataID data = dGeomTriMeshDataCreate();
        dGeomTriMeshDataBuildSingle(data, collider->positions, 3 * sizeof(float),
                                    (int)collider->vertex_count, collider->indices,
                                    (int)collider->index_count, 3 * sizeof(uint32_t));
        dGeomSetPosition(dCreateTriMesh(space, data, NULL, NULL, NULL), origin.x, origin.y,
                         origin.z);
    }
    collider->user = (uintptr_t)space;
    self->collider_count++;
}

static void remove_collider(rigid_world *self, dSpaceID space) {
    dGeomID first = dSpaceGetGeom(space, 0);
    dTriMeshDataID data = dGeomGetClass(first) == dTriMeshClass ? dGeomTriMeshGetData(first) : NULL;
    dSpaceDestroy(space);
    if (data) {
        dGeomTriMeshDataDestroy(data);
    }
    self->collider_count--;
}

static karst_result follow_world(rigid_world *self, const karst_box *regions) {
    karst_result result =
        karst_colliders_update(self->colliders, regions, self->count, KARST_NO_BUDGET);
    karst_collider *removed, *added;
    for (size_t i = 0; karst_colliders_change_at(self->colliders, i, &removed, &added); i++) {
        if (removed) {
            remove_collider(self, (dSpaceID)removed->user); // NOLINT(performance-no-int-to-ptr)
        }
        if (added) {
            add_collider(self, added);
        }
    }
    return result;
}

void rigid_close(rigid_world *self) {
    if (!self->ode) {
        return;
    }
    while (self->count > 0) {
        rigid_remove(self, 0);
    }
    while (self->collider_count > 0) {
        remove_collider(self, (dSpaceID)dSpaceGetGeom(self->ground, 0));
    }
    karst_colliders_destroy(self->colliders);
    dJointGroupDestroy(self->contacts);
    dSpaceDestroy(self->moving);
    dSpaceDestroy(self->ground);
    dWorldDestroy(self->ode);
    dCloseODE();
    *self = (rigid_world){0};
}

// Bodies ------------------------------------------------------------------------------------------

static rigid_body *add_body(rigid_world *self, karst_point centre, const dMass *mass) {
    rigid_body *body = self->bodies[self->count++] = allocate(1, sizeof *body);
    body->friction = 0.8;
    body->body = dBodyCreate(self->ode);
    body->parts = dSimpleSpaceCreate(self->moving);
    dBodySetData(body->body, body);
    dBodySetMass(body->body, mass);
    dBodySetPosition(body->body, (double)centre.x / KARST_FIXED_ONE,
                     (double)centre.y / KARST_FIXED_ONE, (double)centre.z / KARST_FIXED_ONE);
    return body;
}

// ODE wants a hull to hold its own origin.
static void add_hull(rigid_body *body, const karst_hull *hull, convex *data) {
    dVector3 middle = {0};
    data->point_count = hull->vertex_count;
    for (size_t i = 0; i < 3 * (size_t)hull->vertex_count; i++) {
        data->points[i / 3][i % 3] = (double)hull->positions[i];
        middle[i % 3] += (double)hull->positions[i] / hull->vertex_count;
    }
    for (size_t i = 0; i < hull->vertex_count; i++) {
        body->reach = fmax(body->reach, dCalcVectorLength3(data->points[i]));
        dSubtractVectors3(data->points[i], data->points[i], middle);
    }
    for (size_t i = 0; i < hull->index_count / 3; i++) {
        const uint8_t *at = &hull->indices[3 * i];
        dVector3 first, second;
        dSubtractVectors3(first, data->points[at[1]], data->points[at[0]]);
        dSubtractVectors3(second, data->points[at[2]], data->points[at[0]]);
        dCalcVectorCross3(data->planes[i], first, second);
        dSafeNormalize3(data->planes[i]);
        data->planes[i][3] = dCalcVectorDot3(data->planes[i], data->points[at[0]]);
        memcpy(data->polygons[i], (unsigned[]){3, at[0], at[1], at[2]}, sizeof data->polygons[i]);
    }
    dGeomID shape = dCreateConvex(body->parts, data->planes[0], hull->index_count / 3,
                                  data->points[0], data->point_count, data->polygons[0]);
    dGeomSetData(shape, data);
    dGeomSetBody(shape, body->body);
    dGeomSetOffsetPosition(shape, middle[0], middle[1], middle[2]);
}

karst_result rigid_add_debris(rigid_world *self, karst_debris *debris, karst_int3 origin,
                              rigid_body **added) {
    const karst_hulls *hulls;
    karst_result result = karst_debris_get_hulls(debris, true, &hulls);
    if (result != KARST_OK) {
        karst_debris_destroy(debris);
        return result;
    }
    const karst_debris_body *made = karst_debris_get_body(debris);
    const double(*inertia)[3] = made->inertia;
    const double scale = pow((double)karst_world_voxel_size(self->world), -2);
    dMass mass;
    dMassSetParameters(&mass, made->mass, 0, 0, 0, inertia[0][0] * scale, inertia[1][1] * scale,
                       inertia[2][2] * scale, inertia[0][1] * scale, inertia[0][2] * scale,
                       inertia[1][2] * scale);
    karst_point centre = karst_voxel_corner(origin.x, origin.y, origin.z);
    centre = (karst_point){centre.x + made->centre.x, centre.y + made->centre.y,
                           centre.z + made->centre.z};
    rigid_body *body = *added = add_body(self, centre, &mass);
    body->debris = debris;
    body->hulls = allocate(karst_hulls_count(hulls), sizeof *body->hulls);
    for (size_t i = 0; i < karst_hulls_count(hulls); i++) {
        add_hull(body, karst_hulls_at(hulls, i), &body->hulls[i]);
    }
    // Hulls reach into the steps of the hole that the piece came from, and would jam it there.
    body->slack = fmin(1.5, body->reach / 4);
    return KARST_OK;
}

rigid_body *rigid_add_capsule(rigid_world *self, karst_point foot, double radius, double height) {
    dMass mass;
    dMassSetSphereTotal(&mass, 80, 1e6); // So hard to turn that it stays upright.
    foot.y += KARST_VOXELS(height / 2);
    rigid_body *body = add_body(self, foot, &mass);
    body->reach = height / 2;
    dGeomSetBody(dCreateCapsule(body->parts, radius, height - 2 * radius), body->body);
    dBodySetQuaternion(body->body, (dQuaternion){sqrt(0.5), -sqrt(0.5), 0, 0}); // Its z is up.
    return body;
}

void rigid_remove(rigid_world *self, size_t index) {
    rigid_body *body = self->bodies[index];
    self->bodies[index] = self->bodies[--self->count];
    dSpaceDestroy(body->parts);
    dBodyDestroy(body->body);
    karst_debris_destroy(body->debris);
    free(body->hulls);
    free(body);
}

void rigid_set_motion(rigid_body *body, const double *velocity, const double *spin) {
    dBodySetLinearVel(body->body, velocity[0], velocity[1], velocity[2]);
    dBodySetAngularVel(body->body, spin[0], spin[1], spin[2]);
}

const double *rigid_velocity(const rigid_body *body) {
    return dBodyGetLinearVel(body->body);
}

karst_point rigid_position(const rigid_body *body) {
    const dReal *at = dBodyGetPosition(body->body);
    return (karst_point){KARST_VOXELS(at[0]), KARST_VOXELS(at[1]), KARST_VOXELS(at[2])};
}

karst_quaternion rigid_orientation(const rigid_body *body) {
    const dReal *turn = dBodyGetQuaternion(body->body);
    return (karst_quaternion){turn[1], turn[2], turn[3], turn[0]};
}

void rigid_axes(const rigid_body *body, float axes[3][3]) {
    const dReal *rows = dBodyGetRotation(body->body);
    for (int i = 0; i < 9; i++) {
        axes[i / 3][i % 3] = (float)rows[4 * (i % 3) + i / 3];
    }
}

karst_box rigid_surroundings(const rigid_body *body) {
    const karst_int3 at = karst_voxel_of(rigid_position(body));
    const int32_t reach = (int32_t)body->reach + TOP_SPEED / TICK_RATE + 2;
    return (karst_box){{at.x - reach, at.y - reach, at.z - reach},
                       {at.x + reach, at.y + reach, at.z + reach}};
}

// A tick ------------------------------------------------------------------------------------------

static void limit_speed(rigid_body *body) {
    const dReal *velocity = rigid_velocity(body);
    const double share = TOP_SPEED / fmax(dCalcVectorLength3(velocity), TOP_SPEED);
    dBodySetLinearVel(body->body, velocity[0] * share, velocity[1] * share, velocity[2] * share);
}

static void watch(rigid_body *body) {
    const dReal *at = dBodyGetPosition(body->body);
    body->age++;
    body->still_ticks++;
    if (dCalcPointsDistance3(at, body->rest) > STILL_DISTANCE ||
        dCalcVectorLength3(dBodyGetAngularVel(body->body)) > STILL_SPIN) {
        dCopyVector3(body->rest, at);
        body->still_ticks = 0;
    }
}

karst_result rigid_tick(rigid_world *self) {
    karst_box regions[MAX_BODIES] = {0};
    for (size_t i = 0; i < self->count; i++) {
        regions[i] = rigid_surroundings(self->bodies[i]);
    }
    karst_result result = follow_world(self, regions);
    for (size_t i = 0; i < self->count; i++) {
        // A body that touches no other cannot be woken by one.
        bool moves = karst_colliders_are_ready(self->colliders, regions[i]);
        (moves ? dBodyEnable : dBodyDisable)(self->bodies[i]->body);
        (moves ? dGeomEnable : dGeomDisable)((dGeomID)self->bodies[i]->parts);
    }
    dRandSetSeed(1); // The solver shuffles its rows, and a replay must go the same way.
    for (int step = 0; step < STEPS_A_TICK && self->count > 0; step++) {
        for (size_t i = 0; i < self->count; i++) {
            limit_speed(self->bodies[i]);
        }
        find_contacts(self);
        dWorldQuickStep(self->ode, 1.0 / (TICK_RATE * STEPS_A_TICK));
    }
    for (size_t i = 0; i < self->count; i++) {
        if (dBodyIsEnabled(self->bodies[i]->body)) {
            watch(self->bodies[i]);
        }
    }
    return result;
}
