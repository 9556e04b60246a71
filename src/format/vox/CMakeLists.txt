target_sources(karst_world PRIVATE
    graph.c
    palette.c
    read.c
    scene.c
    write.c)
