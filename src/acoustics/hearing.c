// How much of a source reaches a listener: through what lies between them, and round it.
#include "acoustics/detour.h"

#include "base/error.h"
#include "base/options.h"
#include "voxel/cast.h"

#define PROBE_SPREAD 0.4F // Metres from the straight line, at its middle.
#define INAUDIBLE 16.0F   // A loss in nepers of energy: 69 dB.
#define SHADOW_EDGE 0.5F  // The gain where a source is only just hidden.

enum { PROBES = 7 };

// What a radian of turning takes from each band.
static const float bend_losses[KARST_BANDS] = {0.15F, 0.4F, 1};

typedef struct probe {
    const karst_materials *materials;
    karst_material known;                                // The last that was not air,
    float at_face[KARST_BANDS], in_a_metre[KARST_BANDS]; // and its losses.
    float metres_a_voxel;                                // Along the straight line.
    karst_material inside;
    float entered; // Where that run began.
    float losses[KARST_BANDS];
    bool is_blocked;
} probe;

static float loss_of(float share) {
    return -logf(MAX(share, 1e-30F));
}

// Says whether any sound is left.
static bool end_run(probe *ray, float distance) {
    float metres = ray->inside != KARST_AIR ? (distance - ray->entered) * ray->metres_a_voxel : 0;
    float least = INAUDIBLE;
    ray->entered = distance;
    for (size_t band = 0; band < KARST_BANDS; band++) {
        ray->losses[band] += MAX(metres, 0) * ray->in_a_metre[band];
        least = MIN(least, ray->losses[band]);
    }
    return least < INAUDIBLE;
}

static bool begin_run(void *context, karst_material material, float distance) {
    probe *ray = context;
    bool is_audible = end_run(ray, distance);
    bool is_new = material != KARST_AIR && material != ray->inside;
    ray->inside = material;
    if (is_new && material != ray->known) {
        const karst_material_desc *desc = &material_entry(ray->materials, material)->desc;
        for (size_t band = 0; band < KARST_BANDS; band++) {
            ray->at_face[band] = loss_of(1 - desc->absorption[band]);
            ray->in_a_metre[band] = loss_of(desc->transmission[band]);
        }
        ray->known = material;
    }
    for (size_t band = 0; is_new && band < KARST_BANDS; band++) {
        ray->losses[band] += ray->at_face[band];
    }
    ray->is_blocked |= is_new;
    return is_audible;
}

// Adds the energy that passes along a line that is bent at its middle, so that no probe starts in
// the floor or beyond a wall.
static karst_result send_probe(const karst_store *store, probe *ray, const karst_point points[3],
                               float metres, float *energy) {
    ray->inside = KARST_AIR;
    ray->losses[0] = ray->losses[1] = ray->losses[2] = 0;
    for (size_t leg = 0; leg < 2; leg++) {
        karst_vector span = vector_between(points[leg], points[leg + 1]);
        float length = vector_length(span);
        ray->metres_a_voxel = metres / 2 / MAX(length, 1e-3F);
        ray->entered = 0;
        // A walk tells of no border if it starts in air.
        ray->inside = ray->inside != KARST_AIR && karst_is_in_sight(store, points[leg], points[leg])
                          ? KARST_AIR
                          : ray->inside;
        karst_border end =
            karst_walk_line(store, points[leg], vector_unit(span), length, begin_run, ray);
        if (!end_run(ray, end.distance)) {
            return KARST_OK;
        }
        if (end.outcome == KARST_RAY_UNLOADED) {
            return karst_fail_not_loaded(chunk_key(end.chunk, 0));
        }
    }
    for (size_t band = 0; band < KARST_BANDS; band++) {
        energy[band] += ray->losses[band] > 0 ? expf(-ray->losses[band]) : 1;
    }
    return KARST_OK;
}

