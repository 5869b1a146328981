target_sources(skytune_tests PRIVATE chunk_cache_test.cpp damage_test.cpp fits_test.cpp picked_columns_test.cpp scan_test.cpp)
set_source_files_properties(damage_test.cpp TARGET_DIRECTORY skytune_tests PROPERTIES
  COMPILE_DEFINITIONS SKYTUNE_CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/corpus")

# scripts/fuzz builds this with libFuzzer.
add_executable(fuzz_tables EXCLUDE_FROM_ALL fuzz_tables.cpp)
target_link_libraries(fuzz_tables PRIVATE skytune_io)
target_link_options(fuzz_tables PRIVATE -fsanitize=fuzzer)
