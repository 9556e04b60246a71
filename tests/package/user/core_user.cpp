// Uses karst::core alone.
#include <karst/edit.h>

#include <cstdio>

int main() {
    karst_op op = karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(-1));
    std::puts(karst_op_check(&op) == KARST_OK ? "accepted" : karst_last_error());
}
