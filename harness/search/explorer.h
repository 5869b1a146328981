#pragma once

#include <random>
#include <vector>

#include "harness/config/space.h"
#include "harness/search/fit.h"

namespace skytune {

/// Chooses configurations that a race has not yet tried, from what it has learnt of each knob.
/// Returns none once nothing untried looks able to beat `leader`, unless it is `thorough`.
std::vector<KnobValues> explore(const Space& space, const Ledger& ledger, const Fit& fit,
                                std::size_t leader, bool thorough, std::mt19937_64& random);

}  // namespace skytune
