target_sources(karst_world PRIVATE
    acoustics.c
    air.c
    apply.c
    collide.c debris.c
    export.c
    feed.c
    file.c
    focus.c
    history.c
    liquid.c
    load.c
    materials.c
    origin.c
    prefab.c
    query.c
    replay.c
    sample.c
    sim.c
    stream.c
    surface.c
    weather.c
    world.c)
