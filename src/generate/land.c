// The shape of the `terrain` world: continents, with hills, plateaus and mountains blended on them.
#include "generate/land.h"

#include "base/box.h"
#include "base/error.h"

#include <math.h>

enum { BAND_SAMPLES = LAND_MAX_WIDTH, HOME_RADIUS = 1100 };

static const struct {
    float wavelength;
    uint32_t octaves;
    float gain;
    karst_noise_sum sum;
    karst_noise_kind kind;
} recipes[LAND_FIELDS] = {
    [LAND_CONTINENTS] = {30000, 4, 0.5F, KARST_NOISE_FRACTAL, KARST_NOISE_SIMPLEX},
    [LAND_RANGES] = {42000, 2, 0.4F, KARST_NOISE_FRACTAL, KARST_NOISE_SIMPLEX},
    [LAND_RIDGES] = {13000, 3, 0.5F, KARST_NOISE_RIDGED, KARST_NOISE_PERLIN},
    [LAND_CRAGS] = {1900, 5, 0.48F, KARST_NOISE_RIDGED, KARST_NOISE_PERLIN},
    [LAND_HILLS] = {4600, 4, 0.4F, KARST_NOISE_FRACTAL, KARST_NOISE_SIMPLEX},
    [LAND_PLATEAUS] = {12000, 6, 0.47F, KARST_NOISE_FRACTAL, KARST_NOISE_SIMPLEX},
    [LAND_BUMPS] = {230, 6, 0.52F, KARST_NOISE_FRACTAL, KARST_NOISE_PERLIN},
    [LAND_FORESTS] = {3400, 3, 0.55F, KARST_NOISE_FRACTAL, KARST_NOISE_SIMPLEX},
    [LAND_TUNNELS] = {560, 2, 0.3F, KARST_NOISE_FRACTAL, KARST_NOISE_PERLIN},
    [LAND_CROSS_TUNNELS] = {560, 2, 0.3F, KARST_NOISE_FRACTAL, KARST_NOISE_PERLIN},
    [LAND_CAVERNS] = {300, 4, 0.42F, KARST_NOISE_FRACTAL, KARST_NOISE_PERLIN},
};

static ALWAYS_INLINE float smooth_ramp(float value, float from, float to) {
    float t = ramp(value, from, to);
    return t * t * (3 - 2 * t);
}

typedef struct terraces {
    float height, cliff;
} terraces;

// One storey of a plateau: a slope of fallen rock, then a wall where the noise passes `edge`.
static ALWAYS_INLINE terraces add_storey(terraces below, float noise, float edge, float height) {
    float rise = 0.25F * smooth_ramp(noise, edge - 0.06F, edge + 0.005F) +
                 0.75F * smooth_ramp(noise, edge - 0.01F, edge + 0.01F);
    return (terraces){below.height + height * rise,
                      below.cliff + ramp(fabsf(noise - edge), 0.034F, 0.012F)};
}

// The noise of some rows of samples, by field.
typedef struct band {
    float noise[LAND_SURFACE_FIELDS][BAND_SAMPLES];
} band;

static ALWAYS_INLINE float mountain_height(const band *b, int32_t i, float coast) {
    float range =
        smooth_ramp(b->noise[LAND_RANGES][i], -0.08F, 0.66F) * smooth_ramp(coast, -0.2F, 0.6F);
    float ridge = ramp(b->noise[LAND_RIDGES][i], -0.1F, 1);
    float crags = b->noise[LAND_CRAGS][i] - 0.55F;
    return range * (200 + 3900 * ridge * ridge + (240 + 520 * ridge) * crags +
                    34 * b->noise[LAND_BUMPS][i]);
}

// Plateaus keep away from coasts and mountains, and hills flatten out on them.
static ALWAYS_INLINE terraces lowland(const band *b, int32_t i, float coast) {
    float inland = smooth_ramp(coast, -0.05F, 0.3F);
    float tableland = b->noise[LAND_PLATEAUS][i] + 0.016F * b->noise[LAND_BUMPS][i] -
                      0.9F * (1 - inland) -
                      0.9F * smooth_ramp(b->noise[LAND_RANGES][i], -0.2F, 0.3F);
    float hills =
        b->noise[LAND_HILLS][i] * (110 + 130 * inland - 170 * ramp(tableland, -0.1F, 0.14F));
    terraces land = {KARST_SEA_LEVEL + 620 * coast + hills, 0};
    return add_storey(add_storey(land, tableland, 0.14F, 330), tableland, 0.33F, 260);
}

