// Paths for a character: A* over a grid of places to stand. Each step from one to the next is tried
// by the controller itself, so a path knows all its rules of ledges, slopes and headroom.
#include "base/map.h"
#include "base/queue.h"
#include "physics/body.h"
#include "physics/controller.h"
#include "physics/path.h"

enum { LEEWAY = KARST_FIXED_ONE / 32, COST_SHIFT = 4 };

typedef struct landing {
    karst_point foot;
    bool has_fallen; // By more than it steps down.
} landing;

// Drops a foot that fits to the ground, if that is within `drop`.
static bool find_ground(karst_store *store, const karst_path_desc *desc, karst_point *foot) {
    karst_body body = karst_cylinder_body(desc->walker->desc.radius, desc->walker->desc.height);
    karst_contact contact =
        karst_path_sweep(store, &body, *foot, (karst_point){0, -desc->drop - 1, 0});
    *foot = contact.position;
    return contact.outcome == KARST_CONTACT_HIT;
}

// Whether a foot would still have ground within a step if it were a little to any side.
static bool is_secure(karst_store *store, const karst_path_desc *desc, karst_point foot) {
    const karst_controller_desc *kind = &desc->walker->desc;
    karst_body thin =
        karst_cylinder_body(MAX(kind->radius - 2 * PATH_REACHED, kind->radius / 2), 1);
    karst_contact contact =
        karst_path_sweep(store, &thin, foot, (karst_point){0, -kind->step_height - 1, 0});
    return contact.outcome == KARST_CONTACT_HIT;
}

// Walks straight at a place, at full speed from the start. It fails if it is turned aside, slips,
// or passes so near a drop that it might or might not fall.
static bool walk(karst_store *store, const karst_path_desc *desc, karst_point from, karst_flat to,
                 landing *end) {
    const karst_controller_desc *kind = &desc->walker->desc;
    karst_flat way = {to.x - from.x, to.z - from.z};
    karst_fixed ticks = flat_length(way) * kind->tick_rate / kind->speed + 1;
    karst_character body = karst_character_at(from);
    body.flags = KARST_CHARACTER_GROUNDED;
    end->has_fallen = false;
    bool has_teetered = false;
    for (karst_fixed tick = 1; tick <= ticks; tick++) {
        karst_flat due = {from.x + way.x * tick / ticks, from.z + way.z * tick / ticks};
        body.velocity = (karst_point){(due.x - body.position.x) * kind->tick_rate, 0,
                                      (due.z - body.position.z) * kind->tick_rate};
        karst_character_input input =
            karst_walk((int32_t)(body.velocity.x * KARST_FULL_SPEED / kind->speed),
                       (int32_t)(body.velocity.z * KARST_FULL_SPEED / kind->speed), false);
        if (karst_controller_step(desc->walker, &body, &input) != KARST_OK ||
            (body.flags & ~(uint32_t)KARST_CHARACTER_GROUNDED) != 0 ||
            MAX(llabs(body.position.x - due.x), llabs(body.position.z - due.z)) > LEEWAY) {
            return false;
        }
        end->has_fallen |= !(body.flags & KARST_CHARACTER_GROUNDED);
        has_teetered = has_teetered || !is_secure(store, desc, body.position);
    }
    end->foot = flat_at_height(to, body.position.y);
    if (!find_ground(store, desc, &end->foot) ||
        from.y - end->foot.y > desc->drop + ticks * kind->step_height) {
        return false;
    }
    if (!end->has_fallen) {
        return !has_teetered;
    }
    body = karst_character_at(end->foot);
    karst_character_input still = karst_walk(0, 0, false);
    return is_secure(store, desc, end->foot) &&
           (karst_controller_step(desc->walker, &body, &still) == KARST_OK &&
            body.flags == KARST_CHARACTER_GROUNDED);
}

// A fall stays a short step of its own, which a character takes slowly and so lands where it
// should.
static bool walks(karst_store *store, const karst_path_desc *desc, karst_point from, karst_point to,
                  bool is_shortcut) {
    landing end;
    return walk(store, desc, from, flat_of(to), &end) && end.foot.y == to.y &&
           !(is_shortcut && end.has_fallen);
}

typedef struct place {
    karst_point foot;
    uint32_t before; // The place that it is best reached from.
    uint32_t cost;   // In 1/16 voxel.
    bool is_done;
} place;

typedef struct hike {
    karst_store *store;
    const karst_path_desc *desc;
    karst_point start, goal;
    const karst_points *shunned;
    karst_map places; // By their offsets from the start.
    karst_queue queue;
} hike;

static uint32_t cost_between(karst_point from, karst_point to) {
    karst_point way = point_between(from, to);
    karst_flat coarse = {way.x >> COST_SHIFT, way.z >> COST_SHIFT};
    return (uint32_t)(flat_length(coarse) + (llabs(way.y) >> COST_SHIFT) / 2);
}

