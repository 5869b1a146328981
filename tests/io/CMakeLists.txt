target_sources(skytune_tests PRIVATE fits_test.cpp)
