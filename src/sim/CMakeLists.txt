target_sources(karst_world PRIVATE
    demolish.c fall.c footing.c loosen.c masks.c necks.c sheets.c skin.c state.c stress.c support.c survey.c tick.c)
