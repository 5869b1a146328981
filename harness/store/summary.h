#pragma once

#include <string>
#include <vector>

#include "harness/store/results.h"

namespace skytune {

/// The text of summary.json.
std::string summary_json(const Results& results, const std::vector<Verdict>& verdicts);

/// The answer for one problem, in a sentence or two.
std::string headline(const Verdict& verdict);

}  // namespace skytune
