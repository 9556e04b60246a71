target_sources(karst_world PRIVATE
    build.c
    build_blocky.c
    build_sampled.c
    cache.c
    cells.c
    cover.c
    difference.c
    focus.c
    follow.c
    graft.c
    handover.c
    nodes.c
    panel.c
    poll.c
    recipe.c
    tasks.c)
