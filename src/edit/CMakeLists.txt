target_sources(karst_core PRIVATE
    commute.c
    editor.c
    entry.c
    op.c
    patch.c
    report.c
    revert.c
    stage.c
    stencil.c
    tape.c)
karst_add_simd_sources(karst_core AVX2 stage_avx2.c stencil_avx2.c)
