# The manual's blocks become files that the harnesses include.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set(blocks ${CMAKE_CURRENT_BINARY_DIR}/blocks)
add_custom_command(OUTPUT ${blocks}.stamp VERBATIM
    DEPENDS ${pages} pages.py splice.py
    COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/splice.py ${blocks}
    COMMAND ${CMAKE_COMMAND} -E touch ${blocks}.stamp)
add_custom_target(docs_blocks DEPENDS ${blocks}.stamp)
add_dependencies(karst_generated docs_blocks)

# Takes the arguments of karst_add_test().
function(karst_add_harness name)
    karst_add_test(${ARGV})
    add_dependencies(docs_${name}_test docs_blocks)
    target_include_directories(docs_${name}_test PRIVATE ${blocks})
    set_source_files_properties(${name}_test.c PROPERTIES OBJECT_DEPENDS ${blocks}.stamp)
endfunction()

foreach(name bodies meshes simulation worlds)
    karst_add_harness(${name} LIBRARIES karst::world)
endforeach()
karst_add_harness(logic LIBRARIES karst::logic)
if(TARGET karst::udp)
    karst_add_harness(network LIBRARIES karst::udp)
endif()
if(TARGET karst::audio)
    karst_add_harness(audio LIBRARIES karst::audio)
endif()

# The rest are slow, or would find nothing more under a sanitizer.
if(KARST_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()
foreach(name limits pages reference)
    karst_add_python_test(${name})
endforeach()
if(TARGET karst-sandbox)
    find_package(SDL2 CONFIG REQUIRED)
    karst_add_harness(pictures DISPLAY LIBRARIES karst::render SDL2::SDL2)
    karst_add_python_test(commands)
endif()
if(TARGET karst_godot)
    karst_add_python_test(godot NEEDS godot/bin/godot)
    set_property(TEST docs/godot APPEND PROPERTY
        ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/godot)
endif()
