find_package(SDL2 2.0.18 CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ode REQUIRED IMPORTED_TARGET ode)

# The rules of the game, which need no window.
add_library(karst_sandbox_game STATIC
    brush.c
    command.c
    game.c
    greeting.c
    movement.c
    playthrough.c
    rigid.c
    rigid_contacts.c
    script.c
    stamp.c
    wreckage.c)
karst_configure_target(karst_sandbox_game)
target_link_libraries(karst_sandbox_game PUBLIC karst_apps_common karst::net
    PRIVATE PkgConfig::ode PkgConfig::xxhash)

# All of the sandbox but its command line, so that tests can link the parts.
add_library(karst_sandbox STATIC
    bindings.c
    company.c
    controls.c
    crowd.c
    display.c
    drop.c
    exhibit.c
    figures.c
    frame.c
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
    panel.c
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
    series.c
    session.c
    sound_card.c
    sounds.c
    stage.c
    synthesis.c
    travel.c
    view.c)
karst_configure_target(karst_sandbox)
target_link_libraries(karst_sandbox PUBLIC karst_sandbox_game karst::audio karst::render karst::udp
    SDL2::SDL2)

add_executable(karst-sandbox main.c)
karst_configure_target(karst-sandbox)
target_link_libraries(karst-sandbox PRIVATE $<TARGET_NAME_IF_EXISTS:SDL2::SDL2main> karst_sandbox)
