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

struct WayToApply {
  std::string how;
  /// To be typed in a shell.
  std::string line;
};

std::vector<WayToApply> ways_to_apply(const Results& results, const Verdict& verdict,
                                      const std::filesystem::path& folder);

}  // namespace skytune
