// A chamber's size, from the ends of the fan, and the decay and the level of its tail.
#include "acoustics/acoustics.h"

#include "base/error.h"
#include "base/options.h"
#include "voxel/cast.h"

#define OPEN_SKY 0.4F // With this share of the rays lost there is no tail. Level ground loses half.
#define NEPERS_IN_60_DB 13.815511F // Of energy.

// Gives each ray's length in metres. An opening counts as a window at the walls' mean distance.
static void measure_rays(const karst_acoustics *acoustics, karst_chamber *chamber, float *lengths) {
    const karst_fan *fan = &acoustics->fan;
    float sum = 0;
    uint32_t hits = 0;
    for (size_t i = 0; i < FAN_RAYS; i++) {
        sum += fan_hit(fan, i) ? fan->ends[i].distance : 0;
        hits += fan_hit(fan, i);
        chamber->unloaded += fan->ends[i].outcome == KARST_RAY_UNLOADED ? 1.0F / FAN_RAYS : 0;
    }
    chamber->openness = 1 - (float)hits / FAN_RAYS;
    for (size_t i = 0; i < FAN_RAYS; i++) {
        float voxels = fan_hit(fan, i) ? fan->ends[i].distance : sum / (float)MAX(hits, 1);
        lengths[i] = MAX(voxels, 0.5F) * acoustics->voxel_size;
    }
}

// The rays' ends make a mesh, which unlike the voxels' faces has no steps, and which spans a floor
// that few rays graze. It cuts corners, so it gives only the ratio of surface to volume. `areas`
// receives each ray's share of the surface.
static void measure_size(const karst_fan *fan, const float *lengths, karst_chamber *chamber,
                         float *areas) {
    float volume = 0, surface = 0;
    for (size_t i = 0; i < FAN_TRIANGLES; i++) {
        const uint8_t *rays = fan->triangles[i];
        karst_vector a = vector_scale(fan->directions[rays[0]], lengths[rays[0]]);
        karst_vector b = vector_scale(fan->directions[rays[1]], lengths[rays[1]]);
        karst_vector c = vector_scale(fan->directions[rays[2]], lengths[rays[2]]);
        karst_vector normal = vector_cross(vector_subtract(b, a), vector_subtract(c, a));
        float area = vector_length(normal) / 2;
        volume += fabsf(vector_dot(normal, a)) / 6;
        surface += area;
        for (size_t corner = 0; corner < 3; corner++) {
            areas[rays[corner]] += area / 3;
        }
    }
    for (size_t i = 0; i < FAN_RAYS; i++) {
        areas[i] /= surface;
        chamber->volume += (float)(4 * PI / 3 / FAN_RAYS) * lengths[i] * lengths[i] * lengths[i];
    }
    chamber->free_path = 4 * volume / surface;
    chamber->surface = 4 * chamber->volume / chamber->free_path;
}

static void measure_band(const karst_fan *fan, const float *areas, size_t band,
                         karst_chamber *chamber) {
    float walls = 0, absorbed = 0;
    for (size_t i = 0; i < FAN_RAYS; i++) {
        walls += fan_hit(fan, i) ? areas[i] : 0;
        absorbed += fan_hit(fan, i) ? areas[i] * fan->absorption[i][band] : 0;
    }
    chamber->absorption[band] = walls > 0 ? absorbed / walls : 0;
    if (chamber->openness >= OPEN_SKY) {
        return;
    }
    // Eyring: sound keeps this share of its energy each time that it has gone the free path.
    float kept = clamp_float(walls - absorbed, 1e-9F, 1 - 1e-6F);
    float seconds = chamber->free_path / KARST_SPEED_OF_SOUND;
    chamber->decay[band] = clamp_float(NEPERS_IN_60_DB * seconds / -logf(kept),
                                       KARST_SHORTEST_DECAY, KARST_LONGEST_DECAY);
    kept = MIN(kept, expf(-NEPERS_IN_60_DB * seconds / KARST_LONGEST_DECAY));
    chamber->tail[band] = (float)(16 * PI) * kept * kept / (chamber->surface * (1 - kept)) *
                          (1 - chamber->openness / OPEN_SKY);
}

static karst_chamber measure(karst_acoustics *acoustics) {
    const karst_fan *fan = &acoustics->fan;
    karst_chamber chamber = {.listener = fan->origin};
    float lengths[FAN_RAYS], areas[FAN_RAYS] = {0};
    measure_rays(acoustics, &chamber, lengths);
    measure_size(fan, lengths, &chamber, areas);
    for (size_t band = 0; band < KARST_BANDS; band++) {
        measure_band(fan, areas, band, &chamber);
    }
    karst_echo_walls_follow(&acoustics->walls, fan);
    for (size_t i = 0; i < KARST_MAX_WALLS; i++) {
        const karst_plane *plane = &acoustics->walls.planes[i];
        if (plane->id != 0) {
            chamber.walls[i] =
                (karst_wall){.id = plane->id,
                             .distance = plane_height(plane, fan->origin) * acoustics->voxel_size,
                             .reflection = plane->reflection};
            vector_store(chamber.walls[i].normal, plane->normal);
        }
    }
    return chamber;
}

karst_result karst_acoustics_measure(karst_acoustics *acoustics, karst_point listener,
                                     karst_chamber *chamber) {
    REQUIRE(acoustics);
    karst_chamber ignored;
    TRY(karst_options_read(&ignored, sizeof ignored, chamber, "karst_chamber"));
    TRY(karst_point_check(listener, "the listener"));
    // Or the tracker would hold on to chunks that have long been unloaded.
    TRY(acoustics->air->is_following ? karst_air_update(acoustics->air) : KARST_OK);
    bool is_in_air = cast_to_earshot(acoustics, listener);
    if (is_in_air) {
        acoustics->chamber = measure(acoustics);
    }
    acoustics->chamber.is_current = is_in_air;
    karst_options_write(chamber, chamber->size, &acoustics->chamber, sizeof acoustics->chamber);
    return KARST_OK;
}
