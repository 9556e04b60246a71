target_sources(karst_core PRIVATE
    block.c
    output.c)

target_sources(karst_core PRIVATE
    border.c
    cell.c
    cubes.c
    dual.c
    exact.c
    field_mesh.c
    morph.c
    polyhedron.c
    smooth.c
    smooth_kernels.c
    sweep.c
    transition.c)
karst_add_simd_sources(karst_core AVX2 smooth_kernels_avx2.c)

target_sources(karst_core PRIVATE
    liquid.c
    liquid_faces.c
    liquid_layers.c
    quad_triangles.c
    quads.c
    tile.c
    tile_kernels.c)
karst_add_simd_sources(karst_core AVX2 tile_kernels_avx2.c)

target_sources(karst_core PRIVATE
    detail.c
    levels.c)
karst_add_simd_sources(karst_core AVX2 detail_avx2.c)

target_sources(karst_core PRIVATE
    indexed.c
    tree.c
    tree_cast.c
    validate.c
    weld.c)
