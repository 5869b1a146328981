#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/workload.h"
#include "harness/program.h"

namespace skytune {

/// One command line, parsed.
struct Invocation {
  const Program& program;
  /// An option with no `value_name` is a flag, and is "true" if given.
  Arguments arguments;
  /// The values of the options that may be given many times.
  std::map<std::string, std::vector<std::string>> lists;
  /// As it could be typed again.
  std::string command_line;

  const std::string& text(const std::string& option) const { return arguments.options.at(option); }
  bool has(const std::string& option) const { return !text(option).empty(); }
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  /// The arguments without a name. With no `value_name` it takes none.
  Option inputs;
  std::vector<Option> options;
  /// Options that may be given many times.
  std::vector<Option> lists;
  std::function<ExitStatus(const Invocation&)> run;
};

/// The whole of a `main`: `commands`, then the harness's own. Returns the exit status.
int run_program(int count, char** arguments, const Program& program,
                std::vector<Command> commands = {});

/// The same without the harness's commands.
int run_commands(int count, char** arguments, const Program& program,
                 const std::vector<Command>& commands);
/// One line, for the user.
std::string message_of(const std::exception& failure);

/// Solves a workload's problem and delivers the answer where the invocation's `output` says.
using Deliver = std::function<void(const Invocation&, const KnobValues&)>;

/// A command named for the workload, which runs it once with this machine's tuned defaults.
/// It takes the workload's options, --output, --overwrite, --set, --tuned and --explain.
Command workload_command(const Workload& workload, const Deliver& deliver = {});

}  // namespace skytune
