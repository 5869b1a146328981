#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/program.h"
#include "harness/store/results.h"

namespace skytune {

/// Makes a sweep's winners this machine's defaults in `file`, one for each class of problem.
/// A default changes only for a gain of 2% or more that is confirmed on fresh samples, over the
/// default now in force, on a machine that was not too busy, and that loses on no problem of its
/// class. Returns a line on each class.
std::vector<std::string> adopt(const Program& program, const Results& results,
                               const std::filesystem::path& file);

}  // namespace skytune
