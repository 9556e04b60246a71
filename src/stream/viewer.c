// A viewer's geometry. Its floats order and size the work, and never reach a voxel.
#include "stream/viewer.h"

#include "base/options.h"
#include "voxel/cast.h"

#include <math.h>
#include <string.h>

// Coarse shells reach at least this many of their own chunks, however small the mip radius.
enum { THINNEST_SHELL = 2 };

void karst_viewer_init(karst_viewer_desc *desc, size_t size) {
    const karst_viewer_desc defaults = {
        .detail_radius = 16, .mip_radius = 24, .far_radius = 640, .simulation_radius = 8};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result check_radius(const char *name, uint32_t radius, uint32_t least, uint32_t most) {
    if (radius < least || radius > most) {
        return FAIL(radius > most ? KARST_ERROR_LIMIT : KARST_ERROR_ARGUMENT,
                    "a viewer's %s radius must be from %u to %u chunks, not %u", name, least, most,
                    radius);
    }
    return KARST_OK;
}

karst_result karst_viewer_read(const karst_viewer_desc *theirs, karst_viewer_desc *desc) {
    *desc = karst_viewer_defaults();
    TRY(karst_options_read(desc, sizeof *desc, theirs, "karst_viewer_desc"));
    TRY(karst_point_check(desc->position, "the viewer"));
    TRY(check_radius("detail", desc->detail_radius, 1, KARST_MAX_DETAIL_RADIUS));
    TRY(check_radius("mip", desc->mip_radius, 0, KARST_MAX_MIP_RADIUS));
    TRY(check_radius("far", desc->far_radius, 0, KARST_MAX_FAR_RADIUS));
    TRY(check_radius("simulation", desc->simulation_radius, 0, KARST_MAX_SIMULATION_RADIUS));
    if ((uint32_t)desc->shape > KARST_SHELL_CUBE) {
        return FAIL(KARST_ERROR_ARGUMENT, "a viewer's shape must be a sphere or a cube");
    }
    double length =
        hypot(hypot((double)desc->facing[0], (double)desc->facing[1]), (double)desc->facing[2]);
    if (!isfinite(length)) {
        return FAIL(KARST_ERROR_ARGUMENT, "a viewer's facing must be finite");
    }
    for (size_t axis = 0; length > 0 && axis < 3; axis++) {
        desc->facing[axis] = (float)(desc->facing[axis] / length);
    }
    return KARST_OK;
}

// Half-size mips take the first eighth of the way from the detail radius to the mip radius, and
// each level past that reaches twice as far as the one before it.
int32_t karst_viewer_reach(const karst_viewer_desc *desc, int32_t level, float scale) {
    int32_t whole_detail = (int32_t)desc->detail_radius * KARST_CHUNK_SIZE;
    int32_t whole_mips = MAX((int32_t)desc->mip_radius * KARST_CHUNK_SIZE, whole_detail);
    int32_t far = MAX((int32_t)desc->far_radius * KARST_CHUNK_SIZE, whole_mips);
    int32_t detail = MAX((int32_t)((float)whole_detail * scale), KARST_CHUNK_SIZE);
    int32_t mips = MAX((int32_t)((float)whole_mips * scale), detail);
    if (level <= 2) {
        return level == 2 ? mips : detail + level * (mips - detail) / 8;
    }
    if (far == whole_mips) {
        return mips;
    }
    return MIN(MAX(mips << (level - 2), THINNEST_SHELL * KARST_CHUNK_SIZE << level), far);
}

karst_shell_goal karst_viewer_goal(const karst_viewer *viewer, int32_t level, float scale) {
    int32_t inner = level == 0 ? 0 : karst_viewer_reach(&viewer->desc, level - 1, scale);
    int32_t outer = karst_viewer_reach(&viewer->desc, level, scale);
    return (karst_shell_goal){.centre = karst_voxel_of(viewer->desc.position),
                              .inner = inner,
                              .outer = viewer->is_leaving || outer <= inner ? 0 : outer,
                              .is_cube = viewer->desc.shape == KARST_SHELL_CUBE};
}

uint64_t karst_viewer_urgency(const karst_viewer *viewer, karst_chunk_key key) {
    karst_box box = chunk_key_voxels(key);
    karst_int3 eye = karst_voxel_of(viewer->desc.position);
    const float offsets[3] = {(float)((int64_t)box.min.x - eye.x),
                              (float)((int64_t)box.min.y - eye.y),
                              (float)((int64_t)box.min.z - eye.z)};
    float half = (float)(box.max.x - box.min.x) / 2;
    float distance_squared = 0;
    float ahead = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        float centre = offsets[axis] + half;
        float gap = MAX(fabsf(centre) - half, 0);
        distance_squared += gap * gap;
        ahead += centre * viewer->desc.facing[axis];
    }
    // Outside a cone of about 60 degrees from the facing, all but the nearest count as twice as
    // far.
    float distance = sqrtf(distance_squared);
    bool is_in_view = ahead + 2 * half >= distance / 2;
    return (uint64_t)(is_in_view ? distance : MAX(distance, 2 * distance - 2 * KARST_CHUNK_SIZE));
}

bool karst_viewer_has_strayed(karst_viewer *viewer) {
    const float *facing = viewer->desc.facing;
    float turned = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        turned += fabsf(facing[axis] - viewer->sorted_facing[axis]);
    }
    karst_box near = box_cube(int3_subtract(viewer->sorted_at, int3_splat(2 * KARST_CHUNK_SIZE)),
                              4 * KARST_CHUNK_SIZE);
    if (turned < 0.75F && box_holds(near, karst_voxel_of(viewer->desc.position))) {
        return false;
    }
    viewer->sorted_at = karst_voxel_of(viewer->desc.position);
    memcpy(viewer->sorted_facing, facing, sizeof viewer->sorted_facing);
    return true;
}
