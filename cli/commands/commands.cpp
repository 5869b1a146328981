#include "cli/commands/commands.h"

#include "core/units.h"

namespace skytune {

const std::string& only_input(const Invocation& invocation, std::string_view what) {
  const std::vector<std::string>& inputs = invocation.arguments.inputs;
  if (inputs.size() != 1) throw Error("expected one {}, and was given {}", what, inputs.size());
  return inputs.front();
}

double budget_of(const Invocation& invocation) {
  const double budget_s =
      invocation.has("budget") ? invocation.arguments.parse("budget", parse_duration) : no_limit;
  if (budget_s == 0) throw Error("budget: must be above 0");
  return budget_s;
}

std::string config_for(const Program& program, const std::string& name) {
  for (const Workload* workload : program.workloads) {
    if (workload->name() == lower_case(name)) return "tune-" + workload->name();
  }
  return name;
}

}  // namespace skytune
