foreach(name hits input levels light mirror pool)
    karst_add_test(${name} LIBRARIES karst::render)
endforeach()

find_package(PNG REQUIRED)
karst_add_test(golden LIBRARIES karst::render PNG::PNG)
set_tests_properties(render/golden PROPERTIES WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/golden)
