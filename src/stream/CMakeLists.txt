target_sources(karst_world PRIVATE
    coarse.c
    demand.c
    governor.c
    maker.c
    overlay.c
    residency.c
    shell.c
    streamer.c
    update.c
    viewer.c
    wants.c)
