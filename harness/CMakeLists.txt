find_package(nlohmann_json REQUIRED GLOBAL)
find_package(tomlplusplus REQUIRED)
find_package(Python3 COMPONENTS Interpreter GLOBAL)
set(SKYTUNE_NATIVE_LIBRARIES libdw libxxhash CACHE INTERNAL "")
pkg_check_modules(skytune_native REQUIRED IMPORTED_TARGET ${SKYTUNE_NATIVE_LIBRARIES})
# Profiled children preload these. Nothing links them, so timed runs never pay for them.
find_library(SKYTUNE_CPU_PROFILER profiler REQUIRED)
find_library(SKYTUNE_HEAP_PROFILER tcmalloc REQUIRED)

add_library(skytune_harness
  config/condition.cpp
  config/config.cpp
  config/placeholders.cpp
  config/space.cpp
  config/space_reader.cpp
  config/toml_entry.cpp
  gate/calibration.cpp
  gate/gate.cpp
  gate/git.cpp
  gate/google_benchmark.cpp
  gate/instructions.cpp
  gate/neighbour.cpp
  gate/output_json.cpp
  gate/output_markup.cpp
  gate/paired_test.cpp
  gate/programs.cpp
  gate/runner.cpp
  gate/suite.cpp
  gate/wording.cpp
  history/history.cpp
  history/series.cpp
  history/steps.cpp
  interrupt.cpp
  json.cpp
  machine.cpp
  measure/bench.cpp
  measure/child.cpp
  measure/fingerprint.cpp
  measure/page_cache.cpp
  measure/process.cpp
  measure/resident.cpp
  measure/usage.cpp
  measure/verify.cpp
  profile/gperftools.cpp
  profile/profile_files.cpp
  profile/profiler.cpp
  profile/scaling.cpp
  profile/stacks.cpp
  profile/symbolizer.cpp
  program.cpp
  search/confirm.cpp
  search/explorer.cpp
  search/fit.cpp
  search/grid.cpp
  search/knob_model.cpp
  search/ledger.cpp
  search/race.cpp
  search/rounds.cpp
  search/statistics.cpp
  search/ties.cpp
  search/verdict.cpp
  store/folder.cpp
  store/report.cpp
  store/results.cpp
  store/results_file.cpp
  store/summary.cpp
  sweep.cpp
  tuned/adopt.cpp
  tuned/defaults.cpp
  tuned/tuned_file.cpp)
target_link_libraries(skytune_harness
  PUBLIC skytune_core
  PRIVATE PkgConfig::skytune_native
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          $<BUILD_INTERFACE:tomlplusplus::tomlplusplus>)
target_compile_definitions(skytune_harness PRIVATE
  SKYTUNE_BUILD="skytune ${PROJECT_VERSION}, ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}, $<CONFIG>"
  SKYTUNE_PYTHON="${Python3_EXECUTABLE}"
  SKYTUNE_CPU_PROFILER="${SKYTUNE_CPU_PROFILER}"
  SKYTUNE_HEAP_PROFILER="${SKYTUNE_HEAP_PROFILER}")
skytune_optimise_for_build_time(skytune_harness)
# Instrumenting the same templates again for each file is most of the cost of a sanitized build.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set_target_properties(skytune_harness PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 13)
endif()

add_executable(skytune-launch measure/launcher.cpp measure/resident.cpp measure/usage.cpp)
target_include_directories(skytune-launch PRIVATE "${PROJECT_SOURCE_DIR}")
add_executable(skytune-busy gate/busy.cpp)
add_library(skytune-exec-guard MODULE profile/exec_guard.cpp)
target_link_libraries(skytune-exec-guard PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(skytune-launch skytune-busy skytune-exec-guard PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec"
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec")
add_dependencies(skytune_harness skytune-launch skytune-busy skytune-exec-guard)
