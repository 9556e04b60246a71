karst_add_test(noise SIMD)
karst_add_test(pruning SIMD)
