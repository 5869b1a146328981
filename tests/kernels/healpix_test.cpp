#include <algorithm>

#include "kernels/healpix/pixelizer.h"
#include "tests/support/each_target.h"
#include "tests/support/skies.h"

namespace skytune::test {
namespace {

using healpix::Cell;

std::vector<Cell> cells_of(healpix::Pixelizer pixelize, const Points& points, int order) {
  std::vector<Cell> cells(points.size());
  pixelize(points.positions(), order, cells.data());
  return cells;
}

/// Random points, and points on and within rounding of the edges of faces.
Points edgy_points() {
  Random random(1);
  Points points;
  for (const Point place : awkward_places()) {
    points.add(place);
    points.add(
        {std::nextafter(place.ra == 0 ? 360 : place.ra, 0.0), std::nextafter(place.dec, 0.0)});
    const Points near = scatter(random, place, 1e-13, 30);
    for (std::size_t i = 0; i < near.size(); ++i) points.add(near.at(i));
  }
  for (int i = 0; i < 3000; ++i) points.add(anywhere(random));
  return points;
}

TEST(Healpix, PixelizersAgreeOnEveryCpuEvenOnEdges) {
  const Points points = edgy_points();
  for (int order = 0; order <= healpix::deepest_order; ++order) {
    const std::vector<Cell> usual = cells_of(healpix::pixelize_simd, points, order);
    ASSERT_LT(std::ranges::max(usual), healpix::cell_count(order));
    ASSERT_TRUE(cells_of(healpix::pixelize_scalar, points, order) == usual) << order;
    for_each_target(
        [&] { ASSERT_TRUE(cells_of(healpix::pixelize_simd, points, order) == usual) << order; });
  }
}

TEST(Healpix, ACellHoldsItsFourChildren) {
  const Points points = edgy_points();
  for (int order = 1; order <= healpix::deepest_order; ++order) {
    std::vector<Cell> parents = cells_of(healpix::pixelize_simd, points, order);
    for (Cell& cell : parents) cell /= 4;
    ASSERT_TRUE(parents == cells_of(healpix::pixelize_simd, points, order - 1)) << order;
  }
}

TEST(Healpix, ACoverHoldsTheRimOfItsDiscAndNoCellTwice) {
  Random random(2);
  for (int trial = 0; trial < 6000; ++trial) {
    // Just under the radius at which the order has to change: the hardest case for each order.
    const double radius =
        std::ldexp(38.96, -static_cast<int>(random() % (trial % 2 == 0 ? 4 : 28)));
    const healpix::DiscCover cover(radius, trial % 3 == 0 ? 3 : 0);
    const Point place =
        trial % 4 == 0 ? anywhere(random) : awkward_places()[random() % awkward_places().size()];
    const Points centre = scatter(random, place, 3 * radius, 1);
    const healpix::Neighbourhood near =
        cover.cells_near(cells_of(healpix::pixelize_simd, centre, cover.centre_order())[0]);
    Points rim;
    for (int bearing = 0; bearing < 360; bearing += 10)
      rim.add(move_on_sphere(centre.at(0), radius, bearing));
    for (const Cell cell : cells_of(healpix::pixelize_simd, rim, cover.order())) {
      ASSERT_EQ(std::ranges::count(near, cell), 1)
          << centre.ra[0] << " " << centre.dec[0] << " " << radius;
    }
  }
}

}  // namespace
}  // namespace skytune::test
