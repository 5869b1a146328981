#include "harness/store/report.h"

#include "cli/commands/commands.h"
#include "core/output_file.h"
#include "harness/store/results_file.h"
#include "harness/store/summary.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

ExitStatus run(const Invocation& invocation) {
  for (const fs::path folder : invocation.arguments.inputs) {
    if (fs::exists(database_in(folder)) || !fs::exists(folder / "profile.json")) {
      const Results results = ResultsFile::read(database_in(folder));
      replace_file(folder / "summary.json", summary_json(results, results.verdicts()));
    }
    fmt::print("{}\n", build_report(invocation.program, folder).string());
  }
  return ExitStatus::done;
}

}  // namespace

Command report_command(const Program& program) {
  return {.name = "report",
          .summary = "Build summary.json and report.html again from stored results",
          .example = program.name + " report results",
          .inputs = {.value_name = "DIR",
                     .help = "The folders of sweeps or profiles",
                     .required = true},
          .run = run};
}

}  // namespace skytune
