#pragma once

#include <cmath>
#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "harness/search/ledger.h"

namespace skytune {

/// How many times longer one configuration takes than another, with a 95% interval.
struct Ratio {
  double value = 1;
  double low = 1;
  double high = 1;
};

/// Fits log(time) = configuration + round + noise. The round's term takes up the machine's drift,
/// so configurations are compared as if they had run side by side. Outliers are pulled in, after
/// Huber.
class Fit {
 public:
  /// Uses those of `samples` whose configuration has no fault.
  Fit(const Ledger& ledger, std::span<const Sample> samples);

  /// The configurations that it has an estimate for, fastest first.
  const std::vector<std::size_t>& ranking() const { return ranking_; }
  bool has(std::size_t config) const { return config < runs_.size() && runs_[config] > 0; }
  std::size_t runs(std::size_t config) const { return runs_[config]; }
  double log_time(std::size_t config) const { return log_times_[config]; }
  /// The standard deviation of one sample's log time. Little data pulls it towards 0.05.
  double noise() const { return noise_; }

  /// A bound on log(time of `config` / time of `other`), `z` normal deviations from the estimate.
  double gap(std::size_t config, std::size_t other, double z = 0) const;
  Ratio ratio(std::size_t config, std::size_t other) const;

 private:
  std::vector<std::size_t> ranking_;
  std::vector<std::size_t> runs_;
  std::vector<double> log_times_;
  double noise_ = 0;
  double degrees_of_freedom_ = 0;
};

}  // namespace skytune
