#include "cli/commands/commands.h"
#include "cli/present.h"
#include "core/progress.h"
#include "harness/interrupt.h"
#include "harness/store/results_file.h"
#include "harness/tuned/adopt.h"
#include "harness/tuned/tuned_file.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

void print_lines(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) fmt::print("{}\n", line);
}

std::vector<Config> configs_to_tune(const Invocation& invocation) {
  const Program& program = invocation.program;
  std::vector<std::string> names = invocation.arguments.inputs;
  if (names.empty()) {
    for (const Workload* workload : program.workloads) names.push_back(workload->name());
  }
  std::vector<Config> configs;
  for (const std::string& name : names) {
    configs.push_back(read_config(program, config_for(program, name),
                                  {
                                      .cold = invocation.has("cold"),
                                  }));
    if (configs.back().workload == nullptr)
      throw Error("{}: runs a command, and only a built-in workload has defaults; use sweep", name);
  }
  return configs;
}

ExitStatus sweep_and_adopt(const Invocation& invocation, const fs::path& file) {
  const Program& program = invocation.program;
  const std::vector<Config> configs = configs_to_tune(invocation);
  const SweepOptions options{
      .budget_s = budget_of(invocation) / static_cast<double>(configs.size()),
      .overwrite = invocation.has("overwrite"),
      .tuned = fs::exists(file) ? file : "none",
      .include_defaults = true,
      .command_line = invocation.command_line};
  catch_interrupts();
  // Here rather than in /tmp, which is often in memory: the times should be those of the user's
  // disk.
  std::optional<ScratchFolder> temporary;
  if (!invocation.has("output")) temporary.emplace(ScratchFolder::new_name_in("."));
  const fs::path parent = temporary ? temporary->path() : fs::path(invocation.text("output"));

  ExitStatus worst = ExitStatus::done;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const ResultsFolder folder(
        configs.size() == 1
            ? parent
            : parent / fmt::format("{}-{}", i + 1, configs[i].file.stem().string()));
    const Results results = run_sweep(program, configs[i], options, folder);
    worst = std::max(worst, present_sweep(results, folder.path()));
    if (!temporary) present_report(program, folder.path());
    fmt::print("\n");
    print_lines(adopt(program, results, file));
  }
  return worst;
}

ExitStatus run(const Invocation& invocation) {
  const fs::path file = invocation.has("tuned") ? fs::path(invocation.text("tuned"))
                                                : usual_tuned_file(invocation.program);
  if (file.empty() || file == "none")
    throw Error("give a file for the tuned defaults with --tuned");
  ExitStatus status = ExitStatus::done;
  if (invocation.has("from")) {
    if (!invocation.arguments.inputs.empty())
      throw Error("give --from or something to tune, not both");
    const Results results = ResultsFile::read(database_in(invocation.text("from")));
    print_lines(at_place(invocation.text("from"),
                         [&] { return adopt(invocation.program, results, file); }));
  } else {
    status = sweep_and_adopt(invocation, file);
  }
  fmt::print("Tuned defaults: {}\n", file.string());
  return status;
}

}  // namespace

Command tune_command(const Program& program) {
  return {.name = "tune",
          .summary = "Find this machine's defaults, which every later run loads",
          .example = program.name + " tune --budget 5m",
          .inputs = {.value_name = "WORKLOAD|CONFIG",
                     .help = "What to tune; by default every built-in workload"},
          .options = {{.name = "budget",
                       .value_name = "TIME",
                       .help = "Stop after this much sampling, such as 5m"},
                      {.name = "cold", .help = "Tune for inputs that are not in the page cache"},
                      {.name = "from",
                       .value_name = "DIR",
                       .help = "Adopt the winner of a finished sweep, and run nothing"},
                      {.name = "tuned",
                       .value_name = "FILE",
                       .help = "Where to store the defaults, in place of this user's file"},
                      {.name = "output",
                       .value_name = "DIR",
                       .help = "Keep the sweep here, so that it has a report and can resume"},
                      {.name = "overwrite", .help = "Discard what that folder holds"}},
          .run = run};
}

}  // namespace skytune
