target_sources(karst_world PRIVATE
    builtin.c
    cave.c
    cave_field.c
    corners.c
    palette.c
    source.c)
karst_add_simd_sources(karst_world AVX2 corners_avx2.c)
