#include "kernels/median.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace skytune {
namespace {

/// The mean of the values of ranks `low` and `high`, which are equal or adjacent.
double middle_of(std::vector<double>& values, std::size_t low, std::size_t high) {
  const auto upper = values.begin() + static_cast<std::ptrdiff_t>(high);
  std::ranges::nth_element(values, upper);
  return low == high ? *upper : (*upper + *std::max_element(values.begin(), upper)) / 2;
}

}  // namespace

double median_of(std::span<const double> values, const Execution& execution) {
  if (values.empty()) return NAN;
  // A sample brackets the median, nearly always, and one pass then collects what lies between.
  std::vector<double> sample;
  for (std::size_t i = 0; i < values.size(); i += (values.size() / 4096) | 1)
    sample.push_back(values[i]);
  std::ranges::sort(sample);
  const double least = sample[sample.size() * 47 / 100];
  const double most = sample[sample.size() * 53 / 100];
  PerWorker<std::vector<double>> between(execution);
  const std::size_t below = block_offsets(execution, values.size(), [&](const Block& block) {
                              std::vector<double>& kept = between[block.worker];
                              std::size_t size = kept.size();
                              std::size_t count = 0;
                              kept.resize(size + block.size());
                              for (const double value : values.subspan(block.begin, block.size())) {
                                kept[size] = value;
                                size += static_cast<std::size_t>(value >= least) &
                                        static_cast<std::size_t>(value <= most);
                                count += static_cast<std::size_t>(value < least);
                              }
                              kept.resize(size);
                              return count;
                            }).back();

  std::vector<double> kept;
  for (std::size_t worker = 0; worker < between.size(); ++worker)
    kept.insert(kept.end(), between[worker].begin(), between[worker].end());
  const std::size_t low = (values.size() - 1) / 2;
  const std::size_t high = values.size() / 2;
  if (low >= below && high < below + kept.size()) return middle_of(kept, low - below, high - below);
  kept.assign(values.begin(), values.end());
  return middle_of(kept, low, high);
}

}  // namespace skytune
