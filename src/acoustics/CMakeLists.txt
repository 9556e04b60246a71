target_sources(karst_world PRIVATE
    chamber.c
    detour.c
    fan.c
    hearing.c
    walk.c
    walls.c)
