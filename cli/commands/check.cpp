#include <ctime>

#include "cli/commands/commands.h"
#include "cli/present.h"
#include "cli/text_table.h"
#include "core/output_file.h"
#include "core/progress.h"
#include "core/units.h"
#include "harness/gate/outputs.h"
#include "harness/gate/programs.h"
#include "harness/gate/suite.h"
#include "harness/gate/wording.h"
#include "harness/history/series.h"
#include "harness/interrupt.h"
#include "harness/machine.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

GateOptions read_options(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  GateOptions options{.metric = choose("metric", invocation.text("metric"), metric_names),
                      .threshold = arguments.parse("threshold", parse_threshold),
                      .memory_threshold = std::nullopt,
                      .accept = invocation.lists.at("accept"),
                      .profile = invocation.has("profile")};
  if (lower_case(invocation.text("memory-threshold")) != "none")
    options.memory_threshold = arguments.parse("memory-threshold", parse_threshold);
  if (invocation.has("budget")) options.budget_s = budget_of(invocation);
  return options;
}

void check_form(const Invocation& invocation) {
  if (invocation.arguments.inputs.empty()) {
    if (!invocation.has("base") || !invocation.has("new") || invocation.has("base-ref"))
      throw Error("give --base and --new, or a suite file and --base-ref");
    return;
  }
  if (!invocation.has("base-ref")) throw Error("give the commit to compare with, as --base-ref");
  for (const char* option :
       {"base", "new", "gbench", "name", "verify", "tolerance", "timeout", "reset"}) {
    if (invocation.has(option))
      throw Error("--{} does not go with a suite, whose file says what to run", option);
  }
}

std::vector<GateCase> cases_from_commands(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  Config config;
  if (invocation.has("verify"))
    config.verification =
        Verification::by(choose("comparison", invocation.text("verify"), comparisons()));
  if (invocation.has("tolerance"))
    config.verification.tolerance = arguments.parse("tolerance", parse_fraction);
  if (invocation.has("timeout")) config.timeout_s = arguments.parse("timeout", parse_duration);
  if (invocation.has("reset")) config.reset = {arguments.parse("reset", split_command)};
  GateCase both = command_case(config, invocation.text("base"), invocation.text("new"));
  const std::string& name = invocation.text("name");
  if (invocation.has("gbench"))
    return benchmark_cases(invocation.program, both, name.empty() ? "" : name + "/");
  both.name = name.empty() ? "command" : name;
  return {both};
}

void print_results(const GateResults& results) {
  TextTable table(table_headings());
  for (const CaseResult& result : results.cases) table.add(table_row(result, results.metric));
  table.print();
  fmt::print("\n");
  for (const CaseResult& result : results.cases) {
    if (result.finding != Finding::no_regression)
      fmt::print("{}\n", printable(result.name + ": " + result.message));
  }
  fmt::print("{}\n", results.headline());
}

void save_results(const GateResults& results, const ResultsFolder& folder) {
  folder.remove_outputs();
  replace_file(folder.path() / "check.json", check_json(results));
  replace_file(folder.path() / "junit.xml", junit_xml(results));
  replace_file(folder.path() / "summary.md", markdown_summary(results));
}

