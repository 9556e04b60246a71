karst_add_test(cave SIMD LIBRARIES karst::world)
karst_add_test(source LIBRARIES karst::world)
