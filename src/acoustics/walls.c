// Finding walls, the nearest first. A plane is never moved once it is found, because the noise of
// fitting it again would make its echo's pitch wobble.
#include "acoustics/walls.h"

#define FLAT_TOLERANCE 0.02F  // In voxels.
#define ROUGH_TOLERANCE 0.15F // Of the plane's distance.
#define FIT_COSINE 0.8F       // Of the cone of rays that a rough plane is fitted to.
#define FACING_COSINE 0.6F    // Of the cone in which rays that pass a plane count as holes in it.
#define COVER_TO_FIND 0.5F
#define COVER_TO_KEEP 0.3F

enum { HITS_TO_FIND = 4, HITS_TO_KEEP = 3, MOST_TRIES = 16 };

typedef struct search {
    const karst_fan *fan;
    bool is_free[FAN_RAYS]; // It hit something, and no plane has claimed it.
} search;

typedef struct support {
    uint8_t rays[FAN_RAYS]; // The free ones that end on a plane.
    uint32_t count;
    float cover; // The share of the plane that is not holes.
} support;

static support find_support(const search *work, const karst_plane *plane) {
    const karst_fan *fan = work->fan;
    const float height = plane_height(plane, fan->origin);
    const float tolerance = plane->is_flat ? FLAT_TOLERANCE : ROUGH_TOLERANCE * height + 1;
    support found = {0};
    uint32_t holes = 0;
    for (uint32_t i = 0; i < FAN_RAYS && height > 0; i++) {
        float facing = -vector_dot(plane->normal, fan->directions[i]);
        float beyond = facing * fan->ends[i].distance - height;
        found.rays[found.count] = (uint8_t)i;
        found.count += work->is_free[i] & (fabsf(beyond) <= tolerance);
        holes += (facing > FACING_COSINE) & (beyond > tolerance);
    }
    found.cover = (float)found.count / (float)MAX(found.count + holes, 1);
    return found;
}

static void claim(search *work, karst_plane *plane, const support *found) {
    float kept = 0;
    for (uint32_t i = 0; i < found->count; i++) {
        work->is_free[found->rays[i]] = false;
        kept += 1 - work->fan->absorption[found->rays[i]][1];
    }
    plane->reflection = found->cover * sqrtf(kept / (float)found->count);
}

static karst_plane flat_plane(const karst_fan *fan, size_t seed) {
    const karst_border *end = &fan->ends[seed];
    karst_vector axis = vector_along_axis(end->axis, 1);
    return (karst_plane){
        .through = point_moved(fan->origin, vector_scale(fan->directions[seed], end->distance)),
        .normal = vector_scale(axis, vector_dot(axis, fan->directions[seed]) > 0 ? -1 : 1),
        .is_flat = true};
}

// On a plane, the inverse of a ray's length is linear in its direction. This solves for that by
// least squares, drawn slightly towards a plane that faces the seed so that there is an answer.
static karst_plane rough_plane(const search *work, size_t seed) {
    const karst_fan *fan = work->fan;
    const float pull = 0.01F, nearest = fan->ends[seed].distance;
    karst_vector rows[3] = {{pull, 0, 0}, {0, pull, 0}, {0, 0, pull}};
    karst_vector sum = vector_scale(fan->directions[seed], pull / nearest);
    for (size_t i = 0; i < FAN_RAYS; i++) {
        karst_vector ray = fan->directions[i];
        if (vector_dot(ray, fan->directions[seed]) > FIT_COSINE && work->is_free[i] &&
            fan->ends[i].distance < 2 * nearest) {
            rows[0] = vector_add(rows[0], vector_scale(ray, ray.x));
            rows[1] = vector_add(rows[1], vector_scale(ray, ray.y));
            rows[2] = vector_add(rows[2], vector_scale(ray, ray.z));
            sum = vector_add(sum, vector_scale(ray, 1 / fan->ends[i].distance));
        }
    }
    karst_vector slope = {vector_dot(sum, vector_cross(rows[1], rows[2])),
                          vector_dot(sum, vector_cross(rows[2], rows[0])),
                          vector_dot(sum, vector_cross(rows[0], rows[1]))};
    slope = vector_scale(slope, 1 / vector_dot(rows[0], vector_cross(rows[1], rows[2])));
    karst_vector foot = vector_scale(slope, 1 / vector_dot(slope, slope));
    return (karst_plane){.through = point_moved(fan->origin, foot),
                         .normal = vector_scale(vector_unit(slope), -1)};
}

// FAN_RAYS if there is none.
static size_t nearest_free(const search *work) {
    size_t nearest = FAN_RAYS;
    float least = INFINITY;
    for (size_t i = 0; i < FAN_RAYS; i++) {
        if (work->is_free[i] && work->fan->ends[i].distance < least) {
            least = work->fan->ends[i].distance;
            nearest = i;
        }
    }
    return nearest;
}

// Uses up the seed, and what lies with it, even if they make no wall.
static bool grow_plane(search *work, size_t seed, karst_plane *plane) {
    karst_plane flat = flat_plane(work->fan, seed), rough = rough_plane(work, seed);
    support on_flat = find_support(work, &flat), on_rough = find_support(work, &rough);
    bool is_flat = on_flat.cover >= COVER_TO_FIND && 3 * on_flat.count >= on_rough.count;
    const support *found = is_flat ? &on_flat : &on_rough;
    *plane = is_flat ? flat : rough;
    work->is_free[seed] = false;
    if (found->count > 0) {
        claim(work, plane, found);
    }
    return found->count >= HITS_TO_FIND && found->cover >= COVER_TO_FIND;
}

void karst_echo_walls_follow(karst_echo_walls *walls, const karst_fan *fan) {
    search work = {.fan = fan};
    for (size_t i = 0; i < FAN_RAYS; i++) {
        work.is_free[i] = fan_hit(fan, i);
    }
    for (karst_plane *plane = walls->planes; plane < walls->planes + KARST_MAX_WALLS; plane++) {
        support found = plane->id != 0 ? find_support(&work, plane) : (support){0};
        if (found.count >= HITS_TO_KEEP && found.cover >= COVER_TO_KEEP) {
            claim(&work, plane, &found);
        } else {
            plane->id = 0;
        }
    }
    uint32_t tries = 0;
    for (karst_plane *plane = walls->planes; plane < walls->planes + KARST_MAX_WALLS; plane++) {
        for (; plane->id == 0 && tries < MOST_TRIES; tries++) {
            size_t seed = nearest_free(&work);
            if (seed < FAN_RAYS && grow_plane(&work, seed, plane)) {
                plane->id = walls->last_id = walls->last_id % UINT32_MAX + 1;
            }
        }
    }
}
