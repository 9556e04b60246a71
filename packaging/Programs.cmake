# Installs the programs. They hold the static libraries and all of their own scenes, sounds and
# shaders. Their man pages and completions are made from their help, where Python can ask for that.
find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
file(GLOB writers CONFIGURE_DEPENDS manuals/*.py)

foreach(program IN ITEMS karst karst-sandbox)
    if(NOT TARGET ${program})
        continue()
    endif()
    install(TARGETS ${program})
    add_dependencies(karst_installed ${program})
    if(NOT UNIX OR CMAKE_CROSSCOMPILING OR KARST_SANITIZE OR NOT Python3_FOUND)
        message(STATUS "${program} gets no man page and no completions: "
            "they need Python 3.11 and a plain build for this machine")
        continue()
    endif()
    set(made ${CMAKE_CURRENT_BINARY_DIR}/${program})
    add_custom_command(OUTPUT ${made}/man/man1/${program}.1.gz DEPENDS ${program} ${writers} VERBATIM
        COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/manuals/write_manuals.py
            $<TARGET_FILE:${program}> ${made})
    add_custom_target(${program}-manuals ALL DEPENDS ${made}/man/man1/${program}.1.gz)
    add_dependencies(karst_installed ${program}-manuals)
    install(DIRECTORY ${made}/man/ TYPE MAN)
    install(DIRECTORY ${made}/bash-completion ${made}/fish ${made}/zsh TYPE DATA)
endforeach()
