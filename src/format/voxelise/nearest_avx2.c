// Distances to a triangle, with AVX2.
#include "format/voxelise/nearest.h"

void karst_measure_rows_avx2(karst_nearest *nearest, const karst_facet *facet, karst_box box) {
    measure_rows(nearest, facet, box);
}
