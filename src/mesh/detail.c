// The detail measure's public call, and its plain reference.
#include "mesh/lanes_plain.h"

#include "base/cpu.h"
#include "base/error.h"
#include "mesh/detail_lanes.h"
#include "voxel/chunk.h"

#include <karst/detail.h>

// A section that the surface only grazes has too few spheres for their share to mean anything.
enum { FEWEST_IN_SECTION = 128 };

static void run_survey(karst_detail_survey *survey) {
#ifdef KARST_X86_64
    if (karst_simd_detect() >= SIMD_AVX2) {
        karst_detail_survey_avx2(survey);
        return;
    }
#endif
    survey_with(survey, pick_each);
}

static karst_result plan_survey(karst_detail_survey *survey, const karst_block *block, float cell) {
    if (!block->distances.data) {
        return FAIL(KARST_ERROR_ARGUMENT, "measuring detail needs distances, not just materials");
    }
    if (cell != 0 && !(cell >= 1e-18F && cell <= 1e18F)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the cell is %g, and must be 0 or from 1e-18 to 1e18",
                    (double)cell);
    }
    int32_t byte_steps = KARST_DISTANCE_ONE
                         << (block->level <= LAST_REDUCED_LEVEL ? block->level : 0);
    int32_t usual = block->distances.type == KARST_SAMPLE_INT8 ? byte_steps : 1 << block->level;
    *survey = (karst_detail_survey){.distances = block->distances,
                                    .cell = cell != 0 ? cell : (float)usual};
    survey->limit = survey->cell * DETAIL_REACH;
    if (cell == 0 && block->distances.type == KARST_SAMPLE_INT8) {
        // A world's distances are cut off here, which at level 2 is only half a cell.
        survey->limit = MIN(survey->limit, KARST_DISTANCE_LIMIT);
    }
    for (int axis = 0; axis < 3; axis++) {
        survey->low[axis] = MAX(block->padding, 1);
        survey->size[axis] = block->dimensions[axis] - 2 * survey->low[axis];
        if (survey->size[axis] < 1) {
            return FAIL(KARST_ERROR_ARGUMENT,
                        "the block is too small to measure: it needs 3 samples along %c",
                        "xyz"[axis]);
        }
    }
    return KARST_OK;
}

static float share(uint64_t part, uint64_t whole) {
    return (float)((double)part / (double)whole);
}

karst_result karst_measure_detail(const karst_samples *samples, float cell, karst_detail *detail) {
    REQUIRE(detail);
    *detail = (karst_detail){0};
    karst_block block;
    karst_detail_survey survey;
    TRY(karst_block_open(&block, samples, 1));
    TRY(plan_survey(&survey, &block, cell));
    run_survey(&survey);
    if (survey.has_doubts) {
        const int32_t *size = block.dimensions;
        TRY(karst_block_check_finite(&block, (const int32_t[3]){0, 0, 0},
                                     (const int32_t[3]){size[0] - 1, size[1] - 1, size[2] - 1}));
    }
    for (int i = 0; i < SECTIONS; i++) {
        detail->promised += survey.promised[i];
        detail->unreached += survey.unreached[i];
        float local = share(survey.unreached[i], MAX(survey.promised[i], FEWEST_IN_SECTION));
        detail->local_loss = MAX(detail->local_loss, local);
    }
    detail->loss = share(detail->unreached, MAX(detail->promised, 1));
    detail->local_loss = MAX(detail->local_loss, detail->loss);
    return KARST_OK;
}
