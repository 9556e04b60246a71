// Paths for a flying ball: through the voxel centres that are clear by its radius.
#include "air/clearance.h"
#include "air/way.h"
#include "physics/body.h"
#include "physics/path.h"

typedef struct flight {
    karst_store *store;
    const karst_path_desc *desc;
    int32_t least; // The clearance that the ball needs.
    karst_clearance clearance;
    karst_way way;
    karst_places places;
} flight;

static bool flies(karst_store *store, const karst_path_desc *desc, karst_point from, karst_point to,
                  bool is_shortcut) {
    (void)is_shortcut;
    karst_body ball = karst_sphere_body(desc->radius);
    karst_contact contact = karst_path_sweep(store, &ball, from, point_between(from, to));
    return contact.outcome == KARST_CONTACT_NONE;
}

// What does not collide is as good as air.
static karst_mask passable(const void *context, karst_int3 at) {
    karst_store *store = (karst_store *)context;
    karst_mask open = mask_all(false);
    karst_read_lock(&store->view);
    const karst_chunk *chunk =
        store_find(store, chunk_key(int3_shift_down(at, CHUNK_SHIFT - BRICK_SHIFT), 0));
    if (chunk) {
        karst_solids solids;
        karst_mask all = mask_all(true), blocked;
        solids_init(&solids, store);
        open = mask_without(&all, karst_solids_filter(&solids, chunk, place_index(at), &blocked));
    }
    karst_read_unlock(&store->view);
    return open;
}

static karst_result open_centres(void *context, karst_int3 brick, karst_mask *open) {
    flight *work = context;
    return karst_clearance_open(&work->clearance, brick, work->least, open);
}

// The clearest voxel centre near an end of the path that the ball can fly to from there.
static karst_result board(flight *work, karst_point end, karst_box *place) {
    karst_box near = karst_box_around(karst_voxel_of(end), 1);
    int32_t best = work->least - 1;
    FOR_EACH_IN_BOX (at, near) {
        int32_t clearance;
        TRY(karst_clearance_at(&work->clearance, at, &clearance));
        if (clearance > best && flies(work->store, work->desc, end, centre_of_voxel(at), false)) {
            best = clearance;
            *place = box_cube(at, 1);
        }
    }
    return best >= work->least ? KARST_OK : karst_path_fail_search(work->desc, false);
}

static karst_result find_chain(flight *work, karst_points *points) {
    const karst_path_desc *desc = work->desc;
    karst_heap *heap = work->store->heap;
    karst_box ends[2];
    TRY(board(work, desc->from, &ends[0]));
    TRY(board(work, desc->to, &ends[1]));
    TRY(karst_way_find(&work->way, open_centres, work, ends, desc->effort));
    if (work->way.outcome != WAY_FOUND) {
        return karst_path_fail_search(desc, work->way.outcome == WAY_TOO_FAR);
    }
    TRY(karst_way_trace(&work->way, ends[0].min, ends[1].min, &work->places));
    TRY(ARRAY_APPEND(heap, points, desc->from));
    for (size_t i = 0; i < work->places.count; i++) {
        TRY(ARRAY_APPEND(heap, points, centre_of_voxel(work->places.items[i])));
    }
    return ARRAY_APPEND(heap, points, desc->to);
}

static karst_result search(karst_store *store, const karst_path_desc *desc,
                           const karst_points *shunned, karst_points *points) {
    (void)shunned;
    enum { QUARTER = KARST_FIXED_ONE / QUARTERS, BRICK = KARST_BRICK_SIZE * KARST_FIXED_ONE };
    karst_body ball = karst_sphere_body(desc->radius);
    TRY(karst_path_check_end(store, &ball, desc->from, "start"));
    TRY(karst_path_check_end(store, &ball, desc->to, "goal"));
    flight work = {store, desc,
                   .least = (int32_t)((desc->radius * desc->radius - 1) / (QUARTER * QUARTER) + 1)};
    karst_clearance_init(&work.clearance, store->heap, passable, store,
                         (int32_t)((desc->radius + BRICK - 1) / BRICK * KARST_BRICK_SIZE));
    karst_way_init(&work.way, store->heap);
    karst_result result = find_chain(&work, points);
    ARRAY_RELEASE(store->heap, &work.places);
    karst_way_release(&work.way);
    karst_clearance_release(&work.clearance);
    return result;
}

const karst_gait karst_flying = {search, flies};
