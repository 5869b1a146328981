#pragma once

// Cases that come from two command lines rather than from a suite.

#include <string>
#include <vector>

#include "harness/gate/case.h"

namespace skytune {

/// From "5%" or "0.05". Above 0, and an Error where a bare "5" probably meant 5%.
double parse_threshold(const std::string& text);

/// Words as a shell would make them, with quotes, ~, $NAME and wildcards. Pipes, redirections and
/// command substitution are an Error.
std::vector<std::string> split_command(const std::string& line);

/// Two commands, run from the working folder. `config` gives all else.
GateCase command_case(Config config, const std::string& base, const std::string& candidate);

/// A case for each benchmark that either of the two Google Benchmark programs lists, named
/// `prefix` and then as the program names it.
std::vector<GateCase> benchmark_cases(const Program& program, const GateCase& programs,
                                      const std::string& prefix);

}  // namespace skytune
