#include "kernels/match/crossmatch.h"

#include <algorithm>

#include "kernels/match/knobs.h"
#include "tests/support/checks.h"
#include "tests/support/each_target.h"
#include "tests/support/match_variants.h"

namespace skytune::test {
namespace {

/// Holds each variant to `pairs`, with `all` and with one other mode, or with every mode.
void expect_pairs(const Points& table1, const Points& table2, double radius,
                  const std::vector<ExpectedPair>& pairs, bool every_mode = true) {
  Random random(pairs.size());
  const Find other_mode = all_modes[1 + random() % 4];
  for (const Find find : all_modes) {
    if (!every_mode && find != Find::all && find != other_mode) continue;
    const std::vector<ExpectedPair> expected = select(pairs, find);
    for (const KnobValues& variant : variants()) {
      const KnobValues knobs = with_random_execution(variant, random);
      const Matches found =
          crossmatch(table1.positions(), table2.positions(), {.radius = radius, .find = find},
                     match_knobs().tuning(knobs));
      ASSERT_TRUE(same_pairs(found, expected))
          << label_of(knobs) << ", mode " << static_cast<int>(find) << ", radius " << radius;
    }
  }
}

void expect_brute_force(const Points& table1, const Points& table2, double radius,
                        bool every_mode = true) {
  expect_pairs(table1, table2, radius, brute_force(table1, table2, radius), every_mode);
}

TEST(Crossmatch, EveryVariantIsUnderTest) { EXPECT_EQ(variants().size(), 48); }

TEST(Crossmatch, EqualsBruteForceAtPolesSeamAndFaceCorners) {
  Random random(1);
  for (const Point centre : awkward_places()) {
    const double radius = std::pow(10, uniform(random, -6.56, 1));
    SCOPED_TRACE(fmt::format("around {} {}", centre.ra, centre.dec));
    expect_brute_force(scatter(random, centre, 4 * radius, 40),
                       scatter(random, centre, 4 * radius, 30 + random() % 20), radius, false);
  }
}

TEST(Crossmatch, EqualsBruteForceFromOneMasToTheWholeSky) {
  Random random(2);
  for (const double radius : {arcsec / 1000, arcsec, 1.0 / 60, 1.0, 9.0, 19.4, 22.5, 35.0, 38.9,
                              39.0, 60.0, 90.0, 120.0, 179.0, 180.0}) {
    for (const Point centre : {Point{0, 90}, Point{0, -90}, Point{0, 0}, anywhere(random)}) {
      expect_brute_force(scatter(random, centre, 5 * radius, 30),
                         scatter(random, centre, 5 * radius, 35), radius, false);
    }
  }
}

TEST(Crossmatch, CoverageKeepsPairsAcrossTheEdgeOfTheOverlap) {
  Random random(3);
  for (const Point centre : {Point{359.9, 0}, Point{180, 60}, Point{10, 89}, Point{200, -88.5}}) {
    const Points first = scatter(random, centre, 1, 150);
    expect_brute_force(first, scatter(random, move_on_sphere(centre, 1.9, 90), 1, 100), 0.5, false);
    expect_brute_force(first, scatter(random, move_on_sphere(centre, 1.9, 0), 1, 200), 0.5, false);
  }
}

TEST(Crossmatch, IdenticalPositionsAreExactlyZeroApart) {
  Points points;
  for (const Point place : awkward_places()) points.add(place);
  std::vector<ExpectedPair> pairs;
  pairs.reserve(points.size());
  for (Row row = 0; row < points.size(); ++row) pairs.push_back({row, row, 0});
  expect_pairs(points, points, 0, pairs);
  expect_pairs(points, points, arcsec / 1000, pairs, false);
  expect_pairs({{10, 20}, {90, -90}}, {{250, 0}, {90, -90}}, 0, {{0, 0, 0}, {1, 1, 0}});
}

TEST(Crossmatch, APairExactlyOnTheRimMatchesAndOneJustPastItDoesNot) {
  for (const double radius : {0x1p-12, 0.25, 1.0, 45.0, 90.0}) {
    const Points centre{{0}, {0}};
    const double past = std::nextafter(radius, 360.0) * (1 + 1e-15);
    const Points rim{{radius, 0, 360 - radius, past}, {0, -radius, 0, 0}};
    expect_pairs(centre, rim, radius, {{0, 0, radius}, {0, 1, radius}, {0, 2, radius}});
  }
  expect_pairs({{0, 30}, {90, 20}}, {{0, 210}, {-90, -20}}, 180,
               {{0, 0, 180}, {0, 1, 110}, {1, 0, 110}, {1, 1, 180}}, false);
}

TEST(Crossmatch, TiesGoToTheLowerRows) {
  // Powers of two along the equator, so that the tied separations are equal to the bit.
  const Points first{{10.5, 10, 11}, {0, 0, 0}};
  const Points second{{10.75, 10.25, 9.75}, {0, 0, 0}};
  expect_pairs(first, second, 0.3,
               {{0, 0, 0.25}, {0, 1, 0.25}, {1, 1, 0.25}, {1, 2, 0.25}, {2, 0, 0.25}});
}

TEST(Crossmatch, NearTiesFallTheSameWayInEveryVariantAndOnEveryCpu) {
  // Rings whose radii differ by rounding alone, with the match radius among them.
  Random random(4);
  Points centres;
  Points rings;
  for (int i = 0; i < 20; ++i) {
    centres.add(anywhere(random));
    for (int k = 0; k < 12; ++k)
      rings.add(move_on_sphere(centres.at(centres.size() - 1), 3, 30.0 * k));
  }
  for (const Find find : all_modes) {
    const Matches usual =
        crossmatch(centres.positions(), rings.positions(), {.radius = 3, .find = find});
    std::vector<ExpectedPair> expected;
    expected.reserve(usual.size());
    for (std::size_t i = 0; i < usual.size(); ++i)
      expected.push_back({usual.rows1[i], usual.rows2[i], usual.separations[i] / 3600});
    ASSERT_GT(usual.size(), 10);
    ASSERT_LT(usual.size(), rings.size());
    for_each_target([&] {
      for (const KnobValues& knobs : variants()) {
        const Matches found = crossmatch(centres.positions(), rings.positions(),
                                         {.radius = 3, .find = find}, match_knobs().tuning(knobs));
        ASSERT_TRUE(same_pairs(found, expected)) << label_of(knobs);
      }
    });
  }
}

TEST(Crossmatch, InvalidPositionsMatchNothingAndRaWraps) {
  const Points first{{NAN, 10, 10, INFINITY, -1, 720.5, 0, -1e-30}, {0, NAN, 90.5, 0, 5, 6, 0, 7}};
  const Points second{{0, 359, 0.5, 10, NAN, 360}, {0, 5, 6, 90, NAN, 7}};
  expect_pairs(first, second, 0.9, {{4, 1, 0}, {5, 2, 0}, {6, 0, 0}, {7, 5, 0}});
  const Matches matches = crossmatch(first.positions(), second.positions(), {.radius = 1});
  EXPECT_EQ(matches.invalid_rows1, 4);
  EXPECT_EQ(matches.invalid_rows2, 1);
}

TEST(Crossmatch, EmptyTablesGiveNoPairs) {
  const Points one{{1}, {2}};
  expect_pairs({}, one, 180, {});
  expect_pairs(one, {}, 180, {});
  expect_pairs({}, {}, 1, {});
  expect_pairs({{NAN}, {NAN}}, one, 180, {});
}

TEST(Crossmatch, AllRowsInOneSpot) {
  const auto spot = [](std::size_t rows) {
    return Points{std::vector(rows, 33.3), std::vector(rows, -12.1)};
  };
  expect_brute_force(spot(60), spot(45), arcsec);
}

TEST(Crossmatch, PartitionedTablesEqualBruteForceOnEveryCpu) {
  // Long enough to be partitioned. Brute force runs on the rows that have any company at all.
  Random random(5);
  Points first;
  Points second;
  for (const Point place : awkward_places()) {
    const Points near = scatter(random, place, 3 * arcsec, 40);
    for (std::size_t i = 0; i < near.size(); ++i) (i % 2 == 0 ? first : second).add(near.at(i));
  }
  const std::vector<ExpectedPair> pairs = brute_force(first, second, arcsec);
  for (int i = 0; i < 70'000; ++i) {
    first.add({uniform(random, 0, 360), uniform(random, 1, 19)});
    second.add({uniform(random, 0, 360), uniform(random, 21, 39)});
  }
  for_each_target([&] {
    for (const Find find : {Find::all, Find::best}) {
      const MatchTuning tuning = match_knobs().tuning(with_random_execution({}, random));
      EXPECT_TRUE(same_pairs(crossmatch(first.positions(), second.positions(),
                                        {.radius = arcsec, .find = find}, tuning),
                             select(pairs, find)));
    }
  });
}

TEST(Crossmatch, RefusesMorePairsThanTheLimitAndANegativeRadius) {
  const Points spot{std::vector(300, 1.0), std::vector(300, 1.0)};
  EXPECT_TRUE(fails_with("about 90,000 pairs", [&] {
    crossmatch(spot.positions(), spot.positions(),
               {.radius = 1, .find = Find::all, .pair_limit = 1000});
  }));
  EXPECT_TRUE(fails_with("negative", [&] { crossmatch({}, {}, {.radius = -1}); }));
}

}  // namespace
}  // namespace skytune::test
