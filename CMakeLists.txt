cmake_minimum_required(VERSION 3.25)
project(skytune VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
option(BUILD_TESTING "Build the tests and the kernel benchmarks" ON)

find_package(PkgConfig REQUIRED)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# Line tables let profiles name inlined functions.
add_compile_options(-g1)
add_link_options(LINKER:--as-needed)

# For code that is never timed, and that -O3 only makes slow to compile.
function(skytune_optimise_for_build_time target)
  target_compile_options(${target} PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0> -g0)
endfunction()

# The build tree has the layout of an installation, so the binary finds its files in either.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/skytune")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/configs" "${PROJECT_BINARY_DIR}/share/skytune/configs" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/reports" "${PROJECT_BINARY_DIR}/share/skytune/python" SYMBOLIC)

# Each folder uses only those above it.
add_subdirectory(core)
add_subdirectory(kernels)
add_subdirectory(io)
add_subdirectory(jobs)
add_subdirectory(harness)
add_subdirectory(cli)
add_subdirectory(python)
add_subdirectory(mpi)
add_library(skytune::commands ALIAS skytune_commands)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(benchmarks)
  add_subdirectory(examples/wordcount)
  add_subdirectory(tests)
endif()

include(cmake/precompile.cmake)
include(cmake/install.cmake)
