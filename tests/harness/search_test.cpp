// Searches run here against made-up timings, so that the right answer is known and no clock is
// read.

#include "harness/search/search.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "harness/search/statistics.h"
#include "harness/search/verdict.h"

namespace skytune {
namespace {

using Truth = std::function<double(const KnobValues&)>;

SweptKnob numbers(const std::string& name, int count) {
  SweptKnob knob{.name = name};
  for (int value = 1; value <= count; ++value) knob.values.push_back(std::to_string(value));
  return knob;
}

Space space_of(const std::vector<SweptKnob>& knobs, KnobValues defaults = {}) {
  for (const SweptKnob& knob : knobs) defaults.emplace(knob.name, knob.values.front());
  return {knobs, defaults, {}};
}

/// A machine with 4% noise, slow drift of 15%, and an occasional stall. A negative truth is a wrong
/// answer.
struct Simulation {
  Simulation(Space space_to_search, Truth true_time, std::uint64_t seed)
      : space(std::move(space_to_search)), truth(std::move(true_time)), random(seed) {
    ledger.defaults = space.defaults();
    ledger.baseline = space.baseline();
    for (const KnobValues& knobs : space.listed()) ledger.number_of(knobs);
  }

  Sample measure(const KnobValues& knobs, double limit_s) {
    drift = 0.98 * drift + 0.03 * normal(random);
    const double seconds = std::abs(truth(knobs)) * std::exp(drift + 0.04 * normal(random)) *
                           (random() % 50 == 0 ? 1.5 : 1);
    if (seconds > limit_s) return {.outcome = Outcome::cut_off, .cost_s = limit_s};
    return {.outcome = truth(knobs) < 0 ? Outcome::wrong : Outcome::ok,
            .usage = {.wall_s = seconds},
            .process_s = seconds,
            .cost_s = seconds};
  }

  Verdict run(bool race, double budget_s = no_limit) {
    Rounds rounds(
        ledger, std::bind_front(&Simulation::measure, this), [](const Sample&) {}, budget_s,
        random());
    if (race) {
      search_race(rounds, space);
    } else {
      search_grid(rounds, space, 3);
    }
    confirm(rounds);
    spent_s = rounds.spent_s();
    return judge(ledger, race);
  }

