# What the programs share. Like them, it sees only the public headers.
add_library(karst_apps_common STATIC
    address.c
    arguments.c
    edits.c
    field_source.c
    framing.c
    frustum.c
    model_source.c
    outputs.c
    printing.c
    program.c
    same_file.c
    signals.c
    source.c
    values.c)
karst_configure_target(karst_apps_common)
target_include_directories(karst_apps_common PUBLIC ..)
target_link_libraries(karst_apps_common PUBLIC karst::world karst::cjson)

if(MSVC)
    target_sources(karst_apps_common INTERFACE windows.manifest)
elseif(WIN32)
    target_sources(karst_apps_common INTERFACE windows.rc)
endif()