// Around the origin the land turns into a knoll with a few trees and a clearing on top.
// `from_home` is the square of the distance from there.
static ALWAYS_INLINE karst_land_sample blend(const band *b, int32_t i, float from_home,
                                             float home_lift) {
    float bumps = b->noise[LAND_BUMPS][i];
    float woods = b->noise[LAND_FORESTS][i];
    float coast = b->noise[LAND_CONTINENTS][i] + 0.22F;
    terraces land = lowland(b, i, coast);
    float home = smooth_ramp(from_home, HOME_RADIUS * HOME_RADIUS, 0);
    float knoll = home_lift - 0.2F * sqrtf(from_home + 70 * 70);
    float height =
        (land.height + mountain_height(b, i, coast)) * (1 - home) + knoll * home + 11 * bumps;
    height = MIN(MAX(height, LAND_LOWEST), LAND_HIGHEST);
    float forest = MIN(MAX(2.2F * woods + 0.06F, 0.012F), 0.8F) * (1 - home) + 0.07F * home;
    float wild = ramp(home, 0.5F, 0);
    return (karst_land_sample){
        .height = height,
        .forest = forest * ramp(height, 1500, 800) * ramp(from_home, 200 * 200, 300 * 300),
        .cliff = land.cliff * wild,
        .exposure = MAX(land.cliff, ramp(woods, -0.3F, -0.42F)) * wild,
        .damp = woods,
        .mottle = bumps,
    };
}

void karst_land_survey(const karst_land *land, int32_t x, int32_t z, int32_t width, int32_t depth,
                       int32_t step, karst_land_sample *samples) {
    band b;
    for (int32_t row = 0, rows = 0; row < depth; row += rows) {
        rows = MIN(BAND_SAMPLES / width, depth - row);
        karst_int3 first = {x + land->home_x, 0, z + row * step + land->home_z};
        for (int field = 0; field < LAND_SURFACE_FIELDS; field++) {
            karst_octave_sum_fill(&land->fields[field], first, (karst_int3){width, 1, rows},
                                  int3_splat(step), b.noise[field]);
        }
        for (int32_t j = 0; j < rows; j++) {
            float south = (float)(z + (row + j) * step);
            for (int32_t i = 0; i < width; i++) {
                float east = (float)(x + i * step);

                samples[(row + j) * width + i] =
                    blend(&b, j * width + i, east * east + south * south, land->home_lift);
            }
        }
    }
}

// Choosing the origin -----------------------------------------------------------------------------

enum { SCOUT_STEP = 1024, SCOUT_LENGTH = 128, SCOUT_LINES = 48, SCOUT_SIGHT = 22, SCOUT_WIDTH = 3 };

// How good a place is to start at, from a survey that is SCOUT_WIDTH wide with the place in the
// middle.
static float rate_view(const karst_land_sample *here) {
    float water = 0;
    float skyline = 0;
    float blocked = 0;
    for (int ahead = 1; ahead <= SCOUT_SIGHT; ahead++) {
        float height = here[-ahead * SCOUT_WIDTH].height;
        if (ahead <= 7) {
            water += height < KARST_SEA_LEVEL ? 1.0F : 0.0F;
            blocked += MAX(height + 100, 0) / (float)ahead;
        } else {
            skyline = MAX(skyline, height);
        }
    }
    float misfit = 0; // Of the knoll with the land around it.
    for (int near = -SCOUT_WIDTH - 1; near <= SCOUT_WIDTH + 1; near++) {
        misfit += fabsf(here[near].height + 100);
    }
    return 300 * MIN(water, 3) + 0.5F * MIN(skyline, 3000) - 2 * blocked - misfit;
}

// Scouts for low ground above a shore, with mountains beyond it towards -z.
static void find_home(karst_land *land) {
    float best = -INFINITY;
    karst_int3 home = {0};
    for (int32_t line = 1; line <= SCOUT_LINES; line++) {
        karst_land_sample samples[SCOUT_LENGTH * SCOUT_WIDTH];
        int32_t x = 4 * SCOUT_STEP * line;
        karst_land_survey(land, x - SCOUT_STEP, 0, SCOUT_WIDTH, SCOUT_LENGTH, SCOUT_STEP, samples);
        for (int32_t i = SCOUT_SIGHT; i < SCOUT_LENGTH - 1; i++) {
            float rating = rate_view(&samples[i * SCOUT_WIDTH + 1]);
            if (rating > best) {
                best = rating;
                home = (karst_int3){x, 0, i * SCOUT_STEP};
            }
        }
    }
    land->home_x = home.x;
    land->home_z = home.z;
    karst_land_sample origin;
    karst_land_survey(land, 0, 0, 1, 1, 1, &origin);
    land->home_lift = -0.5F - origin.height;
}

karst_result karst_land_init(karst_land *land, uint32_t seed) {
    *land = (karst_land){.seed = seed};
    for (uint32_t field = 0; field < LAND_FIELDS; field++) {
        karst_noise_desc desc = karst_noise_defaults();
        desc.kind = recipes[field].kind;
        desc.sum = recipes[field].sum;
        desc.dimensions = field < LAND_SURFACE_FIELDS ? 2 : 3;
        desc.seed = lattice_hash(seed, field, 0, 0);
        desc.octaves = recipes[field].octaves;
        desc.frequency = 1 / recipes[field].wavelength;
        desc.lacunarity = 2.07F;
        desc.gain = recipes[field].gain;
        TRY(karst_octave_sum_init(&land->fields[field], &desc));
    }
    find_home(land);
    return KARST_OK;
}
