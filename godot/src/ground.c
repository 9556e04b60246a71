// Sharing Karst's set of colliders between the main thread and a task of Godot's thread pool.
#include "ground.h"

#include <stdlib.h>

enum {
    TASK_MICROSECONDS = 1000, // The main thread may have to wait for this long.
    READ_MARGIN = 4,          // A collider reads less than this far past its block.
    MAX_EDITED = 64,
};

karst_result kg_ground_open(kg_ground *ground, kg_holds *holds) {
    ground->holds = holds;
    ground->tiles.voxel = (float)ground->tiles.stage->space.voxel;
    return karst_colliders_create(holds->world, KARST_COLLIDER_TRIANGLES, &ground->colliders);
}

static void finish_task(kg_ground *ground) {
    if (ground->has_task) {
        gd_worker_thread_pool_wait_for_task_completion(ground->task);
        ground->has_task = false;
    }
}

static bool is_busy(kg_ground *ground) {
    if (ground->has_task && gd_worker_thread_pool_is_task_completed(ground->task)) {
        finish_task(ground);
    }
    return ground->has_task;
}

static void drop_colliders(kg_ground *ground) {
    finish_task(ground);
    kg_tiles_clear(&ground->tiles);
    karst_colliders_destroy(ground->colliders);
    ground->colliders = NULL;
}

void kg_ground_close(kg_ground *ground) {
    drop_colliders(ground);
    free(ground->ahead.items);
    free(ground->safe.items);
    free(ground->edited.items);
}

void kg_ground_touch(kg_ground *ground, karst_box box) {
    ground->is_stale = true;
    ground->has_heard = false;
    if (!kg_box_is_empty(box) && ground->edited.count < MAX_EDITED) {
        APPEND(&ground->edited, kg_box_grown(box, READ_MARGIN));
    }
}

static karst_result update(kg_ground *ground, const kg_boxes *boxes, uint32_t microseconds) {
    karst_result result =
        karst_colliders_update(ground->colliders, boxes->items, boxes->count, microseconds);
    kg_tiles_cut(&ground->tiles, ground->colliders);
    return result;
}

static bool is_still_safe(const kg_ground *ground, const kg_boxes *boxes) {
    bool is_safe = !ground->is_stale && boxes->count == ground->safe.count;
    for (size_t i = 0; is_safe && i < boxes->count; i++) {
        is_safe = kg_box_covers(ground->safe.items[i], boxes->items[i]);
    }
    return is_safe;
}

static karst_box read_by(karst_box box) {
    return kg_box_grown(kg_box_aligned(kg_box_grown(box, 1), KARST_COLLIDER_SIZE), READ_MARGIN);
}

static karst_result load_and_update(kg_ground *ground, const kg_boxes *boxes,
                                    const kg_boxes *urgent) {
    karst_result result = update(ground, urgent, KARST_NO_BUDGET);
    bool has_loaded = false;
    for (size_t i = 0; result == KARST_OK && i < boxes->count; i++) {
        if (!karst_colliders_are_ready(ground->colliders, boxes->items[i])) {
            result = kg_holds_add(ground->holds, read_by(boxes->items[i]));
            has_loaded = true;
        }
    }
    return result == KARST_OK && has_loaded ? update(ground, urgent, KARST_NO_BUDGET) : result;
}

karst_result kg_ground_secure(kg_ground *ground, const kg_boxes *boxes) {
    if (!ground->colliders || (is_busy(ground) && is_still_safe(ground, boxes))) {
        return KARST_OK;
    }
    finish_task(ground);
    kg_boxes urgent = {0};
    ground->safe.count = 0;
    for (size_t i = 0; i < boxes->count; i++) {
        APPEND(&urgent, boxes->items[i]);
        APPEND(&ground->safe, kg_box_aligned(boxes->items[i], KARST_COLLIDER_SIZE));
    }
    for (size_t i = 0; i < ground->edited.count; i++) {
        karst_box wanted = {0};
        for (size_t j = 0; j < ground->ahead.count; j++) {
            karst_box blocks = kg_box_aligned(ground->ahead.items[j], KARST_COLLIDER_SIZE);
            wanted = kg_box_union(wanted, kg_box_intersection(ground->edited.items[i], blocks));
        }
        if (!kg_box_is_empty(wanted)) {
            APPEND(&urgent, wanted);
        }
    }
    ground->edited.count = 0;
    karst_result result = load_and_update(ground, boxes, &urgent);
    ground->is_stale = false;
    kg_tiles_lay_in(&ground->tiles, urgent.items, urgent.count);
    free(urgent.items);
    return result;
}

// What fails here is tried again, and is reported once a body needs it.
static void run_task(void *context) {
    kg_ground *ground = context;
    (void)update(ground, &ground->ahead, TASK_MICROSECONDS);
}

void kg_ground_prepare(kg_ground *ground, const kg_boxes *boxes, int64_t deadline) {
    if (!ground->colliders || is_busy(ground)) {
        return;
    }
    kg_tiles_lay_until(&ground->tiles, deadline);
    bool has_work = false;
    ground->ahead.count = 0;
    for (size_t i = 0; i < boxes->count; i++) {
        APPEND(&ground->ahead, boxes->items[i]);
        has_work = has_work || !karst_colliders_are_ready(ground->colliders, boxes->items[i]);
    }
    if (!has_work) {
        run_task(ground); // It only keeps them wanted, which costs less than waking a thread.
        return;
    }
    ground->task = gd.worker_thread_pool_add_native_task(gd_singleton("WorkerThreadPool"), run_task,
                                                         ground, true, &(gd_string){0});
    ground->has_task = true;
}

bool kg_ground_is_ready(kg_ground *ground, karst_box box) {
    finish_task(ground);
    if (ground->is_stale && !ground->has_heard) {
        ground->has_heard = true;
        (void)update(ground, &(kg_boxes){0}, 0); // Hears of the changes, and makes nothing.
    }
    return karst_colliders_are_ready(ground->colliders, box) &&
           kg_tiles_are_laid(&ground->tiles, box);
}

karst_box kg_ground_take_replaced(kg_ground *ground) {
    karst_box replaced = ground->tiles.replaced;
    ground->tiles.replaced = (karst_box){0};
    return replaced;
}

karst_result kg_ground_restage(kg_ground *ground) {
    if (!ground->colliders) {
        return KARST_OK;
    }
    double ratio = ground->tiles.stage->space.voxel / ground->tiles.voxel;
    ground->is_stale = true;
    if (ratio < 0.99999 || ratio > 1.00001) { // Physics engines do not scale shapes well.
        drop_colliders(ground);
        return kg_ground_open(ground, ground->holds);
    }
    finish_task(ground);
    kg_tiles_restage(&ground->tiles);
    return KARST_OK;
}
