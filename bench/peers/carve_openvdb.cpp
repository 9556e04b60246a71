// 100 carves in an OpenVDB grid, through an accessor.
#include "peers/carve_rows.hpp"

#include <openvdb/openvdb.h>

static void *create() {
    auto *grid = new openvdb::Int32Grid(0);
    grid->fill({{0, 0, 0}, {CARVE_WIDTH - 1, CARVE_HEIGHT - 1, CARVE_WIDTH - 1}}, 1);
    return grid;
}

static uint64_t carve(void *world, int round) {
    auto accessor = static_cast<openvdb::Int32Grid *>(world)->getAccessor();
    return carve_rows(round, [&accessor](int x, int y, int z) {
        const int was = accessor.getValue({x, y, z});
        accessor.setValueOff({x, y, z}, 0);
        return was;
    });
}

static void destroy(void *world) {
    delete static_cast<openvdb::Int32Grid *>(world);
}

extern "C" const carve_peer carves = {create, carve, destroy};
