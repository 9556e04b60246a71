// A path's life: found as a chain of near points, straightened, followed, and checked after edits.
#include "physics/path.h"

#include "base/options.h"
#include "physics/body.h"
#include "physics/controller.h"
#include "voxel/cast.h"

enum {
    MOST_SPACING = 16,
    MOST_DROP = 1024,
    MOST_SHUNNED = 16,
    LONGEST_SHORTCUT = 256, // In points of the chain.
};

struct karst_path {
    karst_store *store;
    karst_path_desc desc;
    karst_points points;
    size_t next;      // The first that is still ahead.
    uint64_t version; // Of the store, when the path was last known to be good.
};

void karst_path_init(karst_path_desc *desc, size_t size) {
    const karst_path_desc defaults = {.drop = KARST_VOXELS(20), .spacing = 2, .effort = 200000};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result check_desc(const karst_store *store, const karst_path_desc *desc) {
    TRY(karst_point_check(desc->from, "the path's start"));
    TRY(karst_point_check(desc->to, "the path's goal"));
    if (longest_part(point_between(desc->from, desc->to)) > KARST_VOXELS(KARST_MAX_PATH_SPAN)) {
        return FAIL(KARST_ERROR_LIMIT, "a path spans at most %d voxels", KARST_MAX_PATH_SPAN);
    }
    if (desc->effort == 0 || desc->effort > KARST_MAX_PATH_EFFORT) {
        return FAIL(KARST_ERROR_LIMIT, "a path's effort is from 1 to %d", KARST_MAX_PATH_EFFORT);
    }
    if (desc->spacing == 0 || desc->spacing > MOST_SPACING || desc->drop < 0 ||
        desc->drop > KARST_VOXELS(MOST_DROP)) {
        return FAIL(KARST_ERROR_LIMIT,
                    "a walker's spacing is from 1 to %d voxels, and its drop 0 to %d", MOST_SPACING,
                    MOST_DROP);
    }
    if (desc->walker && desc->walker->store != store) {
        return FAIL(KARST_ERROR_ARGUMENT, "the path's walker belongs to another world");
    }
    if (!desc->walker &&
        (desc->radius <= 0 || desc->radius > KARST_VOXELS(KARST_MAX_FLYING_RADIUS))) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "a path needs a `walker`, or a `radius` of up to %d voxels",
                    KARST_MAX_FLYING_RADIUS);
    }
    return KARST_OK;
}

karst_contact karst_path_sweep(karst_store *store, const karst_body *body, karst_point from,
                               karst_point motion) {
    karst_read_lock(&store->view);
    karst_contact contact = karst_store_sweep(store, body, from, motion);
    karst_read_unlock(&store->view);
    return contact;
}

karst_result karst_path_check_end(karst_store *store, const karst_body *body, karst_point at,
                                  const char *end) {
    karst_contact contact = karst_path_sweep(store, body, at, (karst_point){0, 0, 0});
    if (contact.outcome == KARST_CONTACT_UNLOADED) {
        return FAIL(KARST_ERROR_NOT_LOADED, "the path's %s is not loaded", end);
    }
    return contact.outcome == KARST_CONTACT_NONE
               ? KARST_OK
               : FAIL(KARST_ERROR_NOT_FOUND, "the body does not fit at the path's %s", end);
}

karst_result karst_path_fail_search(const karst_path_desc *desc, bool is_spent) {
    return is_spent
               ? FAIL(KARST_ERROR_LIMIT, "no path was found within an effort of %u", desc->effort)
               : FAIL(KARST_ERROR_NOT_FOUND, "there is no path through what is loaded");
}

static const karst_gait *gait_of(const karst_path_desc *desc) {
    return desc->walker ? &karst_walking : &karst_flying;
}

static uint64_t version_of(karst_store *store) {
    karst_read_lock(&store->view);
    uint64_t version = store->last_version;
    karst_read_unlock(&store->view);
    return version;
}

// From each point that is kept, goes as far along the chain as a straight line does.
static void straighten(karst_store *store, const karst_path_desc *desc, karst_points *chain) {
    karst_point *points = chain->items;
    size_t kept = 1;
    for (size_t at = 0; at + 1 < chain->count;) {
        size_t reached = at + 1;
        for (size_t leap = LONGEST_SHORTCUT / 2; leap != 0; leap /= 2) {
            size_t target = MIN(reached + leap, chain->count - 1);
            if (target != reached &&
                gait_of(desc)->passes(store, desc, points[kept - 1], points[target], true)) {
                reached = target;
            }
        }
        points[kept++] = points[at = reached];
    }
    chain->count = kept;
}

// Steers a character along a new path, as a game would, and gives the point that it fails to reach,
// or their count. On rough ground its speed and its exact line can matter.
static size_t rehearse(karst_path trial) {
    enum { PATIENCE_SECONDS = 4 };
    const karst_controller *walker = trial.desc.walker;
    karst_character body = karst_character_at(trial.points.items[0]);
    karst_character_input input = karst_walk(0, 0, false);
    for (size_t goal = trial.next; karst_path_advance(&trial, body.position); goal = trial.next) {
        karst_fixed length =
            longest_part(point_between(body.position, trial.points.items[trial.next]));
        karst_fixed ticks =
            (2 * length / walker->desc.speed + PATIENCE_SECONDS) * walker->desc.tick_rate;
        for (; trial.next == goal; ticks--) {
            if (ticks == 0 || karst_path_steer(&trial, &body, &input) != KARST_OK ||
                karst_controller_step(walker, &body, &input) != KARST_OK) {
                return goal;
            }
        }
    }
    return trial.points.count;
}

