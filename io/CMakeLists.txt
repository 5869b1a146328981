find_package(Arrow REQUIRED GLOBAL)
pkg_check_modules(cfitsio REQUIRED IMPORTED_TARGET GLOBAL cfitsio)

add_library(skytune_io
  compare.cpp
  csv/writer.cpp
  fits/header_reader.cpp
  fits/header_writer.cpp
  fits/reader.cpp
  fits/writer.cpp
  formats.cpp
  ordered_writer.cpp
  table.cpp
  table_view.cpp)
target_link_libraries(skytune_io PUBLIC skytune_core Arrow::arrow_shared PRIVATE PkgConfig::cfitsio)
# Scaled columns must decode to the same bits on every CPU.
target_compile_options(skytune_io PRIVATE -ffp-contract=off)
