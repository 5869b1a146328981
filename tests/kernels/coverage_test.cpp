#include <gtest/gtest.h>

#include <algorithm>

#include "kernels/match/pairing.h"
#include "tests/support/skies.h"

namespace skytune::test {
namespace {

// That coverage never skips a true match is tested with the crossmatch. This is the other half.
TEST(Coverage, SkipsMostOfTheSkyAroundASmallField) {
  Random random(1);
  Points sky;
  for (int i = 0; i < 5000; ++i) sky.add(anywhere(random));
  for (const Coverage coverage : {box_coverage, sphere_coverage}) {
    for (const Point centre : {Point{0, 0}, Point{180, -50}, Point{0, 90}}) {
      const Points field = scatter(random, centre, 3, 200);
      const Execution execution{.block_rows = 500};
      const CleanTable small(field.positions(), execution);
      const CleanTable large(sky.positions(), execution);
      coverage({.indexed = small.side(),
                .probing = large.side(),
                .reach = 0.01,
                .pixelize = healpix::pixelize_simd,
                .execution = execution});
      EXPECT_LT(std::ranges::count(large.side().wanted, 1), 25) << centre.ra << " " << centre.dec;
    }
  }
}

}  // namespace
}  // namespace skytune::test
