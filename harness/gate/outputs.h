#pragma once

#include <string>

#include "harness/gate/gate.h"

namespace skytune {

/// check.json: every verdict and every sample.
std::string check_json(const GateResults& results);

/// One test case for each of the gate's. An inconclusive one is `skipped`.
std::string junit_xml(const GateResults& results);

/// For a pull request or a job summary, in GitHub's Markdown. Under 60 kB, as comments must be.
std::string markdown_summary(const GateResults& results);

}  // namespace skytune
