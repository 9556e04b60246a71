target_sources(karst_world PRIVATE
    demolish.c fall.c footing.c loosen.c masks.c necks.c release.c settings.c sheets.c skin.c
    state.c stress.c support.c survey.c tick.c)
target_sources(karst_world PRIVATE
    liquid/basin.c liquid/flow.c liquid/level.c liquid/loops.c liquid/pools.c liquid/reactions.c
    liquid/spread.c liquid/springs.c liquid/towers.c liquid/wells.c)
karst_add_simd_sources(karst_world AVX2 liquid/loops_avx2.c)
target_sources(karst_world PRIVATE catchment.c rain.c rain_check.c slide.c soil.c)
