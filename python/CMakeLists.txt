# The Python package is put together in the build tree's python/, and installed from there.
set(Python_EXECUTABLE "${Python3_EXECUTABLE}")
find_package(Python 3.12 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(nanobind CONFIG QUIET HINTS "${Python_SITELIB}")
endif()
if(NOT nanobind_FOUND)
  set(level STATUS)
  if(SKBUILD)
    set(level FATAL_ERROR)
  endif()
  message(${level} "The Python module is left out: it needs Python 3.12 with its headers, and nanobind")
  return()
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)

# All that needs no Python.
add_library(skytune_python_calls STATIC
  native/arrays.cpp
  native/call.cpp
  native/renderer.cpp
  native/tables.cpp)
target_link_libraries(skytune_python_calls PUBLIC skytune_harness skytune_reductions)
target_compile_definitions(skytune_python_calls PUBLIC SKYTUNE_VERSION="${PROJECT_VERSION}")
set_source_files_properties(native/arrays.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

set(package "${PROJECT_BINARY_DIR}/python/skytune")
nanobind_add_module(skytune_python NOMINSIZE NB_SUPPRESS_WARNINGS native/module.cpp)
set_target_properties(skytune_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}")
target_link_libraries(skytune_python PRIVATE skytune_python_calls OpenMP::OpenMP_CXX)
# Calls within the libraries are then direct, as they are in the program.
target_link_options(skytune_python PRIVATE LINKER:--exclude-libs,ALL)
target_compile_options(nanobind-static PRIVATE -Wno-shadow)
foreach(target skytune_python_calls skytune_python nanobind-static)
  skytune_optimise_for_build_time(${target})
endforeach()

add_executable(python_baseline EXCLUDE_FROM_ALL ../benchmarks/python_baseline.cpp)
target_link_libraries(python_baseline PRIVATE skytune_python_calls)

file(GLOB sources CONFIGURE_DEPENDS skytune/*.py skytune/*.pyi skytune/py.typed)
add_custom_target(skytune_python_sources
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${package}"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${sources} "${package}")
add_dependencies(skytune_python skytune_python_sources)

set(SKYTUNE_PYTHON_FOLDER "lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages"
  CACHE STRING "Where the Python package is installed, from the prefix")
if(SKBUILD)
  set(SKYTUNE_PYTHON_FOLDER "${SKBUILD_PLATLIB_DIR}")
endif()
# Optional, since scripts/build makes only the program.
install(DIRECTORY "${package}" DESTINATION "${SKYTUNE_PYTHON_FOLDER}" OPTIONAL
  PATTERN *.so EXCLUDE PATTERN __pycache__ EXCLUDE)
install(TARGETS skytune_python DESTINATION "${SKYTUNE_PYTHON_FOLDER}/skytune" OPTIONAL)
