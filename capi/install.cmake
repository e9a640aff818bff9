# Builds Throng's C libraries with cargo, and installs them with the header, a CMake package and a pkg-config file:
#
#     cmake -DPREFIX=FOLDER -P capi/install.cmake
#
# -DRUST_TARGET=TRIPLE builds for another of Rust's targets, and -DCARGO_ARGUMENTS="a;b" replaces `--release`.
# The installed folder can be moved.
cmake_minimum_required(VERSION 3.20)

if(NOT PREFIX)
    message(FATAL_ERROR "Say where to install: cmake -DPREFIX=FOLDER -P ${CMAKE_CURRENT_LIST_FILE}")
endif()
cmake_path(ABSOLUTE_PATH PREFIX NORMALIZE)
set(here "${CMAKE_CURRENT_LIST_DIR}")
if(NOT DEFINED CARGO_ARGUMENTS)
    set(CARGO_ARGUMENTS --release)
endif()
if(RUST_TARGET)
    set(target --target "${RUST_TARGET}")
endif()

execute_process(
    COMMAND cargo build --message-format json-render-diagnostics ${CARGO_ARGUMENTS} ${target}
    WORKING_DIRECTORY "${here}" OUTPUT_VARIABLE messages COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "[^\n]*\"name\":\"throng_c\"[^\n]*" artifact "${messages}")
string(JSON package GET "${artifact}" package_id)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+$" VERSION "${package}")

# Cargo names the files as the target does. A DLL is a program's neighbour, and comes with an import library.
string(JSON count LENGTH "${artifact}" filenames)
math(EXPR last "${count} - 1")
foreach(place RANGE ${last})
    string(JSON file GET "${artifact}" filenames ${place})
    cmake_path(CONVERT "${file}" TO_CMAKE_PATH_LIST file)
    cmake_path(GET file FILENAME name)
    set(folder lib)
    if(name MATCHES "\\.dll\\.(lib|a)$")
        set(IMPORT_LIBRARY "${name}")
    elseif(name MATCHES "\\.(lib|a)$")
        set(STATIC_LIBRARY "${name}")
    elseif(name MATCHES "\\.(so|dylib)$")
        set(SHARED_LIBRARY "lib/${name}")
    elseif(name MATCHES "\\.dll$")
        set(folder bin)
        set(SHARED_LIBRARY "bin/${name}")
    else()
        continue()
    endif()
    file(INSTALL "${file}" DESTINATION "${PREFIX}/${folder}" USE_SOURCE_PERMISSIONS)
endforeach()

# The static library needs the system libraries of Rust's own, which rustc lists for an empty one.
set(empty "${PREFIX}/lib/throng_empty")
file(WRITE "${empty}.rs" "")
execute_process(
    COMMAND rustc --crate-type staticlib --print native-static-libs ${target} "${empty}.rs" -o "${empty}.a"
    WORKING_DIRECTORY "${here}" ERROR_VARIABLE notes COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE "${empty}.rs" "${empty}.a")
string(REGEX MATCH "native-static-libs: ([^\r\n]*)" notes "${notes}")
# The program chooses its own C runtime.
string(REGEX REPLACE " ?/defaultlib:[^ ]*" "" SYSTEM_LIBRARIES "${CMAKE_MATCH_1}")
string(REPLACE " " ";" SYSTEM_LIBRARY_LIST "${SYSTEM_LIBRARIES}")
string(REPLACE "-framework;" "-framework " SYSTEM_LIBRARY_LIST "${SYSTEM_LIBRARY_LIST}")

file(INSTALL "${here}/include/throng.h" DESTINATION "${PREFIX}/include")
file(INSTALL "${here}/LICENSE-APACHE" "${here}/LICENSE-MIT" DESTINATION "${PREFIX}/share/doc/throng")
configure_file("${here}/cmake/throng.pc.in" "${PREFIX}/lib/pkgconfig/throng.pc" @ONLY)
configure_file("${here}/cmake/ThrongConfig.cmake.in" "${PREFIX}/lib/cmake/Throng/ThrongConfig.cmake" @ONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file("${PREFIX}/lib/cmake/Throng/ThrongConfigVersion.cmake"
    VERSION "${VERSION}" COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