static karst_result reach(hike *work, karst_point foot, uint32_t before, uint32_t cost) {
    for (size_t i = 0; i < work->shunned->count && work->places.count != 0; i++) {
        if (longest_part(point_between(foot, work->shunned->items[i])) == 0) {
            return KARST_OK;
        }
    }
    karst_point offset = point_between(work->start, foot);
    const int32_t key[4] = {(int32_t)offset.x, (int32_t)offset.y, (int32_t)offset.z};
    size_t known = work->places.count;
    place *found = karst_map_put(&work->places, key);
    if (!found) {
        return FAIL_MEMORY();
    }
    if (work->places.count == known && (found->is_done || found->cost <= cost)) {
        return KARST_OK;
    }
    *found = (place){foot, before, cost, false};
    // Trusting the estimate a little too much saves most of the search, for a slightly longer path.
    uint32_t estimate = cost_between(foot, work->goal);
    return queue_push(work->store->heap, &work->queue, cost + estimate + estimate / 4,
                      (uint32_t)map_index_of(&work->places, found));
}

static karst_result go_on_from(hike *work, uint32_t number) {
    const place from = *(const place *)map_value_at(&work->places, number);
    karst_fixed spacing = (karst_fixed)work->desc->spacing * KARST_FIXED_ONE;
    FOR_EACH_IN_BOX (step, ((karst_box){{-1, 0, -1}, {2, 1, 2}})) {
        karst_flat to = {from.foot.x + step.x * spacing, from.foot.z + step.z * spacing};
        landing end;
        if ((step.x != 0 || step.z != 0) && walk(work->store, work->desc, from.foot, to, &end) &&
            longest_part(point_between(work->start, end.foot)) <
                KARST_VOXELS(4 * KARST_MAX_PATH_SPAN)) {
            TRY(reach(work, end.foot, number, from.cost + cost_between(from.foot, end.foot)));
        }
    }
    return KARST_OK;
}

static karst_result retrace(const hike *work, uint32_t number, karst_points *points) {
    if (number != 0) {
        size_t steps = 0;
        for (uint32_t at = number; at != 0; steps++) {
            at = ((const place *)map_value_at(&work->places, at))->before;
        }
        TRY(ARRAY_RESERVE(work->store->heap, points, steps + 1));
        for (points->count = steps + 1; steps != 0; steps--) {
            const place *here = map_value_at(&work->places, number);
            points->items[steps] = here->foot;
            number = here->before;
        }
    }
    return ARRAY_APPEND(work->store->heap, points, work->goal);
}

static karst_result find_chain(hike *work, karst_points *points) {
    const karst_path_desc *desc = work->desc;
    TRY(ARRAY_APPEND(work->store->heap, points, work->start));
    TRY(reach(work, work->start, 0, 0));
    while (work->queue.count != 0 && work->places.count < desc->effort) {
        uint32_t number = queue_pop(&work->queue);
        place *here = map_value_at(&work->places, number);
        if (here->is_done) {
            continue;
        }
        here->is_done = true;
        karst_point left = point_between(here->foot, work->goal);
        if (MAX(llabs(left.x), llabs(left.z)) <= (karst_fixed)desc->spacing * KARST_FIXED_ONE &&
            walks(work->store, desc, here->foot, work->goal, false)) {
            return retrace(work, number, points);
        }
        TRY(go_on_from(work, number));
    }
    return karst_path_fail_search(desc, work->queue.count != 0);
}

static karst_result stand(karst_store *store, const karst_path_desc *desc, karst_point *foot,
                          const char *end) {
    karst_body body = karst_cylinder_body(desc->walker->desc.radius, desc->walker->desc.height);
    // A point on a slope's surface is a step too low for a flat foot.
    karst_point lifted = {foot->x, foot->y + desc->walker->desc.step_height, foot->z};
    karst_result result = karst_path_check_end(store, &body, *foot, end);
    if (result == KARST_ERROR_NOT_FOUND) {
        *foot = lifted;
        result = karst_path_check_end(store, &body, *foot, end);
    }
    TRY(result);
    return find_ground(store, desc, foot)
               ? KARST_OK
               : FAIL(KARST_ERROR_NOT_FOUND, "there is no ground under the path's %s", end);
}

static karst_result search(karst_store *store, const karst_path_desc *desc,
                           const karst_points *shunned, karst_points *points) {
    const karst_controller_desc *kind = &desc->walker->desc;
    if (kind->speed < (karst_fixed)LEEWAY * kind->tick_rate) {
        return FAIL(KARST_ERROR_ARGUMENT, "the path's walker is too slow: under 1/32 voxel a tick");
    }
    hike work = {store, desc, desc->from, .goal = desc->to, .shunned = shunned};
    TRY(stand(store, desc, &work.start, "start"));
    TRY(stand(store, desc, &work.goal, "goal"));
    karst_map_init(&work.places, store->heap, sizeof(place));
    karst_result result = find_chain(&work, points);
    karst_map_release(&work.places);
    ARRAY_RELEASE(store->heap, &work.queue);
    return result;
}

const karst_gait karst_walking = {search, walks};
