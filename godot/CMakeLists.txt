# The Godot addon. It is put together in the build folder's godot/addons/karst.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(addon ${CMAKE_CURRENT_BINARY_DIR}/addons/karst)
file(MAKE_DIRECTORY ${generated})

add_custom_command(OUTPUT ${generated}/extension_api.json ${generated}/gdextension_interface.h
    COMMAND ${CMAKE_COMMAND} -E env HOME=${generated}
        ${KARST_GODOT} --headless --quiet --dump-gdextension-interface --dump-extension-api
    WORKING_DIRECTORY ${generated} DEPENDS ${KARST_GODOT} VERBATIM)

file(GLOB inputs CONFIGURE_DEPENDS api/*.api bindings/*.py bindings/*.txt shaders/*)
set(bindings engine.h engine.c classes.h classes.c texts.h texts.c)
list(TRANSFORM bindings PREPEND ${generated}/)
add_custom_command(OUTPUT ${generated}/stamp BYPRODUCTS ${bindings}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/bindings/generate.py ${generated}
    COMMAND ${CMAKE_COMMAND} -E touch ${generated}/stamp
    DEPENDS ${inputs} ${generated}/extension_api.json VERBATIM)
add_custom_target(karst_godot_bindings DEPENDS ${generated}/stamp)
add_dependencies(karst_generated karst_godot_bindings)

add_library(karst_godot MODULE
    ${bindings}
    src/glue/instance.c
    src/glue/register.c
    src/glue/values.c
    src/air.c
    src/bodies.c
    src/boxes.c
    src/bulletin.c
    src/collapse.c
    src/debris.c
    src/edit.c
    src/entry.c
    src/eyes.c
    src/frame.c
    src/ground.c
    src/guest.c
    src/history.c
    src/holds.c
    src/host.c
    src/land.c
    src/link.c
    src/looks.c
    src/prefab.c
    src/quads.c
    src/queries.c
    src/recipe.c
    src/registry.c
    src/report.c
    src/scenery.c
    src/script.c
    src/sculpture.c
    src/session.c
    src/sound.c
    src/space.c
    src/tiles.c
    src/triangles.c
    src/vertex.c
    src/warnings.c
    src/water.c
    src/world.c)
karst_configure_target(karst_godot)
add_dependencies(karst_godot karst_godot_bindings)
target_include_directories(karst_godot PRIVATE src)
target_include_directories(karst_godot SYSTEM PRIVATE ${generated})
target_link_libraries(karst_godot PRIVATE karst::net)

string(TOLOWER "karst.${CMAKE_SYSTEM_NAME}.${CMAKE_SYSTEM_PROCESSOR}" name)
string(REPLACE amd64 x86_64 name ${name})
set_target_properties(karst_godot PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${addon}/bin)
if(WIN32)
    set_target_properties(karst_godot PROPERTIES PREFIX "")
endif()
if(MINGW)
    target_link_options(karst_godot PRIVATE -static -Wl,--gc-sections)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # Godot has a zstd and a libpng of its own, which must not meet those that are linked in here.
    target_link_options(karst_godot PRIVATE -Wl,--gc-sections,--as-needed
        -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/package/exports.map)
endif()

add_custom_target(karst_addon ALL DEPENDS karst_godot VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/addon/karst ${addon}
    COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/LICENSE ${addon})

# The tests compare the addon with this user of the same libraries, also where they are not built.
add_executable(karst_godot_probe ${PROJECT_SOURCE_DIR}/tests/godot/probe.c)
karst_configure_target(karst_godot_probe)
target_link_libraries(karst_godot_probe PRIVATE karst::world $<$<BOOL:${MINGW}>:-static>)
