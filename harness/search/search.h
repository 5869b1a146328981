#pragma once

#include <cstddef>
#include <vector>

#include "harness/config/space.h"
#include "harness/search/rounds.h"

namespace skytune {

// Each of these goes on from whatever the ledger holds, and does nothing if it has been finished.

/// The share of a budget that is left to the search; the rest is for confirming its winner.
inline constexpr double search_share = 0.75;

/// Runs every configuration `count` times.
void search_grid(Rounds& rounds, const Space& space, std::size_t count);

/// Tries promising configurations, and samples each only while it might beat the leader.
/// With a budget it keeps exploring until that runs out or nothing is left untried.
void search_race(Rounds& rounds, const Space& space);

/// Runs the search's best few and the default on fresh samples, until their order is clear enough.
void confirm(Rounds& rounds);

/// Runs each of `configs` until it has `count` samples from the `compare` phase.
void compare(Rounds& rounds, const std::vector<KnobValues>& configs, std::size_t count);

}  // namespace skytune
