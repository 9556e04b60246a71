// The inner loops of the detail measure, for each instruction set. All give the same counts.
#ifndef KARST_MESH_DETAIL_H
#define KARST_MESH_DETAIL_H

#include "mesh/block.h"

// In cells. A sphere with its slack stays within the cells around its sample. The slack is less
// than the mesh's 1/8, because the trilinear surface bulges past flat triangles where it curves.
#define DETAIL_REACH 0.875F
#define DETAIL_SLACK 0.09375F

enum { SECTIONS_A_SIDE = 4, SECTIONS = 64 };

typedef struct karst_detail_survey {
    karst_sample_array distances;
    int32_t low[3], size[3]; // The samples to measure. Each has all 26 neighbours.
    float cell;              // In the distances' unit.
    float limit;             // Likewise. Only nearer samples count.
    uint64_t promised[SECTIONS], unreached[SECTIONS];
    bool has_doubts; // A distance may not be finite.
} karst_detail_survey;

void karst_detail_survey_avx2(karst_detail_survey *survey);

#endif
