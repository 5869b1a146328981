find_package(CLI11 REQUIRED)

# The harness's commands, which other programs can link too.
add_library(skytune_commands
  commands/calibrate.cpp
  commands/check.cpp
  commands/commands.cpp
  commands/history.cpp
  commands/knobs.cpp
  commands/merge.cpp
  commands/profile.cpp
  commands/report.cpp
  commands/sweep.cpp
  commands/tune.cpp
  present_profile.cpp
  present_sweep.cpp
  run_program.cpp
  text_table.cpp
  workload_command.cpp)
target_link_libraries(skytune_commands
  PUBLIC skytune_harness
  PRIVATE $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
skytune_optimise_for_build_time(skytune_commands)

# The commands of the tuned tools, which skytune-mpi has too.
add_library(skytune_tools tools/info.cpp tools/tools.cpp)
target_link_libraries(skytune_tools
  PUBLIC skytune_commands skytune_reductions
  PRIVATE nlohmann_json::nlohmann_json)
skytune_optimise_for_build_time(skytune_tools)

add_executable(skytune tools/main.cpp)
target_link_libraries(skytune PRIVATE skytune_tools)
skytune_optimise_for_build_time(skytune)
target_compile_definitions(skytune PRIVATE SKYTUNE_VERSION="${PROJECT_VERSION}")
