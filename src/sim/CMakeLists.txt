target_sources(karst_world PRIVATE
    demolish.c fall.c footing.c loosen.c masks.c necks.c release.c settings.c sheets.c skin.c
    state.c stress.c support.c survey.c tick.c)
target_sources(karst_world PRIVATE
    liquid/basin.c liquid/flow.c liquid/pools.c liquid/reactions.c liquid/springs.c liquid/towers.c
    liquid/wells.c)
target_sources(karst_world PRIVATE catchment.c rain.c rain_check.c slide.c soil.c)
