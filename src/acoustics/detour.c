// The air's rooms say whether there is a way round, and a search through its pieces finds one.
// After that the string is only dragged along and pulled at, until a better way is worth another
// search.
#include "acoustics/detour.h"

#include "base/error.h"
#include "base/point.h"

#include <string.h>

#define WIDE_OPEN 1.0F    // Metres. A narrower way lets less through.
#define STALE_METRES 3.0F // An end that has moved this far may have a better way.

enum {
    MOST_STAGES = 1 << 13,
    STAGES_A_CALL = 2, // What searches for a better way may cost, on average.
    SHORTEST_REST = 30,
    LONGEST_REST = 600,
    PULLS = 5,
    PULL_STRENGTHS = 3,
};

// The string, under the view lock. A leg is always looked along from the listener's end -----------

static void insert_point(karst_detour *detour, uint32_t at, karst_point point) {
    memmove(&detour->points[at + 1], &detour->points[at], (detour->count++ - at) * sizeof point);
    detour->points[at] = point;
}

static void remove_point(karst_detour *detour, uint32_t at) {
    memmove(&detour->points[at], &detour->points[at + 1],
            (--detour->count - at) * sizeof *detour->points);
}

static bool is_clear(const karst_store *store, const karst_detour *detour, uint32_t leg) {
    return karst_is_in_sight(store, detour->points[leg], detour->points[leg + 1]);
}

// An end that goes round a corner leaves its last place behind as one. False if the string breaks.
static bool drag_end(const karst_store *store, karst_detour *detour, bool is_source,
                     karst_point to) {
    uint32_t end = is_source ? detour->count - 1 : 0;
    karst_point from = detour->points[end];
    detour->points[end] = to;
    if (memcmp(&from, &to, sizeof to) == 0 || is_clear(store, detour, end - is_source)) {
        return true;
    }
    if (detour->count == DETOUR_POINTS) {
        return false;
    }
    insert_point(detour, is_source ? end : 1, from);
    return is_clear(store, detour, end);
}

static bool drag(const karst_store *store, karst_detour *detour, karst_point listener,
                 karst_point source) {
    for (uint32_t leg = 0; detour->checked != store->last_version && leg + 1 < detour->count;
         leg++) {
        if (!is_clear(store, detour, leg)) {
            return false;
        }
    }
    detour->checked = store->last_version;
    return drag_end(store, detour, false, listener) && drag_end(store, detour, true, source);
}

// Tries one way to shorten the string at a corner: without it, with it moved along either leg, or
// with it moved along an axis, as voxels' edges run.
static void pull(const karst_store *store, karst_detour *detour, uint32_t corner, uint32_t turn) {
    const karst_point before = detour->points[corner - 1], after = detour->points[corner + 1];
    const uint32_t kind = turn % PULLS;
    if (kind % 2 == 0 && karst_is_in_sight(store, before, after)) {
        remove_point(detour, corner);
        return;
    }
    karst_vector back = vector_between(detour->points[corner], before);
    karst_vector on = vector_between(detour->points[corner], after);
    karst_vector move = kind == 0 ? back : on;
    if (kind >= 2) {
        float behind = vector_length(back), ahead = vector_length(on);
        karst_vector chord = vector_mix(back, on, behind / (behind + ahead + 1e-6F));
        karst_vector axis = vector_along_axis((int)kind - 2, 1);
        move = vector_scale(axis, vector_dot(axis, chord));
    }
    float strength = 0.5F / (float)(1 << 2 * (turn / PULLS % PULL_STRENGTHS));
    karst_point tried = point_moved(detour->points[corner], vector_scale(move, strength));
    if (karst_is_in_sight(store, tried, after) && karst_is_in_sight(store, before, tried)) {
        detour->points[corner] = tried;
    }
}

// The listener hears the first corner, so that gets every other turn.
static void pull_next(const karst_store *store, karst_detour *detour) {
    if (detour->count > 2) {
        uint32_t turn = detour->turn++, corners = detour->count - 2;
        pull(store, detour, turn % 2 ? 1 + turn / 2 % corners : 1,
             turn % 2 ? turn / 2 / corners : turn / 2);
    }
}

// A new string ------------------------------------------------------------------------------------

// Leaps along a path of voxels, each time to a far one that is in sight. False if it winds too
// much.
static bool lay_string(const karst_store *store, const karst_places *places, karst_detour *detour) {
    detour->points[0] = detour->ends[0];
    detour->count = 1;
    for (size_t seen = 0; detour->count + 2 <= DETOUR_POINTS; seen++) {
        karst_point from = detour->points[detour->count - 1];
        for (size_t leap = 64; leap > 0; leap /= 2) {
            while (seen + leap < places->count &&
                   karst_is_in_sight(store, from, centre_of_voxel(places->items[seen + leap]))) {
                seen += leap;
            }
        }
        detour->points[detour->count++] = centre_of_voxel(places->items[seen]);
        if (seen + 1 == places->count) {
            detour->points[detour->count++] = detour->ends[1];
            return true;
        }
    }
    return false;
}

