#pragma once

#include "cli/command.h"
#include "harness/config/config.h"
#include "harness/sweep.h"

namespace skytune {

Command knobs_command(const Program& program);
Command sweep_command(const Program& program);
Command merge_command(const Program& program);
Command tune_command(const Program& program);
Command profile_command(const Program& program);
Command check_command(const Program& program);
Command calibrate_command(const Program& program);
Command history_command(const Program& program);
Command report_command(const Program& program);

/// The one unnamed argument. `what` names it in the Error for any other number.
const std::string& only_input(const Invocation& invocation, std::string_view what);

/// Seconds, from --budget.
double budget_of(const Invocation& invocation);

/// A workload's name stands for the shipped config that tunes it. Anything else is a config
/// already.
std::string config_for(const Program& program, const std::string& name);

}  // namespace skytune
