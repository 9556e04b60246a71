// The shape of the `terrain` world: continents, with hills, plateaus and mountains blended on them.
#include "generate/land.h"

#include "base/box.h"
#include "base/error.h"

#include <math.h>

enum { BAND_SAMPLES = 1024 };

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
    [LAND_BUMPS] = {230, 5, 0.5F, KARST_NOISE_FRACTAL, KARST_NOISE_PERLIN},
    [LAND_FORESTS] = {3400, 3, 0.55F, KARST_NOISE_FRACTAL, KARST_NOISE_SIMPLEX},
    [LAND_TUNNELS] = {900, 2, 0.3F, KARST_NOISE_FRACTAL, KARST_NOISE_PERLIN},
    [LAND_CROSS_TUNNELS] = {900, 2, 0.3F, KARST_NOISE_FRACTAL, KARST_NOISE_PERLIN},
    [LAND_CAVERNS] = {300, 4, 0.42F, KARST_NOISE_FRACTAL, KARST_NOISE_PERLIN},
};

static float smooth_ramp(float value, float from, float to) {
    float t = ramp(value, from, to);
    return t * t * (3 - 2 * t);
}

typedef struct terraces {
    float height, cliff;
} terraces;

// One storey of a plateau: a slope of fallen rock, then a wall where the noise passes `edge`.
static terraces add_storey(terraces below, float noise, float edge, float height) {
    float rise = 0.25F * smooth_ramp(noise, edge - 0.06F, edge + 0.005F) +
                 0.75F * smooth_ramp(noise, edge - 0.007F, edge + 0.007F);
    return (terraces){below.height + height * rise,
                      below.cliff + ramp(fabsf(noise - edge), 0.016F, 0.008F)};
}

// `near_home` is 1 at the origin, and 0 from 100 m away.
static ALWAYS_INLINE karst_land_sample blend(float (*noise)[BAND_SAMPLES], int32_t i,
                                             float near_home, float home_lift) {
    float bumps = noise[LAND_BUMPS][i];
    float coast = noise[LAND_CONTINENTS][i] + 0.22F;
    float inland = smooth_ramp(coast, -0.05F, 0.3F);
    float mountains =
        smooth_ramp(noise[LAND_RANGES][i], 0, 0.62F) * smooth_ramp(coast, -0.15F, 0.4F);
    float ridge = ramp(noise[LAND_RIDGES][i], -0.25F, 1);
    float crags = noise[LAND_CRAGS][i] - 0.55F;
    float peaks =
        mountains * (300 + 3500 * ridge * ridge + (160 + 480 * ridge) * crags + 26 * bumps);

    float tableland = noise[LAND_PLATEAUS][i] + 0.012F * bumps - 0.9F * (1 - inland) -
                      0.9F * smooth_ramp(noise[LAND_RANGES][i], -0.2F, 0.3F);
    terraces plateau = add_storey((terraces){0, 0}, tableland, 0.14F, 330);
    plateau = add_storey(plateau, tableland, 0.33F, 260);
    float hills = noise[LAND_HILLS][i] * (110 + 130 * inland - 170 * ramp(tableland, -0.1F, 0.14F));

    float height = KARST_SEA_LEVEL + 620 * coast + hills + plateau.height + peaks + 9 * bumps +
                   home_lift * near_home;
    height = MIN(MAX(height, LAND_LOWEST), LAND_HIGHEST);
    float woods = noise[LAND_FORESTS][i];
    float sinkhole = ramp(woods, -0.3F, -0.42F) * (1 - ramp(near_home, 0, 0.5F));
    return (karst_land_sample){
        .height = height,
        .forest = MIN(2.2F * woods + 0.06F, 0.8F) - 1.5F * near_home - ramp(height, 900, 1700) -
                  ramp(height, KARST_SEA_LEVEL + 50, KARST_SEA_LEVEL + 20),
        .cliff = plateau.cliff,
        .exposure = MAX(plateau.cliff, sinkhole),
        .mottle = bumps,
    };
}

void karst_land_survey(const karst_land *land, int32_t x, int32_t z, int32_t width, int32_t depth,
                       int32_t step, karst_land_sample *samples) {
    float noise[LAND_SURFACE_FIELDS][BAND_SAMPLES];
    for (int32_t row = 0, rows = 0; row < depth; row += rows) {
        rows = MIN(BAND_SAMPLES / width, depth - row);
        karst_int3 first = {x + land->home_x, 0, z + row * step + land->home_z};
        for (int field = 0; field < LAND_SURFACE_FIELDS; field++) {
            karst_octave_sum_fill(&land->fields[field], first, (karst_int3){width, 1, rows},
                                  int3_splat(step), noise[field]);
        }
        for (int32_t j = 0; j < rows; j++) {
            float south = (float)(z + (row + j) * step);
            for (int32_t i = 0; i < width; i++) {
                float east = (float)(x + i * step);
                float near_home = smooth_ramp(east * east + south * south, 1000 * 1000, 0);
                samples[(row + j) * width + i] =
                    blend(noise, j * width + i, near_home, land->home_lift);
            }
        }
    }
}

// Choosing the origin -----------------------------------------------------------------------------

enum { SCOUT_STEP = 1024, SCOUT_LENGTH = 96, SCOUT_LINES = 96, SCOUT_SIGHT = 22 };

// How good a place is to start at, from the samples that lead up to it along z.
static float rate_view(const karst_land_sample *here) {
    float water = 0;
    float skyline = 0;
    float blocked = 0;
    for (int ahead = 1; ahead <= SCOUT_SIGHT; ahead++) {
        float height = here[-ahead].height;
        if (ahead <= 7) {
            water += height < KARST_SEA_LEVEL ? 1.0F : 0.0F;
            blocked += MAX(height + 100, 0) / (float)ahead;
        } else {
            skyline = MAX(skyline, height);
        }
    }
    float lift = fabsf(here->height);
    return 300 * MIN(water, 3) + 0.5F * MIN(skyline, 3000) - 2 * blocked - 6 * lift -
           1000 * ramp(lift, 60, 100) - 3000 * here->cliff - 3 * MAX(here[1].height - 100, 0);
}

// Scouts for a hill above a shore, with mountains beyond it towards -z.
static void find_home(karst_land *land) {
    float best = -INFINITY;
    karst_int3 home = {0};
    for (int32_t line = 0; line < SCOUT_LINES; line++) {
        karst_land_sample samples[SCOUT_LENGTH];
        int32_t x = 2 * SCOUT_STEP * (line + 1);
        karst_land_survey(land, x, 0, 1, SCOUT_LENGTH, SCOUT_STEP, samples);
        for (int32_t i = SCOUT_SIGHT; i < SCOUT_LENGTH - 1; i++) {
            float rating = rate_view(&samples[i]);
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
