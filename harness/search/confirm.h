#pragma once

#include <cstddef>
#include <vector>

#include "harness/search/fit.h"

namespace skytune {

/// Fresh samples that each finalist needs before a winner counts as confirmed.
inline constexpr std::size_t least_confirming_runs = 6;

/// The fit of the fresh `confirm` samples alone, which the choice of finalists has not biased.
Fit confirming_fit(const Ledger& ledger);

/// Whether every finalist has had its least_confirming_runs.
bool is_confirmed(const Ledger& ledger);

}  // namespace skytune
