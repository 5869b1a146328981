#include "kernels/match/distance.h"

#include "tests/support/each_target.h"
#include "tests/support/skies.h"

namespace skytune::test {
namespace {

/// Pairs at every scale of separation, and of nearness to the antipode.
std::pair<Points, Points> pairs_at_all_scales() {
  Random random(1);
  Points first;
  Points second;
  for (std::size_t i = 0; i < 20'000; ++i) {
    const Point start =
        i % 4 == 0 ? awkward_places()[random() % awkward_places().size()] : anywhere(random);
    const double distance = 180 * std::pow(10, uniform(random, -9, 0));
    first.add(start);
    second.add(
        move_on_sphere(start, i % 2 == 0 ? distance : 180 - distance, uniform(random, 0, 360)));
  }
  return {first, second};
}

std::vector<double> scores_of(const Distance& distance, const std::pair<Points, Points>& pairs) {
  std::vector<double> scores(pairs.first.size());
  distance.score(pairs.first.positions(), pairs.second.positions(), scores.data());
  return scores;
}

TEST(Distance, FastAsinKeepsItsErrorBound) {
  double worst = 0;
  for (int i = 1; i <= 200'000; ++i) {
    const double h = 0.5 * i / 200'000;
    worst = std::max(
        worst,
        static_cast<double>(std::abs(fast_asin_of_root(h) / std::asin(std::sqrt(1.0L * h)) - 1)));
  }
  EXPECT_LT(worst, fast_asin_error);
  EXPECT_GT(worst, fast_asin_error / 2) << "the stated bound should be a tight one";
  EXPECT_EQ(fast_asin_of_root(0), 0);
}

TEST(Distance, EachKeepsItsErrorBoundAtEveryScale) {
  const auto pairs = pairs_at_all_scales();
  for (const Distance* distance : {&libm_distance, &fast_asin_distance, &chord_distance}) {
    std::vector<double> radians = scores_of(*distance, pairs);
    distance->to_radians(radians);
    for (std::size_t i = 0; i < radians.size(); ++i) {
      const auto truth = static_cast<double>(
          true_separation(pairs.first.at(i), pairs.second.at(i)) * radians_per_degree);
      // The constant is the error of the long double answer.
      ASSERT_NEAR(radians[i], truth, std::max(distance->relative_error, 2e-15) * truth + 3e-19)
          << i;
    }
  }
}

TEST(Distance, TheSharedRoutineIsSymmetricAndGivesTheSameBitsOnEveryCpu) {
  const auto pairs = pairs_at_all_scales();
  const std::vector<double> usual = scores_of(chord_distance, pairs);
  EXPECT_TRUE(scores_of(chord_distance, {pairs.second, pairs.first}) == usual);
  for_each_target([&] { EXPECT_TRUE(scores_of(chord_distance, pairs) == usual); });
}

}  // namespace
}  // namespace skytune::test
