# Installs the manual, the examples and the licences.
file(READ ${PROJECT_SOURCE_DIR}/LICENSE notices)

# volk is the only other project whose code is in the libraries. Its licence ends its header.
if(TARGET karst_render)
    file(READ ${KARST_VOLK_DIR}/volk.h header)
    if(NOT header MATCHES "/\\*\\*\n( \\* Copyright.*SOFTWARE\\.\n)")
        message(FATAL_ERROR "${KARST_VOLK_DIR}/volk.h does not end with its licence.")
    endif()
    string(REGEX REPLACE "\n \\* ?" "\n" licence "\n${CMAKE_MATCH_1}")
    string(APPEND notices "\nThe render library and the programs hold volk, under this licence:\n"
        "${licence}")
endif()
file(CONFIGURE OUTPUT copyright CONTENT "${notices}" @ONLY)

set(folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/karst)
install(FILES ../README.md ${CMAKE_CURRENT_BINARY_DIR}/copyright DESTINATION ${folder})
install(DIRECTORY ../docs ../examples DESTINATION ${folder})
