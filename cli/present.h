#pragma once

#include <filesystem>
#include <vector>

#include "harness/profile/profiler.h"
#include "harness/program.h"
#include "harness/store/results.h"

namespace skytune {

/// Prints a sweep's tables and winners, and writes summary.json in `folder`.
/// The status is 1 if any answer was wrong, and 2 if a problem has no winner.
ExitStatus present_sweep(const Results& results, const std::filesystem::path& folder);

void present_profiles(const std::vector<ProfileSet>& sets);

/// Builds the report and prints its path. Without Python, says so and leaves the results be.
void present_report(const Program& program, const std::filesystem::path& folder);

}  // namespace skytune
