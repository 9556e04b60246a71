target_sources(karst_audio PRIVATE
    ears.c
    equaliser.c
    head.c
    kernels.c
    limiter.c
    mixer.c
    plan.c
    playback.c
    render.c
    sofa.c
    sound.c
    sound_file.c
    tail.c
    tone.c
    track.c
    update.c
    voices.c)
karst_add_simd_sources(karst_audio AVX2 kernels_avx2.c)
set_source_files_properties(sofa.c TARGET_DIRECTORY karst_audio
    PROPERTIES COMPILE_DEFINITIONS DEFAULT_HEAD="${KARST_DEFAULT_HEAD}")

# An audio callback has the same deadline in a debug build.
target_compile_options(karst_audio PRIVATE
    $<$<NOT:$<CONFIG:Release>>:$<IF:$<C_COMPILER_ID:MSVC>,/O2,-O2>>)
