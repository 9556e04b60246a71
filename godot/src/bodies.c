// Finding bodies, so that a game need not name them.
#include "bodies.h"

#include <math.h>
#include <stdlib.h>

enum {
    SURVEYS_BETWEEN_MEASURES = 128,
    MAX_MARGIN = 96, // In voxels. A body that is larger or faster has colliders only this far out.
    AHEAD_MARGIN = 8,
};

static const double near_metres = 0.5, near_steps = 2, ahead_seconds = 0.5;

static void consider(kg_bodies *bodies, gd_object *node) {
    if (!node || !gd_object_is_class(node, "PhysicsBody3D")) {
        return;
    }
    kg_body body = {.id = gd.object_get_instance_id(node),
                    .is_rigid = gd_object_is_class(node, "RigidBody3D")};
    if (body.is_rigid || gd_object_is_class(node, "CharacterBody3D")) {
        for (size_t i = 0; i < bodies->all.count; i++) {
            if (bodies->all.items[i].id == body.id) {
                return;
            }
        }
        body.rid = gd_collision_object3d_get_rid(node);
        APPEND(&bodies->all, body);
    }
}

static void on_node_added(void *bodies, const void *const *arguments, int64_t count, void *result,
                          GDExtensionCallError *error) {
    (void)count, (void)result;
    gd_object *node;
    gd_unwrap(arguments[0], GD_TYPE(OBJECT), &node);
    consider(bodies, node);
    error->error = GDEXTENSION_CALL_OK;
}

void kg_bodies_enter(kg_bodies *bodies, gd_object *node) {
    gd_object *tree = gd_node_get_tree(node);
    gd_listen(tree, "node_added", node, on_node_added, bodies, true);
    gd_array found =
        gd_node_find_children(gd_scene_tree_get_root(tree), "*", "PhysicsBody3D", true, false);
    for (int64_t i = 0; i < gd_array_size(&found); i++) {
        consider(bodies, gd_object_in(found, i));
    }
    gd_destroy(GD_TYPE(ARRAY), &found);
}

void kg_bodies_leave(kg_bodies *bodies, gd_object *node) {
    gd_listen(gd_node_get_tree(node), "node_added", node, on_node_added, bodies, false);
    free(bodies->all.items);
    *bodies = (kg_bodies){0};
}

static float number_in(gd_dictionary *dictionary, const char *key) {
    double number = 0;
    gd_unwrap(gd_entry(dictionary, key), GD_TYPE(FLOAT), &number);
    return (float)number;
}

// A sphere's data is its radius, a box's its half size, and a hull's its points. Capsules and
// cylinders have a dictionary.
static float measure_shape(gd_rid shape) {
    gd_variant data = gd_physics_server3d_shape_get_data(shape);
    double radius = 0;
    gd_vector3 half;
    gd_packed points;
    gd_dictionary sizes;
    if (gd_unwrap(&data, GD_TYPE(VECTOR3), &half)) {
        radius = kg_length(half);
    } else if (gd_unwrap(&data, GD_TYPE(PACKED_VECTOR3_ARRAY), &points)) {
        for (int64_t i = 0; i < gd_packed_vector3_array_size(&points); i++) {
            const gd_vector3 *point = gd.packed_vector3_array_operator_index(&points, i);
            radius = fmax(radius, kg_length(*point));
        }
        gd_destroy(GD_TYPE(PACKED_VECTOR3_ARRAY), &points);
    } else if (gd_unwrap(&data, GD_TYPE(DICTIONARY), &sizes)) {
        radius = hypotf(number_in(&sizes, "radius"), number_in(&sizes, "height") / 2) +
                 number_in(&sizes, "length");
        gd_destroy(GD_TYPE(DICTIONARY), &sizes);
    } else {
        gd_unwrap(&data, GD_TYPE(FLOAT), &radius);
    }
    gd.variant_destroy(&data);
    return (float)radius;
}

static void measure(kg_body *body, bool is_due) {
    int64_t count = gd_physics_server3d_body_get_shape_count(body->rid);
    if (count == body->shape_count && !is_due) {
        return;
    }
    body->shape_count = count;
    body->radius = 0;
    for (int64_t i = 0; i < count; i++) {
        gd_transform place = gd_physics_server3d_body_get_shape_transform(body->rid, i);
        float own = measure_shape(gd_physics_server3d_body_get_shape(body->rid, i));
        body->radius =
            fmaxf(body->radius, kg_length(place.origin) + own * kg_scale_of(place.basis, 0));
    }
}

static int32_t to_margin(const kg_space *space, double length) {
    return (int32_t)fmin(ceil(length / space->voxel), MAX_MARGIN);
}

static void survey_body(kg_body *body, gd_object *node, const kg_space *space, kg_boxes *near,
                        kg_boxes *ahead) {
    gd_transform place = gd_node3d_get_global_transform(node);
    gd_vector3 v = body->is_rigid ? gd_rigid_body3d_get_linear_velocity(node)
                                  : gd_character_body3d_get_velocity(node);
    double speed = kg_length(v), step = 1 / (double)gd_engine_get_physics_ticks_per_second();
    double reach =
        body->radius * kg_scale_of(place.basis, 0) + near_metres + speed * step * near_steps;
    int32_t margin = to_margin(space, reach) + 1;
    body->near = kg_box_around(kg_to_voxel(space, place.origin), margin);
    if (!kg_box_covers(kg_box_around((karst_int3){0}, KARST_COORDINATE_LIMIT - 1024), body->near) ||
        kg_box_is_empty(body->near)) {
        return; // It has left the world.
    }
    gd_vector3 soon =
        kg_along(place.origin, v, fmin(ahead_seconds, MAX_MARGIN * space->voxel / speed));
    karst_box goal = isfinite(speed) ? kg_box_around(kg_to_voxel(space, soon), margin) : body->near;
    APPEND(near, body->near);
    APPEND(ahead, kg_box_grown(kg_box_union(body->near, goal), AHEAD_MARGIN));
}

void kg_bodies_survey(kg_bodies *bodies, const kg_stage *stage, kg_boxes *near, kg_boxes *ahead) {
    size_t kept = 0;
    bodies->surveys++;
    for (size_t i = 0; i < bodies->all.count; i++) {
        kg_body body = bodies->all.items[i];
        gd_object *node = gd.object_get_instance_from_id(body.id);
        if (!node || !gd_node_is_inside_tree(node)) {
            continue;
        }
        body.near = (karst_box){0};
        if (gd_physics_server3d_body_get_space(body.rid) == stage->physics) {
            measure(&body, (bodies->surveys + i) % SURVEYS_BETWEEN_MEASURES == 0);
            survey_body(&body, node, &stage->space, near, ahead);
        }
        bodies->all.items[kept++] = body;
    }
    bodies->all.count = kept;
}

void kg_bodies_wake(const kg_bodies *bodies, karst_box box) {
    for (size_t i = 0; i < bodies->all.count; i++) {
        const kg_body *body = &bodies->all.items[i];
        if (body->is_rigid && !kg_box_is_empty(kg_box_intersection(body->near, box))) {
            gd_rigid_body3d_set_sleeping(gd.object_get_instance_from_id(body->id), false);
        }
    }
}
