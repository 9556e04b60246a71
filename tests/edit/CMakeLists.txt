karst_add_test(ops SIMD SOURCES model.c LIBRARIES karst::world)
karst_add_test(refusal LIBRARIES karst::world)
