find_package(fmt REQUIRED GLOBAL)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(TBB REQUIRED)

add_library(skytune_core
  buffer.cpp
  caller.cpp
  difference.cpp
  input_file.cpp
  inputs.cpp
  knob.cpp
  output_file.cpp
  parallel.cpp
  progress.cpp
  resources.cpp
  stages.cpp
  text.cpp
  units.cpp
  workload.cpp)
target_include_directories(skytune_core PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:include/skytune>)
target_compile_features(skytune_core PUBLIC cxx_std_20)
target_link_libraries(skytune_core PUBLIC fmt::fmt PRIVATE OpenMP::OpenMP_CXX TBB::tbb)
