// The kernels of work that is done a part at a time.

#include <gtest/gtest.h>

#include <random>

#include "kernels/match/distance.h"
#include "kernels/match/zones.h"
#include "kernels/quantile.h"
#include "kernels/quantile_search.h"

namespace skytune {
namespace {

TEST(Strips, NearPointsAreInNearStrips) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> unit(-1, 1);
  for (int trial = 0; trial < 40000; ++trial) {
    // Half lie by a pole or by RA 0, where coordinates jump.
    const double scale = std::pow(10, 2 * unit(random));
    const double dec = trial % 4 == 0 ? 90 - std::abs(scale * unit(random)) : 90 * unit(random);
    const Point first{.ra = trial % 4 == 1 ? 0 : 180 + 180 * unit(random),
                      .dec = trial % 8 < 4 ? dec : -dec};
    const Point second{.ra = wrap_ra(first.ra + (trial % 4 == 0 ? 180 : scale) * unit(random)),
                       .dec = std::clamp(first.dec + scale * unit(random), -90.0, 90.0)};
    const double degrees = libm_distance.score_of(first, second) / radians_per_degree;
    for (const bool is_tilted : {false, true}) {
      const Strips strips(is_tilted);
      const auto [low, high] =
          std::minmax({strips.of(first.ra, first.dec), strips.of(second.ra, second.dec)});
      ASSERT_LT(high, Strips::count);
      ASSERT_LE(high - low, strips.across(degrees)) << trial;
    }
  }
}

TEST(Zones, FollowTheDensityAndAreSharedEvenly) {
  std::vector<std::uint64_t> rows(Strips::count, 1);
  std::fill_n(&rows[100'000], 1000, 700);
  constexpr std::size_t members = 3;
  const Zones zones = *Zones::cut(
      rows, {.margin = 4, .usual_rows = 50'000, .most_rows = 60'000, .members = members});
  std::vector<std::size_t> held(zones.count());
  std::vector<double> owned(members);
  for (std::size_t strip = 0; strip < Strips::count; ++strip) {
    for (std::size_t zone = zones.holders(strip).first; zone <= zones.holders(strip).last; ++zone)
      held[zone] += rows[strip];
    owned[zones.member_for(zones.owner(strip))] += static_cast<double>(rows[strip]);
  }
  EXPECT_EQ(std::ranges::max(held), zones.largest());
  EXPECT_LE(zones.largest(), 60'000);
  EXPECT_LT(std::ranges::max(owned) / std::ranges::min(owned), 1.05);
  EXPECT_FALSE(Zones::cut(rows, {.margin = 50, .usual_rows = 50'000, .most_rows = 60'000}));
}

TEST(QuantileSearch, AgreesWithSorting) {
  std::mt19937_64 random(2);
  const std::vector<double> fractions{0, 0.013, 0.5, 0.5001, 0.9, 1};
  const std::vector<double> odd{0.0, -0.0, 5e-324, -1e308, HUGE_VAL, 1, 1, 1, NAN};
  for (const std::size_t size : {0U, 1U, 2U, 7U, 50U, 3000U}) {
    std::vector<double> values(size);
    for (double& value : values)
      value = random() % 3 == 0 ? odd[random() % odd.size()] : std::normal_distribution()(random);
    QuantileSearch search(fractions, size == 50 ? 16 : 8);
    while (!search.is_done()) {
      std::vector<std::uint64_t> counts(search.counters());
      search.count(values, 1, counts.data());
      search.narrow(counts.data());
    }
    std::vector<double> found(fractions.size());
    std::vector<double> expected(fractions.size());
    search.write_results(found.data());
    std::erase_if(values, [](double value) { return std::isnan(value); });
    quantiles_by_sorting(values, fractions, expected.data());
    for (std::size_t i = 0; i < found.size(); ++i)
      EXPECT_TRUE(size == 0 ? std::isnan(found[i]) : found[i] == expected[i]) << size << " " << i;
  }
}

}  // namespace
}  // namespace skytune
