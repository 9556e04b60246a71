find_package(SDL2 2.0.18 CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ode REQUIRED IMPORTED_TARGET ode)

# All of the sandbox but its command line, so that tests can link the parts.
add_library(karst_sandbox STATIC
    bindings.c
    brush.c
    command.c
    company.c
    controls.c
    crowd.c
    display.c
    drop.c
    exhibit.c
    figures.c
    frame.c
    game.c
    governor.c
    hud.c
    hud_figures.c
    hud_locate.c
    hud_players.c
    hud_stress.c
    hud_tools.c
    knobs.c
    layout.c
    menu.c
    movement.c
    panel.c
    playthrough.c
    rigid.c
    rigid_contacts.c
    scene.c
    scenes/air.c
    scenes/cave.c
    scenes/collapse.c
    scenes/course.c
    scenes/flight.c
    scenes/floods.c
    scenes/gallery.c
    scenes/gpu_mesh.c
    scenes/grotto.c
    scenes/level.c
    scenes/percolation.c
    scenes/range.c
    scenes/rooms.c
    scenes/sculpt.c
    scenes/seams.c
    scenes/sharp.c
    scenes/rasters.c
    scenes/terrain.c
    scenes/village.c
    scenes/visit.c
    scenes/weather.c
    script.c
    series.c
    session.c
    sound_card.c
    sounds.c
    stage.c
    stamp.c
    synthesis.c
    travel.c
    view.c
    wreckage.c)
karst_configure_target(karst_sandbox)
target_link_libraries(karst_sandbox PUBLIC karst_apps_common karst::audio karst::render karst::udp
    SDL2::SDL2
    PRIVATE PkgConfig::ode PkgConfig::xxhash)

add_executable(karst-sandbox main.c)
karst_configure_target(karst-sandbox)
target_link_libraries(karst-sandbox PRIVATE $<TARGET_NAME_IF_EXISTS:SDL2::SDL2main> karst_sandbox)
