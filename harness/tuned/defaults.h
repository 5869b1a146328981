#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/program.h"

namespace skytune {

/// A value for every knob, and where each came from.
struct ChosenKnobs {
  KnobValues values;
  std::map<std::string, std::string> origins;

  /// A line for each knob.
  std::string explanation(const Workload& workload) const;
};

/// Stands in for --tuned. The commands that the harness times get "none", unless their config sets
/// it.
inline constexpr const char* tuned_variable = "SKYTUNE_TUNED";

struct KnobRequest {
  /// Each "KNOB=VALUE".
  std::vector<std::string> sets;
  /// A file of tuned defaults, "none", or empty for this user's own.
  std::string tuned;
  /// If not given, decided by how much of the input is in the page cache.
  std::optional<bool> cold;
};

/// `sets`, then this machine's tuned defaults, then the built-in ones. Tuned defaults that are
/// stale, foreign, damaged or too large for this process give one notice, and are not used.
ChosenKnobs choose_knobs(const Program& program, const Workload& workload,
                         const Arguments& arguments, const KnobRequest& request);

}  // namespace skytune
