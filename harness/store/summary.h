#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/store/results.h"

namespace skytune {

/// The text of summary.json, for the sweep in `folder`.
std::string summary_json(const Results& results, const std::vector<Verdict>& verdicts,
                         const std::filesystem::path& folder);

/// The answer for one problem, in a sentence or two.
std::string headline(const Verdict& verdict);

struct Rung {
  std::string name;
  KnobValues knobs;
  /// From the fit, so free of drift.
  double seconds = 0;
  /// The time of the step before over its own.
  Ratio gain;
};

/// The steps of a ladder that have a time.
std::vector<Rung> rungs_of(const Ladder& ladder, const Ledger& ledger);

struct WayToApply {
  std::string how;
  /// To be typed in a shell.
  std::string line;
};

std::vector<WayToApply> ways_to_apply(const Results& results, const Verdict& verdict,
                                      const std::filesystem::path& folder);

}  // namespace skytune
