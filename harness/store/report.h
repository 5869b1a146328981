#pragma once

#include <filesystem>

#include "harness/program.h"

namespace skytune {

/// Builds report.html in `folder` from the results there, with the Python of skytune's own
/// environment, or the one that SKYTUNE_PYTHON names. Returns the report's path.
std::filesystem::path build_report(const Program& program, const std::filesystem::path& folder);

}  // namespace skytune
