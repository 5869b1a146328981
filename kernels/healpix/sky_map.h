#pragma once

#include <optional>

#include "kernels/healpix/pixelizer.h"
#include "kernels/reduce/reduction.h"
#include "kernels/sky/rotation.h"

namespace skytune::healpix {

struct MapGrid {
  int order = 0;
  bool is_ring = false;
  /// From the frame of the positions to that of the map.
  std::optional<Rotation> rotation;
};

struct MapTuning : reduce::Tuning {
  Pixelizer pixelizer = pixelize_simd;
};

/// For a struct that derives from MapTuning.
template <class Tuning>
void declare_map_knobs(KnobTable<Tuning>& knobs) {
  reduce::declare_knobs(knobs);
  knobs.choice("pixelizer", &MapTuning::pixelizer, "How HEALPix cells are computed", pixelizers());
  knobs.execution();
}

const KnobTable<MapTuning>& map_knobs();

/// The pixels of a strip of clean positions.
void find_pixels(const MapGrid& grid, Pixelizer pixelize, Positions positions, Cell* cells);

}  // namespace skytune::healpix
