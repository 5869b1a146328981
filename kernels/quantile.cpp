#include "kernels/quantile.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/buffer.h"

namespace skytune {
namespace {

using Pieces = std::span<const std::span<const double>>;

void sort_values(std::span<double> values) {
  if (values.size() < 12) {
    std::ranges::sort(values);
  } else {
    hwy::VQSort(values.data(), values.size(), hwy::SortAscending());
  }
}

/// Every `step`th value.
std::vector<double> sample_of(Pieces pieces, std::size_t step) {
  std::vector<double> sample;
  std::size_t next = 0;
  for (const std::span<const double> piece : pieces) {
    for (; next < piece.size(); next += step) sample.push_back(piece[next]);
    next -= piece.size();
  }
  return sample;
}

/// The values from `least` to `most`, and the count of those below.
struct Bracket {
  double least;
  double most;
  std::size_t below = 0;
  std::vector<double> inside;

  void collect(std::span<const double> values, Buffer<double>& room) {
    room.make_room(values.size() + 1);
    double* const kept = room.data();
    const double low = least;
    const double high = most;
    std::size_t size = 0;
    std::size_t from_low = 0;
    for (const double value : values) {
      kept[size] = value;
      size += static_cast<std::size_t>(value >= low) & static_cast<std::size_t>(value <= high);
      from_low += static_cast<std::size_t>(value >= low);
    }
    below += values.size() - from_low;
    inside.insert(inside.end(), kept, kept + size);
  }
};

/// A sample brackets each quantile, to four standard errors, and a pass collects what lies between.
std::optional<std::vector<double>> by_brackets(Pieces pieces, std::size_t count,
                                               std::span<const double> fractions,
                                               const Execution& execution) {
  std::vector<double> sample = sample_of(pieces, std::max<std::size_t>(count / 65536, 64) | 1);
  sort_values(sample);
  const auto size = static_cast<double>(sample.size());
  const auto near = [&](double place) {
    if (place < 0) return -HUGE_VAL;
    return place < size ? sample[static_cast<std::size_t>(place)] : HUGE_VAL;
  };
  std::vector<Bracket> brackets;
  for (const double fraction : fractions) {
    brackets.push_back({.least = near(fraction * size - 2 * std::sqrt(size)),
                        .most = near(fraction * size + 2 * std::sqrt(size))});
  }
  PerWorker<std::vector<Bracket>> found(execution, brackets);
  PerWorker<Buffer<double>> rooms(execution);
  parallel_for(execution.with_blocks_of(4), pieces.size(), [&](const Block& block) {
    for (const std::span<const double> piece : pieces.subspan(block.begin, block.size())) {
      for (Bracket& bracket : found[block.worker]) bracket.collect(piece, rooms[block.worker]);
    }
  });

  std::vector<std::optional<double>> picked(fractions.size());
  parallel_for(execution.with_blocks_of(1), fractions.size(), [&](const Block& block) {
    Bracket& all = brackets[block.index];
    for (std::size_t worker = 0; worker < found.size(); ++worker) {
      const Bracket own = std::move(found[worker][block.index]);
      all.below += own.below;
      all.inside.insert(all.inside.end(), own.inside.begin(), own.inside.end());
    }
    sort_values(all.inside);
    picked[block.index] = at_fraction(all.inside, all.below, count, fractions[block.index]);
  });
  std::vector<double> results;
  for (const std::optional<double>& result : picked) {
    if (!result) return std::nullopt;
    results.push_back(*result);
  }
  return results;
}

}  // namespace

std::optional<double> at_fraction(std::span<const double> sorted, std::size_t first,
                                  std::size_t count, double fraction) {
  const double place = fraction * static_cast<double>(count - 1);
  const auto rank = rank_below(count, fraction);
  const double beyond = place - static_cast<double>(rank);
  const std::size_t next = beyond > 0 ? rank + 1 : rank;
  if (rank < first || next - first >= sorted.size()) return std::nullopt;
  const double low = sorted[rank - first];
  const double high = sorted[next - first];
  if (low == high) return low;
  return std::isfinite(high - low) ? low + (high - low) * beyond
                                   : low * (1 - beyond) + high * beyond;
}

void quantiles_by_sorting(std::span<double> values, std::span<const double> fractions,
                          double* results) {
  sort_values(values);
  for (const double fraction : fractions)
    *results++ = values.empty() ? NAN : *at_fraction(values, 0, values.size(), fraction);
}

std::vector<double> quantiles_of(Pieces pieces, std::span<const double> fractions,
                                 const Execution& execution) {
  std::size_t count = 0;
  for (const std::span<const double> piece : pieces) count += piece.size();
  // Past these limits, sorting is as quick.
  if (count > 30000 && fractions.size() <= 20) {
    if (auto results = by_brackets(pieces, count, fractions, execution)) return *results;
  }
  std::vector<double> values = sample_of(pieces, 1);
  std::vector<double> results(fractions.size());
  quantiles_by_sorting(values, fractions, results.data());
  return results;
}

}  // namespace skytune
