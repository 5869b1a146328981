#include "harness/gate/calibration.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "harness/gate/gate.h"
#include "harness/search/statistics.h"

namespace skytune {
namespace {

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double covariance(const std::vector<double>& values, std::size_t lag) {
  const double mean = mean_of(values);
  double sum = 0;
  for (std::size_t i = lag; i < values.size(); ++i)
    sum += (values[i] - mean) * (values[i - lag] - mean);
  return sum / static_cast<double>(values.size());
}

/// Reads the recording from a random place, and starts again at its end.
class Tape {
 public:
  Tape(const Recording& recording, std::mt19937_64& random)
      : times_(recording.times_s), place_(random() % times_.size()) {}
  double next() { return times_[place_++ % times_.size()]; }

 private:
  const std::vector<double>& times_;
  std::size_t place_;
};

}  // namespace

double Recording::variation() const { return std::sqrt(covariance(times_s, 0)) / mean_of(times_s); }

double Recording::autocorrelation() const {
  return covariance(times_s, 1) / covariance(times_s, 0);
}

Tally replay_gate(const Recording& recording, const Trial& trial, std::mt19937_64& random) {
  Tally tally{.suites = trial.suites};
  const double pair_s = (1 + trial.ratio) * recording.run_cost_s;
  for (std::size_t suite = 0; suite < trial.suites; ++suite) {
    std::vector<Change> changes;
    for (std::size_t i = 0; i < trial.cases; ++i) {
      Tape tape(recording, random);
      PairedTest test(trial.threshold, error_rate_among(trial.cases));
      // The first pair's time goes to warming up.
      double spent_s = pair_s;
      while (!test.is_settled() && spent_s + pair_s <= trial.budget_s) {
        spent_s += pair_s;
        double base = tape.next();
        double candidate = tape.next();
        if (random() % 2 == 0) std::swap(base, candidate);
        test.add(base, trial.ratio * candidate);
      }
      changes.push_back(test.change());
      tally.spent_s.push_back(spent_s);
    }
    if (std::ranges::count(changes, Change::regression) > 0) {
      ++tally.flagged;
    } else if (std::ranges::count(changes, Change::unknown) > 0) {
      ++tally.inconclusive;
    }
  }
  return tally;
}

Tally replay_u_test(const Recording& recording, const Trial& trial, std::size_t runs,
                    std::mt19937_64& random) {
  Tally tally{.suites = trial.suites,
              .spent_s = {static_cast<double>(runs) * (1 + trial.ratio) * recording.run_cost_s}};
  std::vector<double> base(runs);
  std::vector<double> candidate(runs);
  for (std::size_t suite = 0; suite < trial.suites; ++suite) {
    bool flagged = false;
    for (std::size_t i = 0; i < trial.cases; ++i) {
      Tape tape(recording, random);
      for (double& time : base) time = tape.next();
      for (double& time : candidate) time = trial.ratio * tape.next();
      if (u_test_p_value(base, candidate) < 0.05 &&
          (trial.ratio == 1 || median(candidate) > median(base)))
        flagged = true;
    }
    tally.flagged += flagged ? 1 : 0;
  }
  return tally;
}

double u_test_p_value(std::span<const double> first, std::span<const double> second) {
  double wins = 0;
  for (const double value : first)
    wins += static_cast<double>(
        std::ranges::count_if(second, [&](double other) { return other < value; }));
  const auto pairs = static_cast<double>(first.size() * second.size());
  const double deviation =
      std::sqrt(pairs * static_cast<double>(first.size() + second.size() + 1) / 12);
  return std::erfc(std::max(std::abs(wins - pairs / 2) - 0.5, 0.0) / deviation /
                   std::numbers::sqrt2);
}

std::pair<double, double> share_interval(std::size_t count, std::size_t total) {
  const auto k = static_cast<double>(count);
  const auto n = static_cast<double>(total);
  const double square = z95 * z95;
  const double reach = z95 * std::sqrt(k * (n - k) / n + square / 4);
  return {std::max(k + square / 2 - reach, 0.0) / (n + square),
          (k + square / 2 + reach) / (n + square)};
}

}  // namespace skytune
