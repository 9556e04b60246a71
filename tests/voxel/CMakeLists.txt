karst_add_test(brick LIBRARIES karst::world)
karst_add_test(cast LIBRARIES karst::world)
karst_add_test(codec)
karst_add_test(levels SIMD)
