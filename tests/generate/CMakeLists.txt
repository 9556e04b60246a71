karst_add_test(cave SIMD LIBRARIES karst::world)
karst_add_test(heightmap SIMD LIBRARIES karst::world)
karst_add_test(source LIBRARIES karst::world)
karst_add_test(terrain LIBRARIES karst::world)
karst_add_test(terrain_hash SIMD THREADS LIBRARIES karst::world)
karst_add_test(smooth SIMD LIBRARIES karst::world)

find_package(PNG REQUIRED)
karst_add_test(relief LIBRARIES karst::world PNG::PNG)