// The geometric mean of the air's two shortest spans along the axes, as a share of `widest`.
static float opening_at(const karst_store *store, karst_point at, float widest) {
    float product = 1, longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        float span =
            karst_walk_line(store, at, vector_along_axis(axis, 1), widest, NULL, NULL).distance +
            karst_walk_line(store, at, vector_along_axis(axis, -1), widest, NULL, NULL).distance;
        float share = clamp_float(span / widest, 0.01F, 1);
        product *= share;
        longest = MAX(longest, share);
    }
    return sqrtf(product / longest);
}

static void tighten(const karst_acoustics *acoustics, karst_detour *detour) {
    const karst_store *store = acoustics->store;
    for (uint32_t turn = 0; turn < PULLS * PULL_STRENGTHS; turn++) {
        for (uint32_t corner = detour->count - 2; corner > 0; corner--) {
            pull(store, detour, corner, turn);
        }
    }
    const float widest = WIDE_OPEN / acoustics->voxel_size;
    detour->opening = 1;
    for (uint32_t corner = 1; corner + 1 < detour->count; corner++) {
        karst_point at = detour->points[corner];
        karst_vector half = vector_scale(vector_between(at, detour->points[corner + 1]), 0.5F);
        // A corner may sit in a nook of a wide passage, so the middles of the legs are measured.
        at = corner + 2 < detour->count || corner > 1 ? point_moved(at, half) : at;
        float opening = opening_at(store, at, widest);
        detour->opening = MIN(detour->opening, opening);
    }
}

static karst_result open_air(void *air, karst_int3 brick, karst_mask *open) {
    *open = tracked_air(air, brick);
    return KARST_OK;
}

static float string_length(const karst_detour *detour) {
    float length = 0;
    for (uint32_t leg = 0; leg + 1 < detour->count; leg++) {
        length += vector_length(vector_between(detour->points[leg], detour->points[leg + 1]));
    }
    return length;
}

// Keeps the string that there is, unless the new one is clearly shorter.
static karst_result search(karst_acoustics *acoustics, karst_detour *detour) {
    const karst_int3 from = karst_voxel_of(detour->ends[0]), to = karst_voxel_of(detour->ends[1]);
    const karst_box ends[2] = {box_cube(from, 1), box_cube(to, 1)};
    karst_way *way = &acoustics->way;
    TRY(karst_way_find(way, open_air, acoustics->air, ends, MOST_STAGES));
    detour->rest = (uint32_t)MIN(SHORTEST_REST + way->stages.count / STAGES_A_CALL, LONGEST_REST);
    if (way->outcome == WAY_FOUND) {
        acoustics->places.count = 0;
        TRY(karst_way_trace(way, from, to, &acoustics->places));
        karst_detour fresh = *detour;
        karst_read_lock(&acoustics->store->view);
        if (lay_string(acoustics->store, &acoustics->places, &fresh)) {
            tighten(acoustics, &fresh);
            if (detour->count == 0 || string_length(&fresh) < 0.9F * string_length(detour)) {
                *detour = fresh;
            }
            detour->opening = MAX(detour->opening, fresh.opening);
        }
        karst_read_unlock(&acoustics->store->view);
    }
    detour->is_too_far = detour->count == 0;
    return KARST_OK;
}

karst_result karst_detour_follow(karst_acoustics *acoustics, karst_detour *detour,
                                 karst_point listener, karst_point source) {
    karst_store *store = acoustics->store;
    karst_read_lock(&store->view);
    const uint64_t version = store->last_version;
    if (detour->count != 0 && drag(store, detour, listener, source)) {
        pull_next(store, detour);
    } else {
        detour->count = 0;
    }
    karst_read_unlock(&store->view);

    float moved = vector_length(vector_between(detour->ends[0], listener)) +
                  vector_length(vector_between(detour->ends[1], source));
    bool is_stale = version != detour->version || moved * acoustics->voxel_size > STALE_METRES;
    detour->rest -= detour->rest > 0;
    if ((detour->count != 0 || detour->is_too_far) && (detour->rest > 0 || !is_stale)) {
        return KARST_OK;
    }
    bool is_connected;
    karst_result asked = karst_air_are_connected(acoustics->air, karst_voxel_of(listener),
                                                 karst_voxel_of(source), &is_connected);
    if (!is_connected) {
        detour->is_too_far = false;
        return asked == KARST_ERROR_NOT_LOADED ? KARST_OK : asked;
    }
    detour->ends[0] = listener;
    detour->ends[1] = source;
    detour->version = version;
    return search(acoustics, detour);
}

karst_result karst_detour_create(karst_acoustics *acoustics, karst_detour **detour) {
    REQUIRE(detour);
    *detour = NULL;
    REQUIRE(acoustics);
    *detour = karst_allocate_zeroed(acoustics->store->heap, sizeof **detour);
    if (!*detour) {
        return FAIL_MEMORY();
    }
    (*detour)->heap = acoustics->store->heap;
    return KARST_OK;
}

void karst_detour_destroy(karst_detour *detour) {
    if (detour) {
        karst_release(detour->heap, detour, sizeof *detour);
    }
}
