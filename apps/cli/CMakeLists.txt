add_executable(karst
    air.c
    check.c
    check_mesh.c
    compact.c
    convert.c
    edit.c
    info.c
    log.c
    main.c
    mesh.c
    mesh_field.c
    mesh_world.c
    new.c
    output.c
    replay.c
    series.c
    undo.c
    weather.c)
karst_configure_target(karst)
target_link_libraries(karst PRIVATE karst_apps_common)

if(TARGET karst::render)
    target_sources(karst PRIVATE render.c)
    target_link_libraries(karst PRIVATE karst::render)
    target_compile_definitions(karst PRIVATE KARST_HAS_RENDER)
endif()

if(TARGET karst::udp)
    target_sources(karst PRIVATE join.c serve.c)
    target_link_libraries(karst PRIVATE karst::logic karst::udp)
    target_compile_definitions(karst PRIVATE KARST_HAS_UDP)
endif()

if(TARGET karst::audio)
    target_sources(karst PRIVATE listen.c response_plot.c)
    target_link_libraries(karst PRIVATE karst::audio)
    target_compile_definitions(karst PRIVATE KARST_HAS_AUDIO)
endif()
