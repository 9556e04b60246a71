karst_add_test(noise SIMD)
