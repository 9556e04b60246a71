// KarstDebris.
#include "land.h"

#include <stdlib.h>

enum { DEFAULT_LAYER = 1 }; // Where other debris is.

struct kg_debris_state {
    kg_land *land; // NULL, with the rest, once it has settled or its land has closed.
    karst_debris *piece;
    gd_rid mesh;
    gd_transform anchor; // Where it last was clearly elsewhere,
    int64_t still_steps; // and for how long it has not been.
};

void kg_debris_init(kg_debris *self) {
    self->state = gd_allocate(1, sizeof *self->state);
}

static void leave_land(kg_debris *self) {
    kg_land *land = self->state->land;
    if (!land) {
        return;
    }
    for (size_t i = land->debris.count; i-- > 0;) {
        if (land->debris.items[i] == self) {
            land->debris.items[i] = land->debris.items[--land->debris.count];
            break;
        }
    }
    karst_debris_destroy(self->state->piece);
    gd_rendering_server_free_rid(self->state->mesh);
    *self->state = (struct kg_debris_state){0};
}

void kg_debris_release(kg_debris *self) {
    leave_land(self);
    free(self->state);
}

void kg_debris_abandon(kg_debris *debris) {
    leave_land(debris);
    gd_node_queue_free(debris->base.object);
}

static void add_hulls(gd_object *body, const karst_hulls *hulls, float voxel) {
    int64_t owner = gd_collision_object3d_create_shape_owner(body, body);
    for (size_t i = 0; i < karst_hulls_count(hulls); i++) {
        const karst_hull *hull = karst_hulls_at(hulls, i);
        gd_packed points = {0};
        gd_vector3 *written = gd_resize_vectors(&points, hull->vertex_count);
        for (size_t j = 0; j < hull->vertex_count; j++) {
            const float *p = &hull->positions[3 * j];
            written[j] = (gd_vector3){p[0] * voxel, p[1] * voxel, p[2] * voxel};
        }
        gd_object *shape = gd_retain(gd_make("ConvexPolygonShape3D"));
        gd_convex_polygon_shape3d_set_points(shape, points);
        gd_collision_object3d_shape_owner_add_shape(body, owner, shape);
        gd_release(shape);
        gd_destroy(GD_TYPE(PACKED_VECTOR3_ARRAY), &points);
    }
}

// The vertices go back onto the grid, where the shader expects them, and the instance makes up for
// it.
static void add_mesh(kg_debris *self, const karst_debris_body *body, float voxel) {
    const karst_fixed part = KARST_FIXED_ONE - 1;
    const float one = KARST_FIXED_ONE;
    kg_land *land = self->state->land;
    gd_vector3 shift = {(float)(body->centre.x & part) / one, (float)(body->centre.y & part) / one,
                        (float)(body->centre.z & part) / one};
    kg_part whole = {
        .mesh = body->mesh,
        .index_count = body->mesh->index_count,
        .paint = karst_world_is_smooth(land->world) ? KG_SMOOTH : KG_SOLID,
        .shift = shift,
    };
    kg_add_triangles(&land->looks, self->state->mesh, &whole);
    gd_object *instance = gd_make("MeshInstance3D");
    gd_visual_instance3d_set_base(instance, self->state->mesh);
    gd_visual_instance3d_set_layer_mask(instance, land->scenery.layers);
    gd_basis scale = {{{voxel, 0, 0}, {0, voxel, 0}, {0, 0, voxel}}};
    gd_node3d_set_transform(instance,
                            (gd_transform){scale, kg_along((gd_vector3){0}, shift, -voxel)});
    gd_node_add_child(self->base.object, instance, false, 0);
}

