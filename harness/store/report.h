#pragma once

#include <filesystem>
#include <vector>

#include "harness/program.h"

namespace skytune {

/// Builds one page from the results in `folders`, with the Python of skytune's own environment, or
/// the one that SKYTUNE_PYTHON names.
void build_report(const Program& program, const std::vector<std::filesystem::path>& folders,
                  const std::filesystem::path& page, bool overwrite);

}  // namespace skytune
