#include "harness/search/fit.h"

#include <algorithm>
#include <numeric>

#include "harness/search/statistics.h"

namespace skytune {
namespace {

constexpr double prior_noise = 0.05;
constexpr double prior_weight = 3;
/// Residuals past this many standard deviations count as if they were at it.
constexpr double huber_limit = 1.5;
/// Pulls each round's term towards 0 with the weight of this many samples. That ties together
/// rounds that share no configuration.
constexpr double round_shrinkage = 0.25;

struct Observation {
  std::size_t config;
  std::size_t round;
  double log_time;
};

struct Terms {
  std::vector<double> of_config;
  std::vector<double> of_round;

  double residual(const Observation& seen) const {
    return seen.log_time - of_config[seen.config] - of_round[seen.round];
  }
};

/// One step of reweighted least squares for the terms that `index` picks.
void refit(std::vector<double>& updated, std::size_t Observation::* index, double shrinkage,
           const Terms& terms, const std::vector<Observation>& observations, double limit) {
  std::vector<double> sums(updated.size());
  std::vector<double> weights(updated.size(), shrinkage);
  for (const Observation& seen : observations) {
    const double residual = terms.residual(seen);
    const double weight = limit / std::max(std::abs(residual), limit);
    sums[seen.*index] += weight * (residual + updated[seen.*index]);
    weights[seen.*index] += weight;
  }
  for (std::size_t i = 0; i < updated.size(); ++i) {
    if (weights[i] > 0) updated[i] = sums[i] / weights[i];
  }
}

}  // namespace

Fit::Fit(const Ledger& ledger, std::span<const Sample> samples) : runs_(ledger.configs().size()) {
  std::vector<Observation> observations;
  std::vector<std::vector<double>> by_config(runs_.size());
  std::map<std::size_t, std::size_t> rounds;
  for (const Sample& sample : samples) {
    if (ledger.fault_of(sample.config) != nullptr) continue;
    observations.push_back({.config = sample.config,
                            .round = rounds.emplace(sample.round, rounds.size()).first->second,
                            .log_time = std::log(std::max(sample.usage.wall_s, 1e-9))});
    by_config[sample.config].push_back(observations.back().log_time);
    if (runs_[sample.config]++ == 0) ranking_.push_back(sample.config);
  }
  Terms terms{.of_config = std::vector<double>(runs_.size()),
              .of_round = std::vector<double>(rounds.size())};
  for (const std::size_t config : ranking_) terms.of_config[config] = median(by_config[config]);

  const auto count = static_cast<double>(observations.size());
  const double free =
      std::max(count + 1 - static_cast<double>(ranking_.size() + rounds.size()), 0.0);
  degrees_of_freedom_ = free + prior_weight;
  noise_ = prior_noise;
  for (int step = 0; step < 40; ++step) {
    refit(terms.of_round, &Observation::round, round_shrinkage, terms, observations,
          huber_limit * noise_);
    refit(terms.of_config, &Observation::config, 0, terms, observations, huber_limit * noise_);
    // Huber's scale, capped later than the fit so that it allows for the outliers that remain.
    const double cap = 2.5 * noise_;
    double squares = 0;
    for (const Observation& seen : observations)
      squares += std::pow(std::min(std::abs(terms.residual(seen)), cap), 2);
    noise_ = std::sqrt((1.05 * squares + prior_weight * prior_noise * prior_noise) /
                       degrees_of_freedom_);
  }
  log_times_ = terms.of_config;
  std::ranges::stable_sort(ranking_, {}, [&](std::size_t config) { return log_times_[config]; });
}

double Fit::gap(std::size_t config, std::size_t other, double z) const {
  if (config == other) return 0;
  const double error = noise_ * std::sqrt(1 / static_cast<double>(runs_[config]) +
                                          1 / static_cast<double>(runs_[other]));
  return log_times_[config] - log_times_[other] + student_t(z, degrees_of_freedom_) * error;
}

Ratio Fit::ratio(std::size_t config, std::size_t other) const {
  return {.value = std::exp(gap(config, other)),
          .low = std::exp(gap(config, other, -z95)),
          .high = std::exp(gap(config, other, z95))};
}

}  // namespace skytune
