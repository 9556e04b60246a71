# As a game with a Vulkan of its own, it links the loader, which Karst itself does not need.
find_package(Vulkan)
if(NOT Vulkan_FOUND)
    return()
endif()


# Each shader becomes a header that holds its SPIR-V as the array <stage>_words.
set(embedded ${PROJECT_BINARY_DIR}/generated/embed)
file(MAKE_DIRECTORY ${embedded})
foreach(stage vert frag)
    add_custom_command(OUTPUT ${embedded}/ring_${stage}.h DEPENDS ring.${stage} VERBATIM
        COMMAND ${KARST_GLSLANG} --quiet --target-env vulkan1.2 --vn ${stage}_words
            -o ${embedded}/ring_${stage}.h ${CMAKE_CURRENT_SOURCE_DIR}/ring.${stage})
endforeach()
add_custom_target(example-embed-shaders DEPENDS ${embedded}/ring_vert.h ${embedded}/ring_frag.h)
add_dependencies(karst_generated example-embed-shaders)

add_executable(example-embed main.c game.c ring.c)
karst_configure_target(example-embed)
add_dependencies(example-embed example-embed-shaders)
target_include_directories(example-embed SYSTEM PRIVATE ${embedded})
target_link_libraries(example-embed PRIVATE karst::render Vulkan::Vulkan $<$<BOOL:${UNIX}>:m>)
