// The plain reference for the inner loops of the blocky meshers.
#include "mesh/tile_bricks.h"
#include "mesh/tile_quads.h"
#include "mesh/tile_samples.h"

const karst_tile_kernels karst_tile_reference = {survey_samples, load_samples, load_bricks,
                                                 mesh_tile};
