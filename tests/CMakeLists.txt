find_package(GTest REQUIRED)

add_executable(skytune_tests
  core/buffer_test.cpp
  core/channel_test.cpp
  core/knob_table_test.cpp
  core/output_file_test.cpp
  core/parallel_test.cpp
  core/units_test.cpp
  harness/config_test.cpp
  harness/gate_test.cpp
  harness/profile_test.cpp
  harness/search_test.cpp
  harness/verify_test.cpp
  kernels/coverage_test.cpp
  kernels/crossmatch_test.cpp
  kernels/distance_test.cpp
  kernels/groups_test.cpp
  kernels/healpix_test.cpp
  kernels/match_rules_test.cpp
  kernels/partition_test.cpp
  kernels/reduce_test.cpp
  kernels/render_test.cpp
  support/match_variants.cpp
  support/skies.cpp)
target_link_libraries(skytune_tests PRIVATE
  skytune_harness skytune_io skytune_kernels skytune_highway GTest::gtest_main)
target_compile_options(skytune_tests PRIVATE -O0 -g0)

add_subdirectory(io)
add_subdirectory(jobs)

include(GoogleTest)
gtest_discover_tests(skytune_tests DISCOVERY_MODE PRE_TEST)

# Our own synchronisation, under ThreadSanitizer. TBB and OpenMP would give it false alarms.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_executable(thread_tests
    core/channel_test.cpp io/chunk_cache_test.cpp "${PROJECT_SOURCE_DIR}/io/cache/chunk_cache.cpp")
  target_link_libraries(thread_tests PRIVATE skytune_core GTest::gtest_main)
  target_compile_options(thread_tests PRIVATE -O0 -fsanitize=thread)
  target_link_options(thread_tests PRIVATE -fsanitize=thread)
  add_test(NAME ThreadSanitizer COMMAND thread_tests)
endif()

# Programs that the Python tests run.
add_executable(planted support/planted.cpp)
target_link_libraries(planted PRIVATE skytune_commands skytune_jobs)
find_package(benchmark REQUIRED)
add_executable(planted_benchmarks support/planted_benchmarks.cpp)
target_link_libraries(planted_benchmarks PRIVATE benchmark::benchmark)
add_executable(print_cells kernels/print_cells.cpp)
target_link_libraries(print_cells PRIVATE skytune_kernels)
