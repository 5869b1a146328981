#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/measure/bench.h"
#include "harness/profile/gperftools.h"
#include "harness/profile/scaling.h"
#include "harness/search/verdict.h"

namespace skytune {

/// Where one configuration's time and memory go.
struct Profile {
  /// Times and stages, from runs with no profiler in them.
  Standing timing;
  /// Threads that the job had to work with.
  std::size_t threads = 1;
  /// CPU seconds per run, over all threads, and the number of samples behind them.
  Stacks cpu;
  std::size_t cpu_samples = 0;
  /// Bytes: in use near the peak, and allocated over one run.
  HeapStacks heap;
  /// Why a part is missing.
  std::vector<std::string> notes;
};

struct ProfileSet {
  std::string problem;
  /// One configuration, or two to compare.
  std::vector<Profile> profiles;
  /// Of the first. Empty without a `threads` knob or a second core.
  std::vector<ThreadTime> scaling;
};

inline constexpr double usual_profile_s = 2;

/// Fills in the CPU stacks of `profile`, whose knobs and times must be there already.
void profile_cpu(Bench& bench, RunOptions options, double seconds, Profile& profile);

/// Profiles run in children of their own, under a timeout, and never in a timed run.
/// Each CPU profile covers about `seconds` of work.
ProfileSet profile_problem(const Config& config, Bench& bench,
                           const std::vector<KnobValues>& configs, double seconds);

}  // namespace skytune