  Space space;
  Truth truth;
  std::mt19937_64 random;
  std::normal_distribution<double> normal;
  double drift = 0;
  Ledger ledger;
  double spent_s = 0;
};

double number(const KnobValues& knobs, const char* name) { return std::stod(knobs.at(name)); }

/// Least at a = 5, b = 2 and c = 6, where it is 1. The best b depends on a.
double bowl(const KnobValues& knobs) {
  const double a = number(knobs, "a");
  return (1 + 0.15 * std::abs(a - 5)) * (1 + 0.2 * std::abs(number(knobs, "b") - (a < 3 ? 5 : 2))) *
         (1 + 0.1 * std::abs(number(knobs, "c") - 6));
}

Space bowl_space() { return space_of({numbers("a", 8), numbers("b", 6), numbers("c", 7)}); }

TEST(Race, FindsTheBestThroughDriftWithoutTryingMostConfigurations) {
  int found = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Simulation simulation(bowl_space(), bowl, seed);
    const Verdict verdict = simulation.run(true);
    found += bowl(verdict.winner()->knobs) == 1 ? 1 : 0;
    EXPECT_TRUE(verdict.confirmed);
    EXPECT_GT(std::ranges::count(verdict.standings, Status::untried, &Standing::status), 336 / 2);
  }
  EXPECT_GE(found, 95);
}

TEST(Race, SearchesASpaceTooLargeToList) {
  std::vector<SweptKnob> knobs;
  for (const char* name : {"a", "b", "c", "d", "e", "f"}) knobs.push_back(numbers(name, 40));
  const Truth truth = [](const KnobValues& config) {
    double product = 1;
    for (const auto& knob : config) product *= 1 + 0.001 * std::pow(std::stod(knob.second) - 27, 2);
    return product;
  };
  Simulation simulation(space_of(knobs), truth, 1);
  ASSERT_FALSE(simulation.space.is_listed());
  EXPECT_LT(truth(simulation.run(true).winner()->knobs), 1.1);
  EXPECT_LT(simulation.ledger.samples().size(), 3000);
}

TEST(Search, AWrongConfigurationNeverWinsHoweverFast) {
  for (const bool race : {true, false}) {
    Simulation simulation(
        space_of({numbers("a", 3)}),
        [](const KnobValues& k) { return k.at("a") == "1" ? -0.01 : number(k, "a"); }, 1);
    const Verdict verdict = simulation.run(race);
    EXPECT_EQ(verdict.winner()->knobs.at("a"), "2");
    EXPECT_EQ(verdict.standings.back().status, Status::wrong);
  }
}

TEST(Race, CutsOffARunFarSlowerThanTheLeader) {
  Simulation simulation(
      space_of({numbers("a", 2)}), [](const KnobValues& k) { return k.at("a") == "1" ? 1 : 1000; },
      1);
  EXPECT_EQ(simulation.run(true).standings.back().status, Status::timeout);
  EXPECT_LT(simulation.spent_s, 20);
}

TEST(Search, StopsAtTheBudgetAndGoesOnWithALargerOne) {
  for (const bool race : {true, false}) {
    Simulation simulation(bowl_space(), bowl, 1);
    EXPECT_FALSE(simulation.run(race, 30).confirmed);
    EXPECT_LE(simulation.spent_s, 30.0001);
    const Verdict verdict = simulation.run(race);
    EXPECT_TRUE(verdict.confirmed);
    EXPECT_EQ(bowl(verdict.winner()->knobs), 1);

    const std::size_t samples = simulation.ledger.samples().size();
    simulation.run(race);
    EXPECT_EQ(simulation.ledger.samples().size(), samples)
        << "a finished search takes no more samples";
  }
}

int wins_of(const Space& space, const Truth& truth, const KnobValues& expected) {
  int wins = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed)
    wins += Simulation(space, truth, seed).run(true).winner()->knobs == expected ? 1 : 0;
  return wins;
}

TEST(Ties, GoToTheDefaultAndThenToFewerThreads) {
  const std::vector knobs{numbers("a", 3), SweptKnob{.name = "threads", .values = {"4", "2", "1"}}};
  const KnobValues defaults{{"a", "2"}, {"threads", "4"}};
  EXPECT_GE(wins_of(space_of(knobs, defaults), [](const KnobValues&) { return 1; }, defaults), 36);
  EXPECT_GE(wins_of(space_of(knobs, defaults),
                    [](const KnobValues& k) { return k.at("a") == "3" ? 1 : 2; },
                    {{"a", "3"}, {"threads", "1"}}),
            36);
}

TEST(Verdict, IntervalsOnFreshSamplesCoverTheTruth) {
  int covered = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Verdict verdict =
        Simulation(
            space_of({numbers("a", 2)}),
            [](const KnobValues& k) { return k.at("a") == "1" ? 1.5 : 1; }, seed)
            .run(true);
    const Ratio ratio = verdict.baseline()->ratio.value();
    covered += ratio.low <= 1.5 && 1.5 <= ratio.high ? 1 : 0;
    EXPECT_LT(ratio.high / ratio.low, 1.5);
  }
  EXPECT_GE(covered, 184);
}

TEST(Statistics, MatchTheTables) {
  EXPECT_NEAR(student_t(z95, 4), 2.776, 0.02);
  EXPECT_NEAR(student_t(z95, 10), 2.228, 0.001);
  EXPECT_NEAR(student_t(2.576, 4), 4.604, 0.1);
  EXPECT_EQ(median({4, NAN, 1, 2, 3}), 2.5);
}

}  // namespace
}  // namespace skytune