static void weigh(gd_object *node, const karst_debris_body *body) {
    const double(*inertia)[3] = body->inertia;
    gd_rigid_body3d_set_mass(node, MAX(body->mass, 0.001));
    gd_rigid_body3d_set_center_of_mass_mode(node, GD_CENTER_OF_MASS_MODE_CUSTOM);
    gd_rigid_body3d_set_inertia(
        node, (gd_vector3){(float)inertia[0][0], (float)inertia[1][1], (float)inertia[2][2]});
    gd_rigid_body3d_set_use_continuous_collision_detection(node, true);
}

karst_result kg_debris_launch(kg_land *land, karst_debris *piece, karst_int3 offset,
                              kg_debris **made) {
    const karst_hulls *hulls;
    karst_result result = karst_debris_get_hulls(piece, true, &hulls);
    if (result != KARST_OK) {
        karst_debris_destroy(piece);
        return result;
    }
    const karst_debris_body *body = karst_debris_get_body(piece);
    const kg_space *space = &land->stage.space;
    gd_object *node = gd_make(kg_debris_class.name);
    kg_debris *self = *made = gd_instance_of(node, &kg_debris_class);
    *self->state = (struct kg_debris_state){land, piece, .mesh = gd_rendering_server_mesh_create()};
    self->voxel_count = (int64_t)body->voxel_count;
    APPEND(&land->debris, self);
    add_hulls(node, hulls, (float)space->voxel);
    add_mesh(self, body, (float)space->voxel);
    weigh(node, body);
    karst_point centre = karst_voxel_corner(offset.x, offset.y, offset.z);
    centre = (karst_point){centre.x + body->centre.x, centre.y + body->centre.y,
                           centre.z + body->centre.z};
    gd_node3d_set_as_top_level(node, true);
    gd_node3d_set_transform(node, (gd_transform){space->turn, kg_from_point(space, centre)});
    gd_node_set_physics_process_internal(node, true);
    gd_collision_object3d_set_collision_mask(node,
                                             DEFAULT_LAYER | land->recipe.settings.collision_layer);
    kg_queue_child(land->node, node);
    KG_SIGNAL(land->node, "debris_created", gd_from_object(node));
    return KARST_OK;
}

kg_report *kg_debris_settle(kg_debris *self) {
    kg_land *land = self->state->land;
    if (!land || !gd_node_is_inside_tree(self->base.object)) {
        GD_ERROR("this KarstDebris is in no world to settle in");
        return kg_refusal_without_land();
    }
    const kg_space *space = &land->stage.space;
    gd_transform place = gd_node3d_get_global_transform(self->base.object);
    gd_basis rotation = kg_to_rotation(space, place.basis);
    gd_quaternion q = gd_basis_get_rotation_quaternion(&rotation);
    karst_result result = karst_debris_settle(self->state->piece, kg_to_point(space, place.origin),
                                              (karst_quaternion){q.x, q.y, q.z, q.w}, land->report);
    if (result == KARST_OK) {
        kg_debris_abandon(self);
    } else {
        self->settles = false;
    }
    return kg_conclude(land, result);
}

static float gap(gd_vector3 a, gd_vector3 b) {
    return kg_length(kg_along(a, b, -1));
}

// In Godot Physics a hull on triangles may tremble for ever, so sleep is no test of rest.
static bool has_rested(kg_debris *self) {
    struct kg_debris_state *state = self->state;
    gd_transform now = gd_node3d_get_global_transform(self->base.object), then = state->anchor;
    float turn =
        gap(now.basis.rows[0], then.basis.rows[0]) + gap(now.basis.rows[1], then.basis.rows[1]);
    if (gap(now.origin, then.origin) > state->land->stage.space.voxel / 4 || turn > 0.1F) {
        state->anchor = now;
        state->still_steps = 0;
    }
    return ++state->still_steps > gd_engine_get_physics_ticks_per_second();
}

void kg_debris_notification(kg_debris *self, int32_t what) {
    if (what == GD_NOTIFICATION_INTERNAL_PHYSICS_PROCESS && self->settles && self->state->land &&
        has_rested(self)) {
        gd_release(kg_debris_settle(self)->base.object);
    }
}
