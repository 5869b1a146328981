find_package(Arrow REQUIRED GLOBAL)
find_package(FastFloat REQUIRED)
find_package(Parquet REQUIRED GLOBAL)
find_package(simdutf REQUIRED GLOBAL)
find_package(yaml-cpp REQUIRED GLOBAL)
pkg_check_modules(table_libraries REQUIRED IMPORTED_TARGET GLOBAL cfitsio expat libisal zlib)

# Code that runs once for each cell.
set(cell_sources
  binary/decode.cpp
  binary/encode.cpp
  binary/swap.cpp
  csv/reader.cpp
  csv/rows.cpp
  csv/writer.cpp
  doubles.cpp
  picked_columns.cpp
  survey.cpp
  table_view.cpp
  text/parse.cpp
  text/print.cpp
  votable/base64.cpp
  votable/stream.cpp
  votable/tabledata.cpp
  votable/writer.cpp)
# Code that runs once for each file or batch.
set(batch_sources
  adapters.cpp
  astropy_header.cpp
  boxed_rows.cpp
  cache/chunk_cache.cpp
  cache/shelf.cpp
  cache/stored_table.cpp
  cells.cpp
  checkpoint/checkpoint.cpp
  checkpoint/resumable_pass.cpp
  columnar/bridge.cpp
  columnar/ipc.cpp
  columnar/large_group.cpp
  columnar/mapped_batches.cpp
  columnar/parquet.cpp
  columnar/parquet_writer.cpp
  compare.cpp
  concatenate.cpp
  csv/guess.cpp
  csv/head.cpp
  csv/vizier.cpp
  encoder.cpp
  fits/escapes.cpp
  fits/header_cache.cpp
  fits/header_reader.cpp
  fits/header_writer.cpp
  fits/reader.cpp
  fits/writer.cpp
  input.cpp
  keywords.cpp
  lent_table.cpp
  open.cpp
  output.cpp
  read_whole.cpp
  scan.cpp
  share.cpp
  sink.cpp
  table.cpp
  votable/document.cpp
  votable/field.cpp
  votable/reader.cpp
  votable/xml.cpp)

add_library(skytune_io ${cell_sources} ${batch_sources})
target_link_libraries(skytune_io
  PUBLIC skytune_core Arrow::arrow_shared
  PRIVATE FastFloat::fast_float Parquet::parquet_shared PkgConfig::table_libraries simdutf::simdutf
          skytune_highway yaml-cpp::yaml-cpp)
# Scaled columns must decode to the same bits on every CPU.
target_compile_options(skytune_io PRIVATE -ffp-contract=off)
# Parsing Arrow's headers is most of the cost of an instrumented build, so there files are joined.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set_target_properties(skytune_io PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 11)
  set_source_files_properties(binary/swap.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  # The target's own level is the one that its precompiled header has.
  target_compile_options(skytune_io PRIVATE $<$<CONFIG:Release>:-O1>)
  set_source_files_properties(${cell_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_PRECOMPILE_HEADERS ON)
endif()
