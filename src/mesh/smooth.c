// The public calls of the smooth meshers.
#include "base/cpu.h"
#include "base/error.h"
#include "mesh/exact.h"
#include "mesh/output.h"
#include "mesh/sweep.h"

static karst_result check_mesher(karst_mesher mesher) {
    if (mesher != KARST_MESHER_MARCHING_CUBES && mesher != KARST_MESHER_SURFACE_NETS &&
        mesher != KARST_MESHER_DUAL_CONTOURING) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no smooth mesher %d", (int)mesher);
    }
    return KARST_OK;
}

static const karst_smooth_kernels *choose_kernels(void) {
#ifdef KARST_X86_64
    if (karst_simd_detect() >= SIMD_AVX2) {
        return &karst_smooth_avx2;
    }
#endif
    return &karst_smooth_reference;
}

karst_result karst_smooth_sizes(const karst_samples *samples, karst_mesher mesher,
                                karst_mesh_sizes *sizes) {
    REQUIRE(sizes);
    karst_sweep sweep = {.mesher = mesher};
    TRY(check_mesher(mesher));
    TRY(karst_block_describe(&sweep.block, samples));
    TRY(karst_block_check_cells(&sweep.block));
    sizes->scratch = karst_sweep_lay_out(&sweep, NULL);
    size_t cells = 1;
    size_t corners = 1;
    for (int axis = 0; axis < 3; axis++) {
        cells *= (size_t)(sweep.high[axis] - sweep.low[axis]);
        corners *= (size_t)(sweep.high[axis] - sweep.low[axis] + 1);
    }
    sizes->vertices = mesher == KARST_MESHER_MARCHING_CUBES ? 3 * corners : cells;
    sizes->indices = cells * (mesher == KARST_MESHER_MARCHING_CUBES ? CELL_MOST_INDICES : 3 * 6);
    return KARST_OK;
}

karst_result karst_sweep_block(const karst_samples *samples, karst_mesher mesher,
                               struct karst_exact_surface *exact, karst_mesh *mesh) {
    karst_sweep sweep = {.mesher = mesher, .kernels = choose_kernels(), .exact = exact};
    TRY(karst_mesh_open(&sweep.output, mesh));
    TRY(check_mesher(mesher));
    TRY(karst_block_open(&sweep.block, samples, KARST_SMOOTH_PADDING));
    TRY(karst_block_check_cells(&sweep.block));
    if (mesher == KARST_MESHER_DUAL_CONTOURING && !sweep.block.distances.data) {
        sweep.mesher =
            KARST_MESHER_SURFACE_NETS; // Materials alone hold no edges to keep, only stairs.
    }
    TRY(karst_mesh_require_scratch(&sweep.output, karst_sweep_lay_out(&sweep, NULL)));
    karst_sweep_lay_out(&sweep, sweep.output.scratch);
    for (int32_t z = -SCAN_AHEAD; z < sweep.block.dimensions[2]; z++) {
        if (z + SCAN_AHEAD < sweep.block.dimensions[2]) {
            TRY(karst_sweep_scan(&sweep, z + SCAN_AHEAD));
        }
        if (z >= sweep.low[2] && z <= sweep.high[2]) {
            (mesher == KARST_MESHER_MARCHING_CUBES ? karst_cubes_step : karst_dual_step)(&sweep, z);
        }
    }
    TRY(exact ? exact->result : KARST_OK);
    return karst_mesh_close(&sweep.output, mesh);
}

karst_result karst_mesh_smooth(const karst_samples *samples, karst_mesher mesher,
                               karst_mesh *mesh) {
    return karst_sweep_block(samples, mesher, NULL, mesh);
}
