// Walking the scene graph of a MagicaVoxel file. A node may have several parents, so a few bytes
// can describe any number of paths: they are counted before any is walked.
#include "format/vox/scene.h"

#include <karst/vox.h>

#include <stdlib.h>

#define MOST_COUNTED ((uint64_t)1 << 60)

static int32_t child_id(const vox_node *node, uint32_t index) {
    int32_t id;
    memcpy(&id, node->children + sizeof id * index, sizeof id);
    return id;
}

static karst_result fail_too_deep(void) {
    return FAIL(KARST_ERROR_LIMIT, "its scene graph is more than %d nodes deep",
                KARST_MAX_VOX_DEPTH);
}

static karst_result count_under(vox_scene *scene, int32_t id, uint32_t depth, vox_node **found) {
    vox_node *node = *found = vox_find(&scene->nodes, id);
    if (!node) {
        return FAIL(KARST_ERROR_FORMAT, "its scene graph needs node %d, which is not there", id);
    }
    if (node->state != VOX_UNSEEN) {
        return node->state == VOX_COUNTED
                   ? KARST_OK
                   : FAIL(KARST_ERROR_FORMAT, "its scene graph has a cycle through node %d", id);
    }
    if (depth == KARST_MAX_VOX_DEPTH) {
        return fail_too_deep();
    }
    if (node->kind == VOX_SHAPE && (uint32_t)node->model >= scene->models.count) {
        return FAIL(KARST_ERROR_FORMAT, "node %d shows model %d, and the file has %zu", id,
                    node->model, scene->models.count);
    }
    node->state = VOX_BEING_COUNTED;
    node->visits = node->depth = 1;
    node->instances = node->kind == VOX_SHAPE;
    for (uint32_t i = 0; i < node->child_count; i++) {
        vox_node *child;
        TRY(count_under(scene, child_id(node, i), depth + 1, &child));
        node->depth = MAX(node->depth, child->depth + 1);
        node->visits = MIN(node->visits + child->visits, MOST_COUNTED);
        node->instances = MIN(node->instances + child->instances, MOST_COUNTED);
    }
    node->state = VOX_COUNTED;
    return node->depth > KARST_MAX_VOX_DEPTH ? fail_too_deep() : KARST_OK;
}

static bool add_in_range(int32_t *sum, int32_t more) {
    int64_t wide = (int64_t)*sum + more;
    *sum = (int32_t)MAX(MIN(wide, INT32_MAX), -INT32_MAX);
    return llabs(wide) <= KARST_COORDINATE_LIMIT;
}

typedef struct walk {
    const vox_scene *scene;
    vox_visitor visit;
    void *context;
} walk;

static karst_result walk_from(const walk *work, int32_t id, vox_instance place) {
    const vox_node *node = vox_find(&work->scene->nodes, id);
    karst_int3 shift = karst_orient_point(place.turn, node->shift);
    if (!add_in_range(&place.shift.x, shift.x) || !add_in_range(&place.shift.y, shift.y) ||
        !add_in_range(&place.shift.z, shift.z)) {
        return FAIL(KARST_ERROR_LIMIT, "node %d lies past the coordinate limit of ±2^30", id);
    }
    place.turn = karst_orientation_then(node->turn, place.turn);
    place.is_hidden |= node->is_hidden || vox_find(&work->scene->hidden_layers, node->layer);
    if (node->kind == VOX_SHAPE) {
        place.model = &work->scene->models.items[node->model];
        return work->visit(work->context, &place);
    }
    for (uint32_t i = 0; i < node->child_count; i++) {
        TRY(walk_from(work, child_id(node, i), place));
    }
    return KARST_OK;
}

karst_result karst_vox_walk(vox_scene *scene, uint64_t most_visits, vox_visitor visit,
                            void *context) {
    vox_instance place = {.turn = orientation_none()};
    if (scene->nodes.count == 0) {
        if (scene->models.count == 0) {
            return KARST_OK;
        }
        place.model = &scene->models.items[MIN(scene->frame, scene->frame_count - 1)];
        return visit(context, &place);
    }
    vox_node *root;
    TRY(count_under(scene, 0, 0, &root));
    if (root->visits > most_visits) {
        return FAIL(KARST_ERROR_LIMIT,
                    "its scene graph unfolds to %s%llu nodes and %llu instances; a file of its "
                    "size may have %llu nodes",
                    root->visits == MOST_COUNTED ? "more than " : "",
                    (unsigned long long)root->visits, (unsigned long long)root->instances,
                    (unsigned long long)most_visits);
    }
    return walk_from(&(walk){scene, visit, context}, 0, place);
}