ExitStatus run(const Invocation& invocation) {
  const Program& program = invocation.program;
  const GateOptions options = read_options(invocation);
  check_form(invocation);
  catch_interrupts();
  GateResults results{.base = Revision{.label = invocation.text("base")},
                      .candidate = Revision{.label = invocation.text("new")},
                      .metric = options.metric,
                      .command_line = invocation.command_line,
                      .started = utc_now(),
                      .machine = describe_machine()};
  std::optional<Suite> suite;
  if (invocation.has("base-ref")) {
    suite.emplace(program, only_input(invocation, "suite"), invocation.text("base-ref"));
    results.base = suite->base();
    results.candidate = suite->candidate();
  }

  // Whatever can be refused is refused before the minutes of measuring.
  const std::string& history = invocation.text("history");
  std::optional<Commit> commit;
  if (!history.empty()) {
    commit = Commit::find(program, suite ? suite->root() : ".", invocation.text("commit"),
                          static_cast<double>(std::time(nullptr)));
    if (fs::exists(history)) append_to_history(history, {});
    if (!fs::is_directory(fs::absolute(history).parent_path()))
      throw Error("{}: its folder does not exist", history);
  }
  std::optional<ResultsFolder> folder;
  if (invocation.has("output")) folder.emplace(invocation.text("output"));
  if (folder && !invocation.has("overwrite")) folder->refuse_existing_outputs();
  {
    const ProgressBar bar;
    const ScratchFolder scratch =
        folder ? ScratchFolder(folder->scratch() / "gate") : ScratchFolder::temporary();
    results.cases = run_gate(program, suite ? suite->build() : cases_from_commands(invocation),
                             options, scratch.path());
  }

  print_results(results);
  if (folder) save_results(results, *folder);
  if (commit) {
    append_to_history(history, points_from(results, *commit));
    if (commit->dirty)
      notice(
          "Tracked files differ from HEAD, so the history keeps these results out of its series.");
    if (folder)
      replace_file(folder->path() / "history.json",
                   history_json(history, series_of(read_history(history))));
  }
  if (folder) present_report(program, folder->path());
  return results.status();
}

}  // namespace

Command check_command(const Program& program) {
  return {
      .name = "check",
      .summary = "Fail if the new build is slower, larger in memory, or gives another answer",
      .example = program.name + " check --base './old input.txt' --new './new input.txt' -o gate",
      .inputs = Option{.value_name = "SUITE",
                       .help = "A TOML file of cases, to run here and at --base-ref"},
      .options = {{.name = "base", .value_name = "COMMAND", .help = "The command to compare with"},
                  {.name = "new", .value_name = "COMMAND", .help = "The command on trial"},
                  {.name = "gbench",
                   .help = "The two are Google Benchmark programs; each benchmark is a case"},
                  {.name = "base-ref",
                   .value_name = "GIT_REF",
                   .help = "The commit to compare this checkout with"},
                  {.name = "threshold",
                   .value_name = "SHARE",
                   .help = "The smallest slowdown that must be caught",
                   .default_value = "5%"},
                  {.name = "memory-threshold",
                   .value_name = "SHARE|none",
                   .help = "The same for peak memory",
                   .default_value = "10%"},
                  {.name = "budget",
                   .value_name = "TIME",
                   .help = "For each case; by default 60s, or as long as a slow case needs"},
                  {.name = "metric",
                   .value_name = "time|instructions",
                   .help = "Instructions are counted by valgrind, on one thread",
                   .default_value = "time"},
                  {.name = "name",
                   .value_name = "NAME",
                   .help = "The name of the two commands' case; by default 'command'"},
                  {.name = "verify",
                   .value_name = "HOW",
                   .help =
                       "How their answers are compared: " + join(names_of(comparisons()), ", ")},
                  {.name = "tolerance",
                   .value_name = "SHARE",
                   .help = "How far the floats in their answers may differ"},
                  {.name = "reset",
                   .value_name = "COMMAND",
                   .help = "Runs before each of their runs, untimed"},
                  {.name = "timeout",
                   .value_name = "TIME",
                   .help = "For one of their runs; by default 1h"},
                  {.name = "profile",
                   .help = "Profile any case that regresses, as built-in workloads always are"},
                  {.name = "history",
                   .value_name = "FILE",
                   .help = "Append the results to this SQLite file"},
                  {.name = "commit",
                   .value_name = "REF",
                   .help = "What to file them under there; by default HEAD"},
                  {.name = "output",
                   .value_name = "DIR",
                   .help = "For check.json, junit.xml, summary.md and report.html"},
                  {.name = "overwrite", .help = "Replace the results that the folder holds"}},
      .lists = {{.name = "accept",
                 .value_name = "CASE",
                 .help = "The change in this case is intended"}},
      .run = run};
}

}  // namespace skytune
