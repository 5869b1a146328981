#pragma once

#include "jobs/match/plan.h"

namespace skytune {

/// Matches tables of any size, a zone at a time, and writes the rows that a match in memory would.
/// The whole team calls it, and the leader alone has an `output`.
std::vector<MatchTally> match_in_zones(MatchPlan& plan, const MatchTuning& tuning,
                                       TableOutput* output, LongRun& run);

}  // namespace skytune
