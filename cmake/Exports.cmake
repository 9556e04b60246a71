# A script that turns the static library ARCHIVE into OUTPUT.o and the version script OUTPUT.map, from
# which the shared library is linked.
#
# A public symbol keeps the version that RECORD gives it, such as KARST_1.0, and a new one gets this
# release's. Private symbols are compiled as hidden, so that a game's own shared library never
# exports them, and no version script can undo that. Each that one of the archives USERS needs
# therefore gets a visible alias. Its version names the exact release, as KARST_PRIVATE_1.0.0 does,
# so the loader refuses to mix two releases.
cmake_minimum_required(VERSION 3.21)

function(run)
    execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\n" ";" lines "${output}")
    set(lines "${lines}" PARENT_SCOPE)
endfunction()

if(USERS)
    run(${OBJDUMP} --syms ${USERS})
    list(FILTER lines INCLUDE REGEX "\\*UND\\*.* karst_")
    foreach(line IN LISTS lines)
        string(REGEX MATCH "[^ ]+$" symbol "${line}")
        set(is_used_${symbol} ON)
    endforeach()
endif()

file(STRINGS ${RECORD} lines REGEX "^karst_")
foreach(line IN LISTS lines)
    string(REGEX MATCH "^([^ ]+) ([^ ]+)" ignored "${line}")
    set(version_of_${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
endforeach()

string(REGEX MATCH "^[0-9]+\\.[0-9]+" minor_release ${VERSION})
cmake_path(GET OUTPUT PARENT_PATH folder)
file(MAKE_DIRECTORY ${folder})
run(${LINKER} -r --whole-archive ${ARCHIVE} -o ${OUTPUT}.whole.o)
run(${OBJDUMP} --syms ${OUTPUT}.whole.o)
set(kind_F function)
set(kind_O object)
set(aliases "")
set(versions "")
foreach(line IN LISTS lines)
    # Such as: 0000000000000160 g     F .text  00000000000001a0 .hidden karst_set_error
    if(NOT line MATCHES "^([0-9a-f]+) g +([FO]) ([^\t]+)\t[0-9a-f]+ +(\\.hidden )?(karst_[^ ]+)$")
        continue()
    endif()
    set(symbol ${CMAKE_MATCH_5})
    if(NOT CMAKE_MATCH_4 AND DEFINED version_of_${symbol})
        set(version ${version_of_${symbol}})
    elseif(NOT CMAKE_MATCH_4)
        set(version KARST_${minor_release})
    elseif(is_used_${symbol})
        set(version KARST_PRIVATE_${VERSION})
        list(APPEND aliases
            --add-symbol=${symbol}=${CMAKE_MATCH_3}:0x${CMAKE_MATCH_1},global,${kind_${CMAKE_MATCH_2}})
    else()
        continue()
    endif()
    list(APPEND versions ${version})
    string(APPEND symbols_of_${version} "        ${symbol};\n")
endforeach()
run(${OBJCOPY} --localize-hidden ${aliases} ${OUTPUT}.whole.o ${OUTPUT}.o)
file(REMOVE ${OUTPUT}.whole.o)

list(REMOVE_DUPLICATES versions)
list(SORT versions COMPARE NATURAL)
set(rest "    local: *;\n")
file(WRITE ${OUTPUT}.map "")
foreach(version IN LISTS versions)
    file(APPEND ${OUTPUT}.map "${version} {\n    global:\n${symbols_of_${version}}${rest}};\n")
    set(rest "")
endforeach()
