#include "kernels/healpix/lattice.h"

#include <algorithm>
#include <numeric>

#include "kernels/healpix/interleave.h"
#include "kernels/sky/positions.h"

namespace skytune::healpix {
namespace {

/// No lattice coordinate changes by more than 1.452 n per radian (the steepest slope, at a pole),
/// so a path that crosses a whole cell is at least 0.688 / n radians long. This keeps a margin.
constexpr double narrowest_cell_degrees = 0.68 / radians_per_degree;

/// A cell by its base face and its place in it. x grows to the north-east and y to the north-west.
struct Place {
  std::int64_t face;
  std::int64_t x;
  std::int64_t y;
};

Cell cell_of_place(int order, Place place) {
  return (static_cast<Cell>(place.face) << (2 * order)) | spread_bits(static_cast<Cell>(place.x)) |
         (spread_bits(static_cast<Cell>(place.y)) << 1);
}

/// As cell_of_place, for a place up to one cell outside its face. Where only three faces meet,
/// the missing diagonal gives a cell that is a neighbour anyway.
Cell cell_across_edge(int order, Place place) {
  const std::int64_t n = std::int64_t{1} << order;
  const std::int64_t band = place.face / 4;  // North, equator, south.
  const std::int64_t quadrant = place.face % 4;
  const std::int64_t east = place.x >> order;  // -1, 0 or 1 faces to the north-east.
  const std::int64_t west = place.y >> order;  // The same to the north-west.
  const std::int64_t x = place.x & (n - 1);
  const std::int64_t y = place.y & (n - 1);
  const auto turned = [&](std::int64_t quadrants) { return 4 * band + (quadrant + quadrants) % 4; };

  const std::int64_t new_band = band - east - west;
  if (new_band >= 0 && new_band <= 2) {
    const std::int64_t column = quadrant + (band == 2 ? 1 : 0) - west + 4;
    const std::int64_t row = column + 1 - new_band;
    return cell_at(order, column * n + (n - 1 - y), row * n + x);
  }
  if (band == 1) {  // Past the tip of an equatorial face: stay in it.
    return cell_of_place(order, {.face = place.face, .x = n - 1 - x, .y = n - 1 - y});
  }
  // From one face of a cap to another, which lies turned by a quarter or a half.
  if (east == west)
    return cell_of_place(order, {.face = turned(2), .x = n - 1 - x, .y = n - 1 - y});
  const std::int64_t face = turned(east > west ? 1 : 3);
  if ((east > west) == (band == 0))
    return cell_of_place(order, {.face = face, .x = y, .y = n - 1 - x});
  return cell_of_place(order, {.face = face, .x = n - 1 - y, .y = x});
}

}  // namespace

Cell cell_at(int order, std::int64_t down, std::int64_t up) {
  const std::int64_t last = (std::int64_t{1} << order) - 1;
  const std::int64_t column = down >> order;
  const std::int64_t row = up >> order;
  const std::int64_t face = 4 * (1 + column - row) + std::min(column, row) % 4;
  return cell_of_place(order, {.face = face, .x = up & last, .y = last - (down & last)});
}

DiscCover::DiscCover(double radius, int slack, int order_limit)
    : whole_sky_(radius > narrowest_cell_degrees) {
  const int limit = std::min(order_limit + slack, deepest_order);
  while (centre_order_ < limit && radius * (2 << centre_order_) <= narrowest_cell_degrees) {
    ++centre_order_;
  }
  order_ = std::max(centre_order_ - slack, 0);
}

Neighbourhood DiscCover::cells_near(Cell centre) const {
  Neighbourhood near;
  if (whole_sky_) {
    std::iota(near.cells.begin(), near.cells.end(), 0);
    near.size = cell_count(0);
    return near;
  }
  // The disc lies within the centre's cell and the eight around it, at centre_order.
  const int slack = centre_order_ - order_;
  const Cell in_face = centre & ((Cell{1} << (2 * centre_order_)) - 1);
  const auto face = static_cast<std::int64_t>(centre >> (2 * centre_order_));
  const auto x = static_cast<std::int64_t>(gather_bits(in_face));
  const auto y = static_cast<std::int64_t>(gather_bits(in_face >> 1));
  for (std::int64_t near_x = (x - 1) >> slack; near_x <= (x + 1) >> slack; ++near_x) {
    for (std::int64_t near_y = (y - 1) >> slack; near_y <= (y + 1) >> slack; ++near_y) {
      const Cell cell = cell_across_edge(order_, {.face = face, .x = near_x, .y = near_y});
      if (std::ranges::find(near, cell) == near.end()) near.cells[near.size++] = cell;
    }
  }
  return near;
}

}  // namespace skytune::healpix
