#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/profile/profiler.h"

namespace skytune {

/// How one stage's thread-seconds divide.
struct StageShares {
  StageShares(const StageTime& stage, std::size_t threads);

  double working_s;
  /// With work in hand but off the CPU: on I/O, a lock, or a core that another thread had.
  double blocked_s;
  /// With no work, because a part was serial or another thread was still busy.
  double idle_s;
};

/// Writes profile.json, and each profile's folded stacks under stacks/.
void save_profiles(const std::vector<ProfileSet>& sets, const std::string& subject,
                   const std::string& command_line, const std::filesystem::path& folder);

}  // namespace skytune
