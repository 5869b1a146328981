# Installs the program, and the harness as a package for find_package(skytune).
include(CMakePackageConfigHelpers)

foreach(library core harness commands)
  set_target_properties(skytune_${library} PROPERTIES EXPORT_NAME ${library})
  install(TARGETS skytune_${library} EXPORT skytune-targets ARCHIVE DESTINATION lib)
endforeach()
install(EXPORT skytune-targets NAMESPACE skytune:: DESTINATION lib/cmake/skytune)

# The program finds these from its own place, so their folders are fixed.
install(TARGETS skytune DESTINATION bin)
install(TARGETS skytune-launch skytune-busy skytune-exec-guard DESTINATION libexec)
install(DIRECTORY configs DESTINATION share/skytune)
install(DIRECTORY reports/ DESTINATION share/skytune/python PATTERN __pycache__ EXCLUDE)

install(DIRECTORY core DESTINATION include/skytune FILES_MATCHING PATTERN "*.h")
install(FILES harness/program.h DESTINATION include/skytune/harness)
install(FILES cli/command.h DESTINATION include/skytune/cli)

configure_package_config_file(cmake/skytune-config.cmake.in skytune-config.cmake
  INSTALL_DESTINATION lib/cmake/skytune)
write_basic_package_version_file(skytune-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  "${PROJECT_BINARY_DIR}/skytune-config.cmake"
  "${PROJECT_BINARY_DIR}/skytune-config-version.cmake"
  DESTINATION lib/cmake/skytune)
