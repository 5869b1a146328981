#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "harness/config/config.h"
#include "harness/measure/process.h"
#include "harness/store/folder.h"
#include "harness/store/results.h"

namespace skytune {

struct SweepOptions {
  bool race = true;
  /// For a grid.
  std::size_t rounds = 3;
  /// Time in samples, summed over every sitting. Setup and the reference run are extra.
  double budget_s = no_limit;
  std::uint64_t seed = 1;
  /// Which of how many parts to run, counting from 0. A shard confirms no winner.
  std::size_t shard = 0;
  std::size_t shards = 1;
  /// Discard what the folder holds, rather than resume it.
  bool overwrite = false;
  /// A file of tuned defaults, which then stand in for a workload's built-in ones.
  std::string tuned = "none";
  /// Adds each knob's default to its swept values, so that a winner can be compared with it.
  bool include_defaults = false;
  std::string command_line;
};

/// Sweeps each problem of the config, storing each sample in the folder as it comes.
Results run_sweep(const Program& program, const Config& config, const SweepOptions& options,
                  const ResultsFolder& folder);

/// Seconds that the sweep might take, judged from an unverified run of up to three configurations.
double estimate_sweep(const Program& program, const Config& config, const SweepOptions& options);

}  // namespace skytune
