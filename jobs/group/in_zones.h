#pragma once

#include "jobs/group/output.h"

namespace skytune {

/// Groups a table of any size, a zone at a time, and writes the rows that a search in memory would.
/// The whole team calls it, and the leader alone has an `output`.
GroupTally group_in_zones(MatchInput& input, const GroupOutput& columns,
                          const MatchProblem& problem, const MatchTuning& tuning,
                          TableOutput* output, LongRun& run);

}  // namespace skytune
