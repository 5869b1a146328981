#pragma once

#include "jobs/reduce/runs.h"

namespace skytune {

/// The whole team cuts the keys into parts that fit in memory. Each member puts the finished groups
/// of its own on `answer`. Lower members have lower keys.
void merge_runs(Runs& runs, Shelf& answer, LongRun& run);

}  // namespace skytune
