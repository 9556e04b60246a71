target_sources(karst_world PRIVATE
    apply.c
    feed.c
    load.c
    materials.c
    query.c
    world.c)
