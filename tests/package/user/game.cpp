// Prints the hash of a region of a built-in world after a dig: game GENERATOR
#include <karst/karst.h>

#include <cinttypes>
#include <cstdio>

int main(int argc, char **argv) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = karst_find_generator(argv[argc - 1]);
    desc.seed = 1;
    const karst_box region = {{-64, -256, -64}, {64, 512, 64}};
    karst_op dig = karst_carve_capsule(karst_voxel_corner(-40, -200, 3),
                                       karst_voxel_corner(30, 100, -20), KARST_VOXELS(7.25));
    karst_world *world = nullptr;
    uint64_t hash = 0;
    bool worked = karst_world_create(&desc, &world) == KARST_OK &&
                  karst_world_load(world, region, nullptr) == KARST_OK &&
                  karst_world_apply(world, &dig, nullptr) == KARST_OK &&
                  karst_world_hash_region(world, region, &hash) == KARST_OK;
    std::printf("%016" PRIx64 "%s\n", hash, worked ? "" : karst_last_error());
    karst_world_destroy(world);
    return worked ? 0 : 1;
}
