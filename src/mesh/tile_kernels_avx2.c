// The inner loops of the blocky meshers, with AVX2.
#define WORDS_AVX2

#include "mesh/tile_bricks.h"
#include "mesh/tile_quads.h"
#include "mesh/tile_samples.h"

const karst_tile_kernels karst_tile_avx2 = {survey_samples, load_samples, load_bricks, mesh_tile};
