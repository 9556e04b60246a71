target_sources(karst_core PRIVATE
    blast.c
    blast_bricks.c
    blast_face.c
    blast_front.c
    blast_plane.c
    blast_stage.c
    canvas.c
    commute.c
    displace.c
    drafts.c
    editor.c
    entry.c
    field_op.c
    mould.c
    op.c
    orientation.c
    patch.c
    prefab.c
    prefab_codec.c
    prefab_sources.c
    reach.c
    report.c
    revert.c
    ruler.c
    ruler_field.c
    stage.c
    stage_stamp.c
    stamp.c
    stencil.c
    tape.c)
karst_add_simd_sources(karst_core AVX2
    blast_plane_avx2.c
    reach_avx2.c ruler_avx2.c stage_avx2.c stage_smooth_avx2.c stencil_avx2.c)
