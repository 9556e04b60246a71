// OpenVDB's meshToVolume, on one thread.
#include "models/voxelise.h"

#include <openvdb/openvdb.h>
#include <openvdb/tools/MeshToVolume.h>
#include <tbb/global_control.h>

static double voxelise(const karst_mesh *mesh, double (*now)(), uint64_t *inside) {
    static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
    const openvdb::tools::QuadAndTriangleDataAdapter<openvdb::Vec3s, openvdb::Vec3I> triangles(
        reinterpret_cast<const openvdb::Vec3s *>(mesh->positions), mesh->vertex_count,
        static_cast<const openvdb::Vec3I *>(mesh->indices), mesh->index_count / 3);
    const openvdb::math::Transform in_voxels;
    const double start = now();
    const auto grid = openvdb::tools::meshToVolume<openvdb::FloatGrid>(triangles, in_voxels, 2, 2);
    const double seconds = now() - start;
    *inside = 0;
    for (auto value = grid->cbeginValueAll(); value; ++value) {
        *inside += *value < 0 ? value.getVoxelCount() : 0;
    }
    return seconds;
}

extern "C" const voxelise_peer voxeliser = {voxelise};
