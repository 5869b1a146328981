#include "harness/history/steps.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "harness/search/statistics.h"

namespace skytune {
namespace {

/// The standard deviation about a level, from differences, which a few steps do not disturb.
double noise_of(const std::vector<double>& values) {
  std::vector<double> differences;
  for (std::size_t i = 1; i < values.size(); ++i)
    differences.push_back(std::abs(values[i] - values[i - 1]));
  return median(differences) / (0.6745 * std::numbers::sqrt2);
}

/// A running median of three: it removes lone outliers, and leaves a step where it is.
std::vector<double> without_spikes(const std::vector<double>& values) {
  std::vector<double> smooth(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t middle = std::clamp<std::size_t>(i, 1, values.size() - 2);
    smooth[i] = median({values[middle - 1], values[middle], values[middle + 1]});
  }
  return smooth;
}

/// The split into levels with the least squared error plus `penalty` for each: optimal
/// partitioning.
std::vector<std::size_t> best_split(const std::vector<double>& values, double penalty) {
  const std::size_t count = values.size();
  std::vector<double> sums(count + 1);
  for (std::size_t i = 0; i < count; ++i) sums[i + 1] = sums[i] + values[i] - values[0];
  // Less the sum of squares, which every split shares.
  std::vector<double> costs(count + 1, HUGE_VAL);
  std::vector<std::size_t> starts(count + 1);
  costs[0] = 0;
  for (std::size_t end = 2; end <= count; ++end) {
    for (std::size_t start = 0; start + 2 <= end; ++start) {
      const double sum = sums[end] - sums[start];
      const double cost = costs[start] + penalty - sum * sum / static_cast<double>(end - start);
      if (cost >= costs[end]) continue;
      costs[end] = cost;
      starts[end] = start;
    }
  }
  std::vector<std::size_t> steps;
  for (std::size_t start = starts[count]; start > 0; start = starts[start]) steps.push_back(start);
  std::ranges::reverse(steps);
  return steps;
}

}  // namespace

std::vector<std::size_t> find_steps(const std::vector<double>& values, double least_change) {
  if (values.size() < 4) return {};
  std::vector<double> logs;
  logs.reserve(values.size());
  for (const double value : values) logs.push_back(std::log(value));
  const auto count = static_cast<double>(logs.size());
  const double least_step = std::log1p(least_change);
  const double noise = std::max(noise_of(logs), least_step / 10);
  // Schwarz's penalty, doubled, and raised further where few values say what the noise is.
  std::vector<std::size_t> steps =
      best_split(without_spikes(logs), (4 * std::log(count) + 300 / count) * noise * noise);

  const auto level = [&](std::size_t number) {
    return median({logs.begin() + static_cast<std::ptrdiff_t>(number == 0 ? 0 : steps[number - 1]),
                   number == steps.size()
                       ? logs.end()
                       : logs.begin() + static_cast<std::ptrdiff_t>(steps[number])});
  };
  for (std::size_t i = 0; i < steps.size();) {
    if (std::abs(level(i + 1) - level(i)) >= least_step) {
      ++i;
    } else {
      steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
  return steps;
}

}  // namespace skytune
