find_package(fmt REQUIRED GLOBAL)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(TBB REQUIRED)
pkg_check_modules(skytune_sqlite REQUIRED IMPORTED_TARGET GLOBAL sqlite3)

add_library(skytune_core
  append_file.cpp
  buffer.cpp
  caller.cpp
  descriptor.cpp
  difference.cpp
  input_file.cpp
  inputs.cpp
  knob.cpp
  memory_cap.cpp
  output_file.cpp
  parallel.cpp
  progress.cpp
  resources.cpp
  sqlite.cpp
  stages.cpp
  team.cpp
  text.cpp
  units.cpp
  workload.cpp)
target_include_directories(skytune_core PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:include/skytune>)
target_compile_features(skytune_core PUBLIC cxx_std_20)
target_link_libraries(skytune_core PUBLIC fmt::fmt PRIVATE OpenMP::OpenMP_CXX PkgConfig::skytune_sqlite TBB::tbb)
