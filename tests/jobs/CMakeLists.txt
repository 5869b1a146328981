# The rest of jobs/ is tested through the commands, so a sanitized build need not compile it.
target_sources(skytune_tests PRIVATE
  sexagesimal_test.cpp "${PROJECT_SOURCE_DIR}/jobs/positions/sexagesimal.cpp")
