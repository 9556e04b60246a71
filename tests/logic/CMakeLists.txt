set(mine ${PROJECT_SOURCE_DIR}/examples/mine/mine.c)
set(guests ${PROJECT_BINARY_DIR}/tests/guests)

karst_add_test(host THREADS SOURCES guests/prober.c LIBRARIES karst::logic karst_test_files)
karst_add_test(rules SOURCES ${mine} LIBRARIES karst::logic)
karst_add_test(module SOURCES guests/prober.c ${mine} LIBRARIES karst::logic karst_test_files)
target_compile_definitions(logic_module_test PRIVATE KARST_GUESTS="${guests}")
if(NOT KARST_CAN_BUILD_GUESTS OR NOT KARST_HAS_WASMTIME)
    set_tests_properties(logic/module PROPERTIES DISABLED ON)
    return()
endif()

if(TARGET karst AND TARGET karst::udp)
    karst_add_python_test(serve)
    set_property(TEST logic/serve APPEND PROPERTY ENVIRONMENT
        PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
endif()

function(add_test_guest name)
    karst_add_guest(guest_${name} ${guests}/${name}.wasm ${ARGN})
    add_dependencies(logic_module_test guest_${name})
endfunction()

file(MAKE_DIRECTORY ${guests})
add_test_guest(mine ${mine})
add_test_guest(prober guests/prober.c)
foreach(vice IN ITEMS endless_loop endless_fill endless_calls endless_recursion memory_hog log_flood
        message_flood wild_pointer wild_argument wild_answer huge_count huge_op nan_bits)
    add_test_guest(${vice} guests/vices.c OPTIONS -DVICE=${vice} -Wno-unused-function)
endforeach()
foreach(fault IN ITEMS WANTS_FILES CALLS_EARLY IS_NEWER HAS_NO_START)
    add_test_guest(${fault} guests/stranger.c OPTIONS -D${fault})
endforeach()
