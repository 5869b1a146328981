find_package(hwy REQUIRED GLOBAL)
find_package(unordered_dense REQUIRED GLOBAL)

add_library(skytune_highway INTERFACE)
target_link_libraries(skytune_highway INTERFACE hwy::hwy hwy::hwy_contrib)
# These instruction sets add nothing that the kernels use, and each costs compile time.
target_compile_definitions(skytune_highway INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")

add_library(skytune_kernels
  healpix/lattice.cpp
  healpix/pixelizer_scalar.cpp
  healpix/pixelizer_simd.cpp
  healpix/ring.cpp
  healpix/sky_map.cpp
  match/claims.cpp
  match/contenders.cpp
  match/coverage_box.cpp
  match/coverage_sphere.cpp
  match/crossmatch.cpp
  match/crowding.cpp
  match/distance_chord.cpp
  match/distance_haversine.cpp
  match/grid.cpp
  match/groups.cpp
  match/index_cell_map.cpp
  match/index_sorted.cpp
  match/knobs.cpp
  match/nearest_first.cpp
  match/pair_collector.cpp
  match/pair_search.cpp
  match/pair_store.cpp
  match/pairing.cpp
  match/passes.cpp
  match/piles.cpp
  match/resolve.cpp
  match/tag_table.cpp
  match/zones.cpp
  median.cpp
  quantile.cpp
  quantile_search.cpp
  reduce/accumulator_dense.cpp
  reduce/accumulator_map.cpp
  reduce/accumulator_sort.cpp
  reduce/accumulator_totals.cpp
  reduce/layout.cpp
  reduce/partial.cpp
  reduce/piles.cpp
  reduce/ranking.cpp
  reduce/reduction.cpp
  reduce/summary.cpp
  render/canvas.cpp
  render/extent.cpp
  render/graticule.cpp
  render/map_pixels.cpp
  render/point_cache.cpp
  render/points.cpp
  render/projector.cpp
  render/ticks.cpp
  render/view.cpp
  sky/motion.cpp
  sky/positions.cpp
  sky/rotation.cpp
  sky/rotation_simd.cpp
  sky/synthetic.cpp)
target_link_libraries(skytune_kernels
  PUBLIC skytune_core
  PRIVATE skytune_highway unordered_dense::unordered_dense)
# Fused multiply-adds would make results depend on the CPU.
target_compile_options(skytune_kernels PRIVATE -ffp-contract=off -fno-math-errno)
