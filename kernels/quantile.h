#pragma once

// Exact quantiles. Fraction f of n values lies at rank f (n - 1), counted from 0, and is
// interpolated linearly between two ranks, as NumPy's is by default. No value may be NaN. A
// quantile of no values is NaN.

#include <optional>
#include <span>
#include <vector>

#include "core/parallel.h"

namespace skytune {

/// The lower of the two ranks that a fraction of `count` values lies between.
inline std::size_t rank_below(std::size_t count, double fraction) {
  return static_cast<std::size_t>(fraction * static_cast<double>(count - 1));
}

/// `sorted` holds the ranks from `first` on, of `count` in all. Nothing if they do not suffice.
std::optional<double> at_fraction(std::span<const double> sorted, std::size_t first,
                                  std::size_t count, double fraction);

/// Sorts `values`, and writes a result for each fraction.
void quantiles_by_sorting(std::span<double> values, std::span<const double> fractions,
                          double* results);

/// Of all the values in `pieces`, nearly always in one pass over them.
std::vector<double> quantiles_of(std::span<const std::span<const double>> pieces,
                                 std::span<const double> fractions, const Execution& execution);

}  // namespace skytune
