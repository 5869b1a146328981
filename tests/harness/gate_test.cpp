// The gate's statistics, on made-up times whose truth is known.

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "harness/gate/calibration.h"
#include "harness/gate/gate.h"
#include "harness/gate/programs.h"
#include "harness/history/steps.h"

namespace skytune {
namespace {

/// Runs of 40 ms that vary by 17% with a lag-1 autocorrelation of 0.7, and sometimes stall.
Recording drifting_machine() {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  Recording recording{.run_cost_s = 0.045};
  double drift = 0;
  for (int run = 0; run < 20000; ++run) {
    drift = 0.97 * drift + 0.034 * normal(random);
    recording.times_s.push_back(0.04 * std::exp(drift + 0.07 * normal(random)) *
                                (random() % 100 == 0 ? 1.5 : 1));
  }
  return recording;
}

TEST(Gate, PassesIdenticalCodeThatTheUTestFlags) {
  const Recording recording = drifting_machine();
  EXPECT_NEAR(recording.variation(), 0.17, 0.02);
  EXPECT_NEAR(recording.autocorrelation(), 0.7, 0.06);
  std::mt19937_64 random(2);
  for (const Trial& trial : {Trial{.suites = 500}, Trial{.cases = 5, .suites = 100}}) {
    const Tally tally = replay_gate(recording, trial, random);
    EXPECT_LE(tally.flagged, trial.suites / 100);
    EXPECT_LE(tally.inconclusive, trial.suites / 20);
  }
  EXPECT_GT(replay_u_test(recording, {}, 30, random).flagged, 250);
}

TEST(Gate, CatchesASlowdownOfTheThreshold) {
  std::mt19937_64 random(3);
  EXPECT_GE(replay_gate(drifting_machine(), {.ratio = 1.05, .suites = 200}, random).flagged, 190);
}

TEST(PairedTest, ItsIntervalHoldsTheTruthAtEveryLookEvenWithWildNoise) {
  std::mt19937_64 random(4);
  std::cauchy_distribution<double> noise(0, 0.05);
  int missed = 0;
  for (int trial = 0; trial < 200; ++trial) {
    PairedTest test(0.05, 0.025);
    bool held = true;
    for (int pair = 1; pair <= 60 && held; ++pair) {
      test.add(1, 1.2 * std::exp(std::clamp(noise(random), -20.0, 20.0)));
      if (pair % 5 == 0) held = test.ratio().low <= 1.2 && 1.2 <= test.ratio().high;
    }
    missed += held ? 0 : 1;
    EXPECT_EQ(test.change(), change_shown_by(test.ratio(), 0.05));
  }
  EXPECT_LE(missed, 10);
}

PairedTest settled_on(double ratio, std::size_t cases = 1) {
  PairedTest test(0.05, error_rate_among(cases));
  while (!test.is_settled() && test.pairs() < 1000) test.add(10, 10 * ratio);
  return test;
}

TEST(PairedTest, GivesEachVerdict) {
  EXPECT_EQ(settled_on(2).change(), Change::regression);
  EXPECT_EQ(settled_on(1.03).change(), Change::regression);
  EXPECT_EQ(settled_on(1.024).change(), Change::none) << "under half the threshold";
  EXPECT_EQ(settled_on(0.99).change(), Change::none);
  EXPECT_EQ(settled_on(0.97).change(), Change::improvement);
  EXPECT_NEAR(settled_on(2).ratio().value, 2, 1e-6);
}

TEST(PairedTest, APlainChangeTakesFewPairsButNoFewerThanChanceAllows) {
  const PairedTest alone = settled_on(2);
  EXPECT_LE(alone.pairs(), alone.least_pairs());
  EXPECT_LE(alone.least_pairs(), 10);
  EXPECT_LE(std::pow(0.5, alone.pairs()), error_rate_among(1));
  EXPECT_LE(std::pow(0.5, settled_on(2, 100).pairs()), error_rate_among(100));
}

TEST(Calibration, AgreesWithScipy) {
  // scipy.stats.mannwhitneyu(a, b, method="asymptotic"), and binomtest(3,
  // 100).proportion_ci(method="wilson").
  EXPECT_NEAR(u_test_p_value(std::vector{1.0, 2.0, 4.0, 5.0, 8.0},
                             std::vector{3.0, 6.0, 7.0, 9.0, 10.0, 11.0}),
              0.0828374, 1e-6);
  EXPECT_NEAR(share_interval(3, 100).first, 0.0102545, 1e-6);
  EXPECT_NEAR(share_interval(3, 100).second, 0.0845194, 1e-6);
}

std::vector<double> noisy(const std::vector<std::pair<std::size_t, double>>& levels,
                          std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::normal_distribution<double> noise(0, 0.03);
  std::vector<double> values;
  for (const auto& [count, level] : levels) {
    for (std::size_t i = 0; i < count; ++i) values.push_back(level * std::exp(noise(random)));
  }
  return values;
}

TEST(Steps, AreFoundWhereTheyAreAndNotAtALoneOutlier) {
  int exact = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const std::vector<double> values = noisy({{20, 1}, {1, 3}, {19, 1}, {30, 1.3}, {3, 0.7}}, seed);
    exact += find_steps(values, 0.025) == std::vector<std::size_t>{40, 70} ? 1 : 0;
  }
  EXPECT_GE(exact, 95);
  EXPECT_EQ(find_steps({5, 5, 5, 6, 6}, 0.025), std::vector<std::size_t>{3});
  EXPECT_TRUE(find_steps({5, 5, 5, 5.1, 5.1, 5.1}, 0.025).empty());
}

TEST(Steps, AreSeldomFoundInNoise) {
  for (const std::size_t length : {6, 20, 300}) {
    int found = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed)
      found += find_steps(noisy({{length, 1}}, seed), 0.025).empty() ? 0 : 1;
    EXPECT_LE(found, 10) << length;
  }
}

TEST(CommandLine, IsSplitAsAShellWouldButIsNeverRunByOne) {
  EXPECT_EQ(split_command(R"(awk '{print}' "a b" c\ d out={output}.csv)"),
            (std::vector<std::string>{"awk", "{{print}}", "a b", "c d", "out={output}.csv"}));
  for (const char* line : {"a | b", "a > b", "a $(b)", "a `b`", "a 'b", " "})
    EXPECT_THROW(split_command(line), Error) << line;
}

}  // namespace
}  // namespace skytune
