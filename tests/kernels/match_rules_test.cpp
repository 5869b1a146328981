// Crowded fields, piles, and the rules beyond a plain radius, all against brute force.

#include <algorithm>

#include "tests/support/checks.h"
#include "tests/support/match_variants.h"

namespace skytune::test {
namespace {

/// Every mode, and three nearest partners, under the default knobs and three other variants.
void expect_every_mode(const MatchTable& first, const MatchTable& second, MatchProblem problem,
                       const std::vector<ExpectedPair>& pairs) {
  ASSERT_FALSE(pairs.empty());
  Random random(pairs.size());
  for (const Find find : all_modes) {
    problem.find = find;
    for (const std::size_t nearest : {1, 3}) {
      if (nearest > 1 && find != Find::best1 && find != Find::best2) continue;
      problem.nearest = nearest;
      const std::vector<ExpectedPair> expected = select(pairs, find, nearest);
      for (int trial = 0; trial < 4; ++trial) {
        const KnobValues knobs = with_random_execution(
            trial == 0 ? KnobValues() : variants()[random() % variants().size()], random);
        ASSERT_TRUE(
            same_pairs(crossmatch(first, second, problem, match_knobs().tuning(knobs)), expected))
            << label_of(knobs) << ", mode " << static_cast<int>(find) << ", nearest " << nearest;
      }
    }
  }
}

void add_all(Points& to, const Points& from) {
  for (std::size_t i = 0; i < from.size(); ++i) to.add(from.at(i));
}

TEST(MatchRules, ACrowdedFieldOfManyScalesTakesSeveralPasses) {
  Random random(1);
  for (const Point centre : {Point{0, 0}, Point{77, 89.9}}) {
    Points first = scatter(random, move_on_sphere(centre, 0.8, 0), 0.01, 60);
    Points second = scatter(random, move_on_sphere(centre, 0.7, 90), 0.02, 30);
    for (const double spread : {1e-4, 1e-2, 3.0}) {
      add_all(first, scatter(random, centre, spread, 70));
      add_all(second, scatter(random, centre, spread, 60));
    }
    expect_every_mode(first.positions(), second.positions(), {.radius = 1},
                      brute_force(first, second, 1));
  }
}

TEST(MatchRules, ManyContestsAreSettledNearestFirst) {
  Random random(2);
  const Points first = scatter(random, {10, -30}, 1, 1800);
  const Points second = scatter(random, {10, -30}, 1, 1700);
  expect_every_mode(first.positions(), second.positions(), {.radius = 0.03},
                    brute_force(first, second, 0.03));
}

TEST(MatchRules, RowsWithoutACounterpartLookFartherThanTheRest) {
  Random random(7);
  for (const std::size_t in_ten : {0, 3, 7}) {
    const Points first = scatter(random, {0, 60}, 1, 700);
    Points second;
    for (std::size_t row = first.size(); row-- > 0;) {
      add_all(second, random() % 10 < in_ten ? scatter(random, first.at(row), arcsec, 1)
                                             : scatter(random, {0, 60}, 1, 1));
    }
    expect_every_mode(first.positions(), second.positions(), {.radius = 0.2},
                      brute_force(first, second, 0.2));
  }
}

TEST(MatchRules, RowsThatAllPreferTheSamePartnersDisplaceEachOther) {
  // Powers of two along the equator, so that many separations tie to the bit.
  Points first;
  Points second;
  for (int i = 0; i < 30; ++i) {
    first.add({10 - (7 * i % 30) / 64.0, 0});
    second.add({11 + (11 * i % 30) / 64.0, 0});
  }
  std::vector<ExpectedPair> pairs;
  for (Row row1 = 0; row1 < first.size(); ++row1) {
    for (Row row2 = 0; row2 < second.size(); ++row2)
      pairs.push_back({row1, row2, second.ra[row2] - first.ra[row1]});
  }
  expect_every_mode(first.positions(), second.positions(), {.radius = 2}, pairs);
}

TEST(MatchRules, InterleavedPilesAtEqualDistancesFollowTheTieRule) {
  // Powers of two along the equator, so that tied separations are equal to the bit.
  Random random(3);
  for (int trial = 0; trial < 3; ++trial) {
    Points first;
    Points second;
    std::vector<ExpectedPair> pairs;
    for (int i = 0; i < 230; ++i) first.add({10 + 0.25 * static_cast<double>(random() % 3), 0});
    for (int i = 0; i < 180 + 40 * trial; ++i)
      second.add({10 + 0.125 * trial + 0.25 * static_cast<double>(random() % 2), 0});
    second.add({10.625, 0});
    for (Row row1 = 0; row1 < first.size(); ++row1) {
      for (Row row2 = 0; row2 < second.size(); ++row2) {
        if (const double gap = std::abs(first.ra[row1] - second.ra[row2]); gap < 0.4)
          pairs.push_back({row1, row2, gap});
      }
    }
    expect_every_mode(first.positions(), second.positions(), {.radius = 0.4}, pairs);
  }
}

TEST(MatchRules, APileNeedsRoomOnlyForItsRows) {
  constexpr std::size_t rows = 50'000;
  const Points first{std::vector(rows, 33.3), std::vector(rows, -12.1)};
  for (const double offset : {0.0, 0.5 * arcsec}) {
    const Points second{std::vector(rows, 33.3), std::vector(rows, -12.1 + offset)};
    const auto match = [&](Find find) {
      return crossmatch(first.positions(), second.positions(),
                        {.radius = arcsec, .find = find, .pair_limit = 4 * rows});
    };
    const Matches best = match(Find::best);
    ASSERT_EQ(best.size(), rows);
    EXPECT_TRUE(std::ranges::equal(best.rows1, best.rows2));
    EXPECT_EQ(std::ranges::count(match(Find::best1).rows2, 0), rows);
    EXPECT_EQ(std::ranges::count(match(Find::best2).rows1, 0), rows);
    EXPECT_EQ(match(Find::mutual).size(), 1);
    EXPECT_TRUE(fails_with("2,500,000,000 pairs", [&] { match(Find::all); }));
  }
}

TEST(MatchRules, ALeastRadiusAndKeysAndExcludedRows) {
  Random random(4);
  const Points first = scatter(random, {359.99, 40}, 0.1, 250);
  const Points second = scatter(random, {359.99, 40}, 0.1, 230);
  std::vector<std::uint64_t> keys(250);
  // These differ only in bits that a 32-bit hash could drop.
  for (std::uint64_t& key : keys) key = (random() % 3) * 0x100000001;
  std::vector<std::uint8_t> excluded(250);
  for (std::size_t row = 0; row < 250; row += 7) excluded[row] = 1;
  MatchTable table1(first.positions());
  MatchTable table2(second.positions());
  table1.traits.keys = keys;
  table2.traits.keys = std::span(keys).last(230);
  table1.excluded = excluded;

  std::vector<ExpectedPair> pairs = brute_force(first, second, 0.12);
  std::erase_if(pairs, [&](const ExpectedPair& pair) {
    return pair.degrees < 0.02 || keys[pair.row1] != keys[20 + pair.row2] ||
           excluded[pair.row1] != 0;
  });
  expect_every_mode(table1, table2, {.radius = 0.12, .min_radius = 0.02}, pairs);
  EXPECT_EQ(crossmatch(Points{{0}, {0}}.positions(), Points{{0.25}, {0}}.positions(),
                       {.radius = 1, .min_radius = 0.25})
                .size(),
            1);
}

TEST(MatchRules, ErrorsOfEverySizeGiveEachPairItsOwnRadius) {
  Random random(5);
  const Points first = scatter(random, {200, -89.5}, 1, 400);
  const Points second = scatter(random, {200, -89.5}, 1, 380);
  std::vector<double> errors(780);
  for (double& error : errors)
    error = std::pow(10, uniform(random, -4, random() % 20 == 0 ? 2 : -1.3));
  MatchTable table1(first.positions());
  MatchTable table2(second.positions());
  table1.traits.errors = std::span(errors).first(400);
  table2.traits.errors = std::span(errors).last(380);
  const std::vector<ExpectedPair> every = brute_force(first, second, 180);
  for (const auto& [sum, cap] : {std::pair(ErrorSum::linear, 180.0), {ErrorSum::quadrature, 0.5}}) {
    std::vector<ExpectedPair> pairs;
    for (const ExpectedPair& pair : every) {
      const double one = errors[pair.row1];
      const double other = errors[400 + pair.row2];
      if (pair.degrees <=
          std::min(cap, sum == ErrorSum::linear ? one + other : std::hypot(one, other)))
        pairs.push_back(pair);
    }
    expect_every_mode(table1, table2, {.radius = cap, .error_sum = sum}, pairs);
  }
}

TEST(MatchRules, RowsThatMoveAreMeasuredWhereTheirPartnersSawThem) {
  Random random(6);
  const Points first = scatter(random, {5, 5}, 0.5, 200);
  const Points second = scatter(random, {5, 5}, 0.5, 220);
  std::vector<double> drifts(200);
  for (double& drift : drifts) drift = random() % 10 == 0 ? 0.5 : 0.01;
  const auto dec_seen_by = [&](Row row, Row partner) {
    return first.dec[row] + drifts[row] * std::sin(partner);
  };
  MatchTable moving(first.positions());
  moving.traits.drifts = drifts;
  moving.traits.place = [&](std::span<const Row> rows, std::span<const Row> partners, double*,
                            double* dec) {
    for (std::size_t i = 0; i < rows.size(); ++i) dec[i] = dec_seen_by(rows[i], partners[i]);
  };
  std::vector<ExpectedPair> pairs;
  for (Row row1 = 0; row1 < 200; ++row1) {
    for (Row row2 = 0; row2 < 220; ++row2) {
      const long double degrees =
          true_separation({first.ra[row1], dec_seen_by(row1, row2)}, second.at(row2));
      if (degrees <= 0.15) pairs.push_back({row1, row2, degrees});
    }
  }
  expect_every_mode(moving, second.positions(), {.radius = 0.15}, pairs);
}

TEST(MatchRules, ChancePairsAreThoseOfUnrelatedTables) {
  Random random(7);
  for (const double spread : {0.05, 2.0, 30.0}) {
    const Points first = scatter(random, {123, 45}, spread, 20'000);
    const Points second = scatter(random, {123, 45}, spread, 30'000);
    const MatchProblem problem{.radius = spread / 600, .find = Find::all};
    const Matches unrelated = crossmatch(first.positions(), second.positions(), problem);
    const auto pairs = static_cast<double>(unrelated.size());
    EXPECT_NEAR(unrelated.chance_pairs, pairs, 0.2 * pairs) << spread;
    // Every row has a true partner here, and those are no part of it.
    EXPECT_NEAR(crossmatch(first.positions(), first.positions(), problem).chance_pairs,
                pairs * 2 / 3, 0.2 * pairs)
        << spread;
  }
}

}  // namespace
}  // namespace skytune::test