// Hold the view lock. `is_hidden` tells of the middle probe.
static karst_result hear_through(const karst_acoustics *acoustics, karst_point listener,
                                 karst_point source, karst_hearing *hearing, bool *is_hidden) {
    static const float hexagon[PROBES][2] = {{0, 0},          {1, 0},  {0.5F, 0.866F},
                                             {-0.5F, 0.866F}, {-1, 0}, {-0.5F, -0.866F},
                                             {0.5F, -0.866F}};
    const karst_vector span = vector_between(listener, source), ahead = vector_unit(span);
    const float spread = MIN(PROBE_SPREAD, hearing->distance / 4) / acoustics->voxel_size;
    const karst_vector side =
        vector_unit(vector_cross(ahead, vector_along_axis(fabsf(ahead.y) < 0.99F ? 1 : 0, 1)));
    const karst_vector up = vector_cross(side, ahead);
    probe ray = {.materials = &acoustics->store->materials};
    float energy[KARST_BANDS] = {0}, count = 0;
    for (size_t i = 0; i < PROBES; i++) {
        karst_vector aside = vector_add(vector_scale(side, spread * hexagon[i][0]),
                                        vector_scale(up, spread * hexagon[i][1]));
        karst_point middle = point_moved(listener, vector_add(vector_scale(span, 0.5F), aside));
        karst_result result =
            send_probe(acoustics->store, &ray, (karst_point[]){listener, middle, source},
                       hearing->distance, energy);
        if (i == 0) {
            TRY(result);
            *is_hidden = ray.is_blocked;
        }
        count += result == KARST_OK ? 1 : 0;
    }
    for (size_t band = 0; band < KARST_BANDS; band++) {
        hearing->through[band] = sqrtf(energy[band] / count);
    }
    return KARST_OK;
}

static void hear_around(const karst_detour *detour, float voxel_size, karst_hearing *hearing) {
    float length = 0, turned = 0;
    karst_vector heading = {0};
    for (uint32_t leg = 0; leg + 1 < detour->count; leg++) {
        karst_vector span = vector_between(detour->points[leg], detour->points[leg + 1]);
        length += vector_length(span) * voxel_size;
        // The chord stands in for the angle, and lets a leg of no length count for nothing.
        karst_vector next = vector_unit(vector_add(span, heading));
        turned += leg > 0 ? vector_length(vector_subtract(next, heading)) : 0;
        heading = next;
    }
    hearing->detour_length = MAX(length, hearing->distance);
    hearing->mouth = detour->points[1];
    float gain = SHADOW_EDGE * detour->opening * hearing->distance / MAX(length, 1e-3F);
    for (size_t band = 0; band < KARST_BANDS; band++) {
        hearing->around[band] = MIN(gain, SHADOW_EDGE) / (1 + bend_losses[band] * turned);
    }
    // Ears find a direction from the middle band more than from the low one.
    float around = hearing->around[1] * hearing->around[1];
    hearing->detour_share = around / (around + hearing->through[1] * hearing->through[1] + 1e-20F);
}

karst_result karst_acoustics_hear(karst_acoustics *acoustics, karst_point listener,
                                  karst_point source, karst_detour *detour,
                                  karst_hearing *hearing) {
    REQUIRE(acoustics);
    karst_hearing whole;
    TRY(karst_options_read(&whole, sizeof whole, hearing, "karst_hearing"));
    TRY(karst_point_check(listener, "the listener"));
    TRY(karst_point_check(source, "the source"));
    const karst_vector span = vector_between(listener, source);
    const float distance = vector_length(span) * acoustics->voxel_size;
    whole = (karst_hearing){.distance = distance, .detour_length = distance, .mouth = source};
    bool is_hidden = false;
    if (distance == 0) { // Nothing lies between them, even where nothing is loaded.
        whole.through[0] = whole.through[1] = whole.through[2] = 1;
    } else if (vector_length(span) < KARST_MAX_REACH) {
        karst_read_lock(&acoustics->store->view);
        karst_result result = hear_through(acoustics, listener, source, &whole, &is_hidden);
        karst_read_unlock(&acoustics->store->view);
        TRY(result);
    }
    if (detour && is_hidden) {
        TRY(karst_detour_follow(acoustics, detour, listener, source));
    } else if (detour) {
        detour_straighten(detour, listener, source);
    }
    if (detour && is_hidden && detour->count != 0) {
        hear_around(detour, acoustics->voxel_size, &whole);
    }
    for (size_t band = 0; band < KARST_BANDS; band++) {
        whole.gain[band] = MAX(whole.through[band], whole.around[band]);
    }
    karst_vector mouth = vector_unit(vector_between(listener, whole.mouth));
    vector_store(whole.direction,
                 vector_unit(vector_mix(vector_unit(span), mouth, whole.detour_share)));
    karst_options_write(hearing, hearing->size, &whole, sizeof whole);
    return KARST_OK;
}
