target_sources(karst_world PRIVATE
    builtin.c
    cave.c
    cave_field.c
    corners.c
    ground.c
    heightmap.c
    land.c
    palette.c
    rows.c
    source.c
    terrain.c
    trees.c
    underground.c)
karst_add_simd_sources(karst_world AVX2 corners_avx2.c)
