// OpenVDB's volumeToMesh, which gives no normals, on one thread.
#include "mesh/smooth.h"

#include <openvdb/openvdb.h>
#include <openvdb/tools/Dense.h>
#include <openvdb/tools/VolumeToMesh.h>
#include <tbb/global_control.h>

static void *create(const float *distances, int side) {
    static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
    auto *grid = new openvdb::FloatGrid(1);
    const openvdb::tools::Dense<float, openvdb::tools::LayoutXYZ> dense(
        {{0, 0, 0}, {side - 1, side - 1, side - 1}}, const_cast<float *>(distances));
    openvdb::tools::copyFromDense(dense, *grid, 0, true);
    return grid;
}

static size_t mesh(void *grid) {
    std::vector<openvdb::Vec3s> points;
    std::vector<openvdb::Vec4I> quads;
    openvdb::tools::volumeToMesh(*static_cast<openvdb::FloatGrid *>(grid), points, quads, 0);
    return 2 * quads.size();
}

static void destroy(void *grid) {
    delete static_cast<openvdb::FloatGrid *>(grid);
}

extern "C" const smooth_peer mesher = {create, mesh, destroy};
