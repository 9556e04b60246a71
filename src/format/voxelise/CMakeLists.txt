target_sources(karst_world PRIVATE
    figure.c
    nearest.c
    tints.c
    voxelise.c)
karst_add_simd_sources(karst_world AVX2 nearest_avx2.c)
