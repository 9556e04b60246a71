karst_add_test(commute SIMD SOURCES model.c LIBRARIES karst::world)
karst_add_test(entry LIBRARIES karst::world)
karst_add_test(ops SIMD SOURCES model.c LIBRARIES karst::world)
karst_add_test(refusal SIMD LIBRARIES karst::world)
