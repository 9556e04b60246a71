// 100 carves in a dense array of 16-bit materials.
#include "peers/carve_rows.hpp"

#include <utility>
#include <vector>

using dense = std::vector<uint16_t>;

static void *create() {
    return new dense(size_t{CARVE_WIDTH} * CARVE_HEIGHT * CARVE_WIDTH, 1);
}

static uint64_t carve(void *world, int round) {
    uint16_t *voxels = static_cast<dense *>(world)->data();
    return carve_rows(round, [voxels](int x, int y, int z) {
        return std::exchange(voxels[(static_cast<size_t>(z) * CARVE_HEIGHT + y) * CARVE_WIDTH + x],
                             0);
    });
}

static void destroy(void *world) {
    delete static_cast<dense *>(world);
}

extern "C" const carve_peer carves = {create, carve, destroy};
