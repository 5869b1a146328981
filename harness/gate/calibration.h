#pragma once

// What the gate, and the usual method beside it, would have said of a recorded series of runs.

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

namespace skytune {

/// Back-to-back runs of one unchanged program.
struct Recording {
  std::vector<double> times_s;
  /// What a run takes of the budget, with its launch and its verification.
  double run_cost_s = 0;

  /// The standard deviation over the mean.
  double variation() const;
  /// The correlation of each time with the next.
  double autocorrelation() const;
};

struct Tally {
  std::size_t suites = 0;
  /// Suites with a regression in any case; and, of the others, those with a case left undecided.
  std::size_t flagged = 0;
  std::size_t inconclusive = 0;
  /// For each case.
  std::vector<double> spent_s;
};

struct Trial {
  /// New over base. The new side's recorded times are multiplied by it.
  double ratio = 1;
  double threshold = 0.05;
  double budget_s = 60;
  std::size_t cases = 1;
  std::size_t suites = 1000;
};

/// Each case starts at a random place and takes the runs in their order, so drift is kept.
Tally replay_gate(const Recording& recording, const Trial& trial, std::mt19937_64& random);

/// `runs` of the base and then `runs` of the new. Flagged is a difference by the U test at 0.05, as
/// Google Benchmark's compare.py has it; where there is a slowdown, in the right direction.
Tally replay_u_test(const Recording& recording, const Trial& trial, std::size_t runs,
                    std::mt19937_64& random);

/// Two-sided, for the Mann-Whitney U test, by the normal approximation with a continuity
/// correction. Values are taken to be distinct.
double u_test_p_value(std::span<const double> first, std::span<const double> second);

/// Wilson's 95% interval for a share.
std::pair<double, double> share_interval(std::size_t count, std::size_t total);

}  // namespace skytune
