// Rolling ground with groves of thin spires, and what a choice of levels makes of it.
#ifndef KARST_TESTS_MESH_SPIRES_H
#define KARST_TESTS_MESH_SPIRES_H

#include "base/box.h"
#include "base/error.h"

#include <karst/detail.h>

#include <math.h>

enum { SPIRE_GROVES = 3, SPIRE_SIDE = KARST_CHUNK_SIZE + 2, SPIRE_CHUNKS = 2048 };

// A grove has 6 x 6 upright spires, 21 voxels apart and 5 thick, which end at y = 62.
static const int32_t spire_groves[SPIRE_GROVES][2] = {{262, 134}, {-380, 260}, {6, -378}};

static inline double from_nearest_spire(double offset) {
    return offset - 21 * fmin(fmax(round(offset / 21), 0), 5);
}

// Fills a chunk with a padding of 1.
static inline karst_samples sample_spires(karst_int3 chunk, int32_t level, float *distances) {
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = int3_splat(SPIRE_SIDE);
    samples.padding = 1;
    samples.level = level;
    samples.origin = int3_scale(chunk, KARST_CHUNK_SIZE << level);
    samples.distances.data = distances;
    for (int32_t column = 0; column < SPIRE_SIDE * SPIRE_SIDE; column++) {
        int32_t i = column % SPIRE_SIDE, k = column / SPIRE_SIDE;
        double x = samples.origin.x + (i - 1) * (1 << level) + 0.5;
        double z = samples.origin.z + (k - 1) * (1 << level) + 0.5;
        float ground = (float)(12 + 7 * sin(x / 61) * cos(z / 47) + 3 * sin((x + z) / 29));
        float aside = INFINITY;
        for (int grove = 0; grove < SPIRE_GROVES; grove++) {
            double along[2] = {from_nearest_spire(x - spire_groves[grove][0]),
                               from_nearest_spire(z - spire_groves[grove][1])};
            aside = MIN(aside, (float)(along[0] * along[0] + along[1] * along[1]));
        }
        for (int32_t j = 0; j < SPIRE_SIDE; j++) {
            float y = (float)(samples.origin.y + (j - 1) * (1 << level)) + 0.5F;
            float above = MAX(y - 59.5F, 0);
            float spire = sqrtf(aside + above * above) - 2.5F;
            distances[(k * SPIRE_SIDE + j) * SPIRE_SIDE + i] = MIN(y - ground, spire);
        }
    }
    return samples;
}

// `distances` is room for a chunk's.
static inline karst_result measure_spires(void *distances, karst_int3 chunk, int32_t level,
                                          float *loss) {
    karst_samples samples = sample_spires(chunk, level, distances);
    karst_detail detail;
    TRY(karst_measure_detail(&samples, 0, &detail));
    *loss = detail.local_loss;
    return KARST_OK;
}

// By distance alone, with the eye in the middle.
static inline karst_level_policy spire_policy(void) {
    karst_level_policy policy = karst_level_policy_defaults();
    policy.region = (karst_box){{-512, 0, -512}, {512, 64, 512}};
    policy.eye = (karst_int3){0, 30, 0};
    policy.coarsest_level = 3;
    return policy;
}

typedef struct spire_outcome {
    size_t triangles;
    float loss; // The worst chunk's local loss.
} spire_outcome;

// Counts the chunks' own triangles. `counter` needs only scratch memory.
static inline karst_result judge_spires(const karst_level_policy *policy, float *distances,
                                        karst_mesh counter, spire_outcome *outcome) {
    karst_chosen_chunk chunks[SPIRE_CHUNKS];
    size_t count;
    *outcome = (spire_outcome){0};
    TRY(karst_choose_levels(policy, chunks, SPIRE_CHUNKS, &count));
    for (size_t i = 0; i < count; i++) {
        karst_samples samples = sample_spires(chunks[i].chunk, chunks[i].level, distances);
        karst_detail detail;
        TRY(karst_measure_detail(&samples, 0, &detail));
        outcome->loss = MAX(outcome->loss, detail.local_loss);
        karst_result result = karst_mesh_smooth(&samples, KARST_MESHER_MARCHING_CUBES, &counter);
        TRY(result == KARST_ERROR_LIMIT ? KARST_OK : result);
        outcome->triangles += counter.index_count / 3;
    }
    return KARST_OK;
}

// The content policy's outcome, and that of the shortest range at which distance meets the bar.
static inline karst_result compare_policies(float *distances, karst_mesh counter,
                                            spire_outcome *by_content, spire_outcome *by_distance) {
    karst_level_policy policy = spire_policy();
    policy.measure = measure_spires;
    policy.user = distances;
    TRY(judge_spires(&policy, distances, counter, by_content));
    // The eye is at a corner of the chunks, so their gaps are whole numbers.
    policy = spire_policy();
    for (int32_t gap = 0; gap < 8; gap++) {
        policy.near_range = (float)gap + 0.5F;
        TRY(judge_spires(&policy, distances, counter, by_distance));
        if (by_distance->loss <= policy.bar) {
            break;
        }
    }
    return KARST_OK;
}

#endif
