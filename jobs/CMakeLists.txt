find_package(Freetype REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED GLOBAL)
find_file(SKYTUNE_FONT DejaVuSans.ttf REQUIRED
  PATHS ${CMAKE_PREFIX_PATH} /usr/share
  PATH_SUFFIXES fonts fonts/dejavu fonts/dejavu-sans-fonts fonts/truetype/dejavu fonts/TTF
  DOC "The font that is built into the program, for the labels of pictures")

add_library(skytune_jobs
  convert/job.cpp
  convert/sky_columns.cpp
  filter/expression.cpp
  filter/where.cpp
  generate.cpp
  group/in_zones.cpp
  group/job.cpp
  group/output.cpp
  long_run.cpp
  match/in_zones.cpp
  match/input.cpp
  match/input_options.cpp
  match/job.cpp
  match/join.cpp
  match/output_columns.cpp
  match/plan.cpp
  match/request.cpp
  match/rows.cpp
  match/zoned_pairs.cpp
  positions/catalogue.cpp
  positions/columns.cpp
  positions/degrees.cpp
  positions/epoch.cpp
  positions/frame.cpp
  positions/locator.cpp
  positions/sexagesimal.cpp
  zones/bins.cpp
  zones/parts.cpp
  zones/zone_groups.cpp
  zones/zone_search.cpp)
target_link_libraries(skytune_jobs PUBLIC skytune_io skytune_kernels)
# Lets the loops of a filter be vectorised.
set_source_files_properties(filter/where.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

# The commands that reduce any number of rows in one pass.
add_library(skytune_reductions
  plot/figure.cpp
  plot/font.cpp
  plot/image.cpp
  plot/job.cpp
  plot/map_file.cpp
  plot/request.cpp
  plot/shading.cpp
  plot/subject.cpp
  reduce/coordsys.cpp
  reduce/merge_runs.cpp
  reduce/reducer.cpp
  reduce/runs.cpp
  reduce/strips.cpp
  skymap/job.cpp
  skymap/map_table.cpp
  skymap/request.cpp
  stats/grouping.cpp
  stats/job.cpp
  stats/statistics.cpp)
target_link_libraries(skytune_reductions
  PUBLIC skytune_jobs
  PRIVATE Freetype::Freetype nlohmann_json::nlohmann_json PkgConfig::table_libraries PNG::PNG
          simdutf::simdutf unordered_dense::unordered_dense)
set_source_files_properties(plot/font.cpp PROPERTIES COMPILE_DEFINITIONS SKYTUNE_FONT="${SKYTUNE_FONT}")
