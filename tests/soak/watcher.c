// A mesh cache and a set of colliders that follow a world.
#include "soak/watcher.h"

#include "surface/screen.h"

enum { FRAME_MICROSECONDS = 300, MOST_BODIES = 4096 };

// What a physics engine would have been given.
typedef struct scene {
    karst_colliders *colliders;
    karst_collider *bodies[MOST_BODIES];
    size_t count;
} scene;

struct watcher {
    screen view;
    scene physics;
};

// Colliders ---------------------------------------------------------------------------------------

static void update_scene(scene *own, karst_box box, uint32_t microseconds) {
    assert_ok(karst_colliders_update(own->colliders, &box, 1, microseconds));
    karst_collider *removed, *added;
    for (size_t i = 0; karst_colliders_change_at(own->colliders, i, &removed, &added); i++) {
        if (removed) {
            assert_ptr_equal(own->bodies[removed->user], removed);
            own->bodies[removed->user] = own->bodies[--own->count];
            own->bodies[removed->user]->user = removed->user;
        }
        if (added) {
            assert_true(own->count < MOST_BODIES);
            added->user = own->count;
            own->bodies[own->count++] = added;
        }
    }
}

static void settle_scene(scene *own, karst_world *world, karst_box box) {
    assert_ok(karst_world_load(world, box_grow(box, KARST_BRICK_SIZE), NULL));
    update_scene(own, box, KARST_NO_BUDGET);
    assert_true(karst_colliders_are_ready(own->colliders, box));
    assert_ok(karst_world_unload(world, box_grow(box, KARST_BRICK_SIZE)));
}

static uint64_t hash_scene(const scene *own, karst_box box) {
    uint64_t sum = 0;
    for (size_t i = 0; i < own->count; i++) {
        const karst_collider *body = own->bodies[i];
        karst_mesh mesh = {.positions = (float *)body->positions,
                           .vertex_count = body->vertex_count,
                           .indices = (void *)body->indices,
                           .index_count = body->index_count};
        karst_surface_mesh placed = {.origin = body->origin, .triangles = &mesh};
        sum += box_holds(box, body->origin) ? tally_mesh(&placed).content : 0;
    }
    return sum;
}

comparison watcher_compare_colliders(watcher *own, karst_world *original, karst_box box) {
    scene fresh = {0};
    assert_ok(karst_colliders_create(original, KARST_COLLIDER_TRIANGLES, &fresh.colliders));
    settle_scene(&fresh, original, box);
    comparison sums = {hash_scene(&own->physics, box), hash_scene(&fresh, box), fresh.count};
    karst_colliders_destroy(fresh.colliders);
    return sums;
}

// Meshes ------------------------------------------------------------------------------------------

static bool shows(const screen *view, karst_chunk_key chunk) {
    for (size_t i = 0; i < view->count; i++) {
        if (memcmp(&view->sprites[i].mesh->chunk, &chunk, sizeof chunk) == 0) {
            return true;
        }
    }
    return false;
}

// Seams are left out, as they depend on the way that the viewer has come.
static uint64_t hash_shared(const screen *view, const screen *other, karst_box box) {
    uint64_t sum = 0;
    for (size_t i = 0; i < view->count; i++) {
        karst_surface_mesh mesh = *view->sprites[i].mesh;
        bool is_near = mesh.chunk.level == 0 && box_holds(box, mesh.origin);
        if (mesh.transition == KARST_FACE_NONE && (is_near || shows(other, mesh.chunk))) {
            mesh.finer_faces = 0;
            mesh.is_liquid = false;
            sum += tally_mesh(&mesh).content;
        }
    }
    return sum;
}

comparison watcher_compare_meshes(watcher *own, karst_box box) {
    screen fresh = screen_open(own->view.world, surface_desc(KARST_MESHER_MARCHING_CUBES));
    assert_ok(karst_surface_set_regions(fresh.surface, &box, 1));
    screen_settle(&fresh);
    comparison sums = {hash_shared(&own->view, &fresh, box), hash_shared(&fresh, &own->view, box),
                       fresh.count};
    screen_close(&fresh);
    return sums;
}

// Both --------------------------------------------------------------------------------------------

watcher *watcher_open(karst_world *world) {
    watcher *own = calloc(1, sizeof *own);
    assert_non_null(own);
    own->view = screen_open(world, surface_desc(KARST_MESHER_MARCHING_CUBES));
    assert_ok(karst_colliders_create(world, KARST_COLLIDER_TRIANGLES, &own->physics.colliders));
    return own;
}

void watcher_close(watcher *own) {
    karst_colliders_destroy(own->physics.colliders);
    screen_close(&own->view);
    free(own);
}

void watcher_frame(watcher *own, karst_box box) {
    assert_ok(karst_surface_set_regions(own->view.surface, &box, 1));
    screen_frame(&own->view, FRAME_MICROSECONDS);
    update_scene(&own->physics, box, FRAME_MICROSECONDS);
}

void watcher_settle(watcher *own, karst_box box) {
    screen_settle(&own->view);
    settle_scene(&own->physics, own->view.world, box);
}
