#pragma once

// The HEALPix NESTED scheme, from Gorski et al. (2005, ApJ 622, 759), sections 4.1 and 4.4.
//
// Cell edges are the whole-number lines of two coordinates. With n = 2^order, t = RA / 90 degrees
// and z = sin(dec), the equatorial belt |z| <= 2/3 has
//     down = n (t + 1/2 - 3z/4),    up = n (t + 1/2 + 3z/4).
// In a cap, with q = floor(t) and s = sqrt(3 (1 - |z|)), the two are
//     n (q + s (t - q))    and    n (q + 2 - s (q + 1 - t)),
// where the first is `down` in the north and `up` in the south. Each base face is then an n by n
// square of one lattice: the square's row minus its column is +1, 0 or -1 from north to south.

#include <array>
#include <cstddef>
#include <cstdint>

namespace skytune::healpix {

using Cell = std::uint64_t;

inline constexpr int deepest_order = 29;
/// Degrees: asin(2/3), where the caps begin.
inline constexpr double cap_latitude = 41.810314895778596;

constexpr Cell cell_count(int order) { return Cell{12} << (2 * order); }

/// The cell that holds the lattice point (down, up).
Cell cell_at(int order, std::int64_t down, std::int64_t up);

/// A short list of distinct cells.
struct Neighbourhood {
  std::array<Cell, 12> cells{};
  std::size_t size = 0;

  const Cell* begin() const { return cells.data(); }
  const Cell* end() const { return cells.data() + size; }
};

/// Finds the cells at one order that a disc can touch.
class DiscCover {
 public:
  /// For discs of `radius` degrees. The order is the deepest, up to `order_limit`, at which a cell
  /// is at least 2^`slack` radii across; with more slack, a disc touches fewer cells.
  DiscCover(double radius, int slack, int order_limit = deepest_order);

  int order() const { return order_; }
  /// The order at which to pixelise a disc's centre: deeper than order() by up to the slack.
  int centre_order() const { return centre_order_; }
  Cell cell_of(Cell centre) const { return centre >> (2 * (centre_order_ - order_)); }
  /// Never leaves out a cell that holds a point of the disc.
  Neighbourhood cells_near(Cell centre) const;

 private:
  int order_;
  int centre_order_ = 0;
  bool whole_sky_;
};

}  // namespace skytune::healpix