static karst_result search_until_walked(karst_path *trial, karst_points *shunned) {
    while (shunned->count < MOST_SHUNNED) {
        trial->points.count = 0;
        TRY(gait_of(&trial->desc)->search(trial->store, &trial->desc, shunned, &trial->points));
        straighten(trial->store, &trial->desc, &trial->points);
        size_t count = trial->points.count, missed = trial->desc.walker ? rehearse(*trial) : count;
        if (missed == count) {
            return KARST_OK;
        }
        TRY(ARRAY_APPEND(trial->store->heap, shunned, trial->points.items[MIN(missed, count - 2)]));
    }
    return karst_path_fail_search(&trial->desc, false);
}

static karst_result plan(karst_path *path, karst_point from) {
    karst_path trial = {path->store, path->desc, .next = 1, .version = version_of(path->store)};
    karst_points shunned = {0};
    trial.desc.from = from;
    TRY(check_desc(path->store, &trial.desc));
    karst_result result = search_until_walked(&trial, &shunned);
    ARRAY_RELEASE(path->store->heap, &shunned);
    karst_points *unused = result == KARST_OK ? &path->points : &trial.points;
    ARRAY_RELEASE(path->store->heap, unused);
    *path = result == KARST_OK ? trial : *path;
    return result;
}

karst_result karst_path_make(karst_store *store, const karst_path_desc *desc, karst_path **path) {
    karst_path_desc whole = karst_path_defaults();
    TRY(karst_options_read(&whole, sizeof whole, desc, "karst_path_desc"));
    karst_path *made = karst_allocate(store->heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    *made = (karst_path){.store = store, .desc = whole};
    karst_result result = plan(made, whole.from);
    *path = result == KARST_OK ? made : NULL;
    karst_path_destroy(result == KARST_OK ? NULL : made);
    return result;
}

void karst_path_destroy(karst_path *path) {
    if (path) {
        ARRAY_RELEASE(path->store->heap, &path->points);
        karst_release(path->store->heap, path, sizeof *path);
    }
}

const karst_point *karst_path_points(const karst_path *path, size_t *count) {
    *count = path->points.count - path->next;
    return path->points.items + path->next;
}

bool karst_path_advance(karst_path *path, karst_point position) {
    bool is_sound = karst_point_check(position, "the position") == KARST_OK;
    for (; is_sound && path->next < path->points.count; path->next++) {
        karst_point left = point_between(position, path->points.items[path->next]);
        // A walker that is a little to one side may stand a step higher or lower.
        left.y =
            path->desc.walker && llabs(left.y) <= path->desc.walker->desc.step_height ? 0 : left.y;
        if (longest_part(left) > PATH_REACHED) {
            break;
        }
    }
    return path->next < path->points.count;
}

karst_result karst_path_steer(karst_path *path, const karst_character *character,
                              karst_character_input *input) {
    REQUIRE(path);
    REQUIRE(path->desc.walker);
    TRY(karst_step_check(character, input));
    const karst_controller_desc *desc = &path->desc.walker->desc;
    input->x = input->z = 0;
    input->jump = false;
    if (!karst_path_advance(path, character->position) || desc->speed == 0) {
        return KARST_OK;
    }
    karst_point left = point_between(character->position, path->points.items[path->next]);
    karst_flat heading = {left.x, left.z};
    while (longest_part((karst_point){heading.x, 0, heading.z}) > KARST_VOXELS(1024)) {
        heading = (karst_flat){heading.x / 2, heading.z / 2};
    }
    // No faster than it can stop from, with time to spare.
    karst_fixed distance = flat_length(heading);
    karst_fixed speed = MIN(desc->speed, root_of(desc->acceleration * distance));
    speed = MIN(speed, distance * desc->tick_rate / 2);
    if (distance != 0) {
        heading = flat_resize(heading, speed * KARST_FULL_SPEED / desc->speed);
        input->x = (int32_t)heading.x;
        input->z = (int32_t)heading.z;
    }
    return KARST_OK;
}

karst_result karst_path_update(karst_path *path, karst_point position, bool *changed) {
    REQUIRE(path);
    uint64_t version = version_of(path->store);
    const karst_point *points = path->points.items;
    size_t good = version == path->version ? path->points.count : path->next;
    while (good < path->points.count &&
           gait_of(&path->desc)
               ->passes(path->store, &path->desc, points[good - 1], points[good], false)) {
        good++;
    }
    bool is_good = good == path->points.count;
    karst_result result = is_good ? KARST_OK : plan(path, position);
    path->version = is_good ? version : path->version;
    if (changed) {
        *changed = !is_good && result == KARST_OK;
    }
    return result;
}
