target_sources(karst_core PRIVATE
    canvas.c
    commute.c
    editor.c
    entry.c
    op.c
    orientation.c
    patch.c
    prefab.c
    prefab_codec.c
    prefab_sources.c
    report.c
    revert.c
    stage.c
    stamp.c
    stencil.c
    tape.c)
karst_add_simd_sources(karst_core AVX2 stage_avx2.c stencil_avx2.c)
