karst_add_test(noise SIMD)
karst_add_test(pruning SIMD)
karst_add_test(brush_history)
karst_add_test(brush_samples SIMD LIBRARIES karst_smooth_fixture)
