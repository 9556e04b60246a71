// Karst's acoustic figures, and the settings of Godot's audio effects that come nearest to them.
#include "land.h"

#include <math.h>

enum { LOW, MIDDLE, HIGH };

static kg_land *land_with_acoustics(kg_world *self) {
    kg_land *land = kg_land_of(self);
    if (!land ||
        (!land->acoustics && !KG_CHECK(karst_acoustics_create(land->world, &land->acoustics)))) {
        return NULL;
    }
    land->air_step = land->steps;
    return land;
}

static double clamped(double value, double least, double most) {
    return fmin(fmax(value, least), most);
}

static gd_variant from_bands(const float bands[KARST_BANDS]) {
    gd_vector3 vector = {bands[LOW], bands[MIDDLE], bands[HIGH]};
    return GD_VECTOR3(vector);
}

// Godot's reverb is Freeverb. Its combs are 31 ms long on average, and each time round they keep
// 0.7 + 0.28 * room_size of the amplitude.
static gd_variant reverb_for(const karst_chamber *chamber) {
    double decay = fmaxf(chamber->decay[MIDDLE], KARST_SHORTEST_DECAY);
    double kept = pow(10, -3 * 0.031 / decay);
    gd_dictionary reverb = gd_new_dictionary();
    gd_put(&reverb, "room_size", GD_FLOAT(clamped((kept - 0.7) / 0.28, 0, 1)));
    gd_put(&reverb, "damping", GD_FLOAT(clamped(1 - chamber->decay[HIGH] / decay, 0, 1)));
    gd_put(&reverb, "wet", GD_FLOAT(clamped(sqrtf(chamber->tail[MIDDLE]) / 2, 0, 1)));
    gd_put(&reverb, "predelay_msec",
           GD_FLOAT(clamped(1000 * chamber->free_path / KARST_SPEED_OF_SOUND, 20, 500)));
    return gd_give(GD_TYPE(DICTIONARY), &reverb);
}

gd_dictionary kg_world_get_acoustics(kg_world *self, gd_vector3 listener) {
    kg_land *land = land_with_acoustics(self);
    gd_dictionary found = gd_new_dictionary();
    karst_chamber chamber = {.size = sizeof chamber};
    karst_result result =
        land ? karst_acoustics_measure(land->acoustics, kg_to_point(&land->stage.space, listener),
                                       &chamber)
             : KARST_ERROR_NOT_LOADED;
    if (result != KARST_ERROR_NOT_LOADED && KG_CHECK(result) && chamber.is_current) {
        gd_put(&found, "volume", GD_FLOAT(chamber.volume));
        gd_put(&found, "openness", GD_FLOAT(chamber.openness));
        gd_put(&found, "decay", from_bands(chamber.decay));
        gd_put(&found, "reverb", reverb_for(&chamber));
    }
    return found;
}

// Of a first-order low-pass that is as much quieter at 8 kHz as the high band is than the low.
static double cutoff_for(const float gain[KARST_BANDS]) {
    double ratio = clamped(gain[HIGH] / fmax(gain[LOW], 1e-9), 0, 0.999);
    return clamped(8000 * ratio / sqrt(1 - ratio * ratio), KARST_LOW_BAND_HZ, 20500);
}

gd_dictionary kg_world_get_occlusion(kg_world *self, gd_vector3 listener, gd_vector3 source,
                                     bool goes_round) {
    kg_land *land = land_with_acoustics(self);
    gd_dictionary found = gd_new_dictionary();
    karst_detour *detour = NULL;
    if (!land || (goes_round && !KG_CHECK(karst_detour_create(land->acoustics, &detour)))) {
        return found;
    }
    const kg_space *space = &land->stage.space;
    karst_hearing hearing = {.size = sizeof hearing};
    karst_result result = karst_acoustics_hear(land->acoustics, kg_to_point(space, listener),
                                               kg_to_point(space, source), detour, &hearing);
    if (result != KARST_ERROR_NOT_LOADED && KG_CHECK(result)) {
        const gd_vector3 *turn = space->turn.rows;
        gd_vector3 way = {hearing.direction[0], hearing.direction[1], hearing.direction[2]};
        way = (gd_vector3){kg_dot(turn[0], way), kg_dot(turn[1], way), kg_dot(turn[2], way)};
        gd_put(&found, "gain", from_bands(hearing.gain));
        gd_put(&found, "volume_db", GD_FLOAT(20 * log10(fmax(hearing.gain[LOW], 1e-4))));
        gd_put(&found, "cutoff_hz", GD_FLOAT(cutoff_for(hearing.gain)));
        gd_put(&found, "direction", GD_VECTOR3(way));
    }
    karst_detour_destroy(detour);
    return found;
}
