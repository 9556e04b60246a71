// Fails in karst::world on one thread and in karst::core on another, and prints each one's message.
#include <karst/karst.h>

#include <cstdio>
#include <thread>

int main() {
    karst_op op = karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(-1));
    karst_op_check(&op);
    std::thread([&op] {
        karst_world_apply(nullptr, &op, nullptr);
        std::puts(karst_last_error());
    }).join();
    std::puts(karst_last_error());
}
