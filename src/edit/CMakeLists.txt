target_sources(karst_core PRIVATE
    editor.c
    op.c
    report.c
    stage.c
    stencil.c)
karst_add_simd_sources(karst_core AVX2 stage_avx2.c stencil_avx2.c)
