// Sweeps. Each coordinate only grows or only shrinks along a line, so a run of its steps lies in
// the box between the run's ends, and one overlap test of that box clears them all. A run that
// fails is halved, down to one step, for which the test is exact.
#include "physics/body.h"

#include "base/error.h"
#include "base/point.h"
#include "physics/vector.h"
#include "voxel/cast.h"

// Longer runs would pay for the corners of their boxes.
enum { LONGEST_RUN = 32 * KARST_FIXED_ONE };

typedef struct line {
    karst_point from, motion;
    int64_t steps;
} line;

karst_result karst_motion_check(karst_point from, karst_point motion) {
    TRY(karst_point_check(from, "the body's position"));
    const karst_fixed limit = voxel_start(KARST_MAX_SWEEP);
    if (MIN(motion.x, MIN(motion.y, motion.z)) < -limit ||
        MAX(motion.x, MAX(motion.y, motion.z)) > limit) {
        return FAIL(KARST_ERROR_LIMIT, "the sweep is longer than the limit of %d voxels",
                    KARST_MAX_SWEEP);
    }
    karst_point to = point_add(from, motion);
    return karst_point_check(to, "the sweep's end");
}

static karst_point line_at(const line *path, int64_t step) {
    return (karst_point){path->from.x + divide_nearest(path->motion.x * step, path->steps),
                         path->from.y + divide_nearest(path->motion.y * step, path->steps),
                         path->from.z + divide_nearest(path->motion.z * step, path->steps)};
}

// The number of steps that are clear, given that the start is.
static int64_t clear_steps(karst_solids *solids, const karst_body *body, const line *path) {
    int64_t done = 0;
    int64_t doubted = 0; // The end of the last run that failed. Runs grow again once past it.
    for (int64_t run = LONGEST_RUN; run > 0 && done < path->steps;) {
        run = MIN(run, path->steps - done);
        karst_bulk bulk = karst_bulk_of(body, line_at(path, done + 1), line_at(path, done + run));
        karst_int3 voxel;
        if (karst_bulk_overlap(solids, &bulk, false, &voxel) != KARST_CONTACT_NONE) {
            doubted = done + run;
            run /= 2;
        } else {
            done += run;
            run = done < doubted ? (doubted - done + 1) / 2 : MIN(2 * run, LONGEST_RUN);
        }
    }
    return done;
}

// From the nearest point of a voxel to a coordinate.
static karst_fixed offset_from(int32_t voxel, karst_fixed coordinate) {
    return coordinate - MIN(MAX(coordinate, voxel_start(voxel)), voxel_start(voxel + 1));
}

// The normal of a contact that began when the body moved by `nudge`, along one axis.
static karst_int3 normal_at(const karst_body *body, const karst_contact *contact,
                            karst_point nudge) {
    karst_point away = {-nudge.x, -nudge.y, -nudge.z};
    bool sphere = body->shape == KARST_BODY_SPHERE;
    if (sphere || (body->shape == KARST_BODY_CYLINDER && nudge.y == 0)) {
        away = (karst_point){offset_from(contact->voxel.x, contact->position.x),
                             sphere ? offset_from(contact->voxel.y, contact->position.y) : 0,
                             offset_from(contact->voxel.z, contact->position.z)};
    }
    // The root is taken of a magnified vector, to keep its fraction.
    const int64_t scale = KARST_NORMAL_ONE;
    int64_t length = root_of((flat_square(flat_of(away)) + away.y * away.y) * scale * scale);
    return (karst_int3){(int32_t)divide_nearest(away.x * scale * KARST_NORMAL_ONE, length),
                        (int32_t)divide_nearest(away.y * scale * KARST_NORMAL_ONE, length),
                        (int32_t)divide_nearest(away.z * scale * KARST_NORMAL_ONE, length)};
}

// Finds what stops the step to `next`. The step is made along y, then x, then z, so that the seam
// between two voxels of one surface never gives the normal.
static void describe_stop(karst_solids *solids, const karst_body *body, karst_point next,
                          karst_contact *contact) {
    karst_point last = contact->position;
    const karst_point stages[] = {last, {last.x, next.y, last.z}, {next.x, next.y, last.z}, next};
    for (size_t i = 1; i < COUNT_OF(stages); i++) {
        karst_bulk bulk = karst_bulk_of(body, stages[i], stages[i]);
        karst_contact_outcome outcome = karst_bulk_overlap(solids, &bulk, true, &contact->voxel);
        if (outcome != KARST_CONTACT_NONE) {
            karst_point nudge = point_between(stages[i - 1], stages[i]);
            contact->outcome = outcome == KARST_CONTACT_INSIDE ? KARST_CONTACT_HIT : outcome;
            contact->normal = normal_at(body, contact, nudge);
            return;
        }
    }
}

karst_contact karst_store_sweep(const karst_store *store, const karst_body *body, karst_point from,
                                karst_point motion) {
    karst_solids solids;
    solids_init(&solids, store);
    karst_contact contact = {.position = from};
    karst_bulk start = karst_bulk_of(body, from, from);
    contact.outcome = karst_bulk_overlap(&solids, &start, false, &contact.voxel);
    line path = {from, motion, longest_part(motion)};
    if (contact.outcome == KARST_CONTACT_NONE && path.steps > 0) {
        int64_t done = clear_steps(&solids, body, &path);
        contact.position = line_at(&path, done);
        if (done < path.steps) {
            describe_stop(&solids, body, line_at(&path, done + 1), &contact);
        }
    }
    if (contact.outcome == KARST_CONTACT_HIT || contact.outcome == KARST_CONTACT_INSIDE) {
        karst_int3 chunk = int3_shift_down(contact.voxel, CHUNK_SHIFT);
        contact.material = chunk_get(solids_chunk(&solids, chunk), contact.voxel);
    }
    return contact;
}
