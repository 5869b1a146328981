#pragma once

// How the gate's results read, the same in the terminal, JUnit XML, Markdown and the report.

#include <string>
#include <vector>

#include "harness/gate/gate.h"

namespace skytune {

/// "+7.2%"
std::string format_change(double ratio);

/// The sentence for a case that was measured.
std::string explain_measurement(const CaseResult& result, Metric metric);

/// "regression", or "regression (accepted)".
std::string verdict_of(const CaseResult& result);

/// A heading that starts with '>' is of a column of numbers.
std::vector<std::string> table_headings();
std::vector<std::string> table_row(const CaseResult& result, Metric metric);

}  // namespace skytune
