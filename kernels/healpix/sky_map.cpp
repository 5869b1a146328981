#include "kernels/healpix/sky_map.h"

#include <array>

#include "kernels/healpix/ring.h"

namespace skytune::healpix {

const KnobTable<MapTuning>& map_knobs() {
  static const KnobTable<MapTuning> table(declare_map_knobs<MapTuning>);
  return table;
}

void find_pixels(const MapGrid& grid, Pixelizer pixelize, Positions positions, Cell* cells) {
  const std::size_t size = positions.size();
  // NOLINTBEGIN(*-member-init): each is filled before it is read.
  std::array<double, reduce::strip_rows> ra;
  std::array<double, reduce::strip_rows> dec;
  // NOLINTEND(*-member-init)
  if (grid.rotation) {
    grid.rotation->apply(positions, ra.data(), dec.data());
    positions = Positions{.ra = ra, .dec = dec}.slice(0, size);
  }
  pixelize(positions, grid.order, cells);
  if (grid.is_ring) nested_to_ring({cells, size}, grid.order);
}

}  // namespace skytune::healpix
