#include "harness/gate/paired_test.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "harness/search/statistics.h"

namespace skytune {
namespace {

/// The gambler splits her wealth, and each part stakes a fixed share of itself. Bold parts settle a
/// plain change in few pairs; timid ones find a change that is small beside the noise.
struct Bet {
  double part;
  double stake;
};
constexpr std::array<Bet, 5> bets{
    {{0.3, 0.99}, {0.25, 0.55}, {0.2, 0.3}, {0.15, 0.15}, {0.1, 0.06}}};

/// No log ratio of two measured costs comes near this.
constexpr double far = 50;

/// Where `holds` turns from true to false, between -far and far.
template <class Predicate>
double boundary(const Predicate& holds) {
  if (!holds(-far)) return -HUGE_VAL;
  if (holds(far)) return HUGE_VAL;
  double low = -far;
  double high = far;
  while (high - low > 1e-9) {
    const double middle = (low + high) / 2;
    (holds(middle) ? low : high) = middle;
  }
  return low;
}

Change change_from(bool is_slower, bool is_faster, bool is_within, bool looks_slower,
                   bool looks_faster) {
  if (is_slower && looks_slower) return Change::regression;
  if (is_faster && looks_faster) return Change::improvement;
  return is_within ? Change::none : Change::unknown;
}

}  // namespace

Change change_shown_by(const Ratio& ratio, double threshold) {
  const double half = 1 + threshold / 2;
  return change_from(ratio.low > 1, ratio.high < 1, ratio.high < 1 + threshold, ratio.value >= half,
                     ratio.value <= 1 / half);
}

PairedTest::PairedTest(double threshold, double error_rate)
    : log_threshold_(std::log1p(threshold)),
      half_threshold_(std::log1p(threshold / 2)),
      error_rate_(error_rate) {}

double PairedTest::Pair::payoff(double centre) const {
  return std::clamp((log_ratio - centre) / scale, -1.0, 1.0);
}

void PairedTest::add(double base, double candidate) {
  // Recent pairs, so that the scale follows a machine that grows noisier or calmer.
  std::vector<double> recent;
  for (const Pair& pair : std::span(pairs_).last(std::min<std::size_t>(pairs_.size(), 30)))
    recent.push_back(pair.log_ratio);
  const double centre = median(recent);
  for (double& value : recent) value = std::abs(value - centre);
  // About one standard deviation of normal noise, and far less where it has long tails.
  const double spread = recent.empty() ? 0 : 1.5 * median(recent);
  pairs_.push_back({.log_ratio = std::log(std::max(candidate, 1e-12) / std::max(base, 1e-12)),
                    .scale = std::max(spread, log_threshold_ / 4)});
}

bool PairedTest::excludes(double centre, int side) const {
  double wealth = 0;
  for (const Bet& bet : bets) {
    double part = bet.part;
    for (const Pair& pair : pairs_) part *= 1 + bet.stake * side * pair.payoff(centre);
    wealth += part;
  }
  return wealth * error_rate_ >= 1;
}

double PairedTest::pull(double centre) const {
  double sum = 0;
  for (const Pair& pair : pairs_) sum += pair.payoff(centre);
  return sum;
}

Ratio PairedTest::ratio() const {
  if (pairs_.empty()) return {.value = NAN, .low = 0, .high = HUGE_VAL};
  // Between pairs that lie far apart, the pull is zero over a whole stretch.
  const double estimate = (boundary([&](double centre) { return pull(centre) > 0; }) +
                           boundary([&](double centre) { return pull(centre) >= 0; })) /
                          2;
  return {.value = std::exp(estimate),
          .low = std::exp(boundary([&](double centre) { return excludes(centre, 1); })),
          .high = std::exp(boundary([&](double centre) { return !excludes(centre, -1); }))};
}

Change PairedTest::change() const {
  return change_from(excludes(0, 1), excludes(0, -1), excludes(log_threshold_, -1),
                     pull(half_threshold_) > 0, pull(-half_threshold_) < 0);
}

bool PairedTest::is_settled() const {
  const Change shown = change();
  return shown != Change::unknown && (shown != Change::none || pull(-half_threshold_) >= 0);
}

std::size_t PairedTest::least_pairs() const {
  const Bet& boldest = bets.front();
  return static_cast<std::size_t>(
      std::ceil(-std::log(error_rate_ * boldest.part) / std::log1p(boldest.stake)));
}

std::size_t PairedTest::pairs_needed() const {
  const Ratio now = ratio();
  const double half_width = std::log(now.high / now.low) / 2;
  if (!std::isfinite(half_width)) return 2 * std::max(least_pairs(), pairs());
  // The interval has to clear either no change or the threshold, and narrows as the root of pairs.
  const double estimate = std::log(now.value);
  const double factor = half_width / std::max(estimate, log_threshold_ - estimate);
  return static_cast<std::size_t>(std::max(1.3 * factor * factor, 1.5) *
                                  static_cast<double>(pairs()));
}

}  // namespace skytune
