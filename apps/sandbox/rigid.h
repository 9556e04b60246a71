// Rigid bodies in ODE, against a world's colliders. Lengths are in voxels, and times in seconds.
#ifndef KARST_SANDBOX_RIGID_H
#define KARST_SANDBOX_RIGID_H

#include <karst/karst.h>

enum { MAX_BODIES = 256, HULL_VERTICES = 32 };

typedef struct rigid_body {
    karst_debris *debris; // NULL for a capsule.
    double friction;      // 0.8.
    uint32_t age;         // In ticks, not counting those in which it was held.
    uint32_t still_ticks; // For which it has stayed where `rest` is.
    double rest[3];
    double reach, slack; // To its farthest point, and how far it may overlap when it is new.
    struct dxBody *body;
    struct dxSpace *parts;
    struct convex *hulls;
} rigid_body;

// Zero it to start.
typedef struct rigid_world {
    karst_world *world;
    karst_colliders *colliders;
    bool trips_on_seams; // Leaves contacts as ODE gives them, to show what that does.
    rigid_body *bodies[MAX_BODIES];
    size_t count, collider_count;
    struct dxWorld *ode;
    struct dxSpace *ground, *moving;
    struct dxJointGroup *contacts;
} rigid_world;

// Close it whether or not this works.
karst_result rigid_open(rigid_world *self, karst_world *world, karst_collider_kind kind);
void rigid_close(rigid_world *self);

// Each adds a body at rest, and needs room for one. The first takes over the debris, even if it
// fails, and puts it where it was in a prefab whose origin lay at `origin`. Its hulls have at most
// HULL_VERTICES each.
karst_result rigid_add_debris(rigid_world *self, karst_debris *debris, karst_int3 origin,
                              rigid_body **added);
rigid_body *rigid_add_capsule(rigid_world *self, karst_point foot, double radius, double height);

// The last body takes its place.
void rigid_remove(rigid_world *self, size_t index);

void rigid_set_motion(rigid_body *body, const double *velocity, const double *spin);
const double *rigid_velocity(const rigid_body *body);
karst_point rigid_position(const rigid_body *body);
karst_quaternion rigid_orientation(const rigid_body *body);
void rigid_axes(const rigid_body *body, float axes[3][3]);

// All that the body can touch in the next tick.
karst_box rigid_surroundings(const rigid_body *body);

// Advances by one tick. A body is held still while its surroundings are not loaded.
karst_result rigid_tick(rigid_world *self);

#endif
