#include "harness/history/history.h"

#include <ctime>

#include "cli/commands/commands.h"
#include "cli/text_table.h"
#include "core/progress.h"
#include "harness/gate/google_benchmark.h"
#include "harness/gate/wording.h"
#include "harness/history/series.h"
#include "harness/machine.h"

namespace skytune {
namespace {

/// Seconds since 1970, from a date as Google Benchmark writes it, or else now.
double time_of(std::string date) {
  std::tm parts{};
  if (date.size() > 10) date[10] = 'T';
  const char* const zone = strptime(date.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (zone == nullptr) return static_cast<double>(std::time(nullptr));
  strptime(zone, "%z", &parts);
  const long offset_s = parts.tm_gmtoff;
  return static_cast<double>(timegm(&parts) - offset_s);
}

void import_results(const Invocation& invocation, const std::string& history) {
  std::vector<HistoryPoint> points;
  for (const std::string& source : invocation.lists.at("import")) {
    const BenchmarkFile file = read_benchmark_file(source);
    const Commit commit =
        Commit::find(invocation.program, ".", invocation.text("commit"), time_of(file.date));
    for (const BenchmarkRun& run : file.runs) {
      if (!run.problem.empty()) {
        notice(printable(fmt::format("{}: {} is left out: {}", source, run.name, run.problem)));
        continue;
      }
      points.push_back(
          {.commit = commit,
           .machine = invocation.has("machine") ? invocation.text("machine") : machine_key(),
           .name = run.name,
           .metric = "time",
           .value = run.seconds});
    }
  }
  append_to_history(history, points);
  notice(fmt::format("Added {} to {}", counted(points.size(), "point"), history));
}

void print_steps(const std::vector<Series>& all) {
  std::map<std::string, std::vector<const Series*>> by_machine;
  for (const Series& series : all) by_machine[series.machine].push_back(&series);
  if (all.empty()) fmt::print("No measurements of a clean commit yet.\n");
  for (const auto& [machine, list] : by_machine) {
    TextTable table({"case", "metric", ">change", "commits", "evidence"});
    std::size_t commits = 0;
    std::size_t steps = 0;
    for (const Series* series : list) {
      commits = std::max(commits, series->points.size());
      steps += series->steps.size();
      for (const Step& step : series->steps)
        table.add({series->name, series->metric, format_change(step.ratio), step.range(),
                   step.evidence_in_words()});
    }
    fmt::print("{}: {} in {} series over {}\n", printable(machine), counted(steps, "step"),
               list.size(), counted(commits, "commit"));
    if (steps > 0) table.print();
  }
}

ExitStatus run(const Invocation& invocation) {
  const std::string& file = only_input(invocation, "history file");
  if (!invocation.lists.at("import").empty()) {
    import_results(invocation, file);
  } else if (invocation.has("commit") || invocation.has("machine")) {
    throw Error("--commit and --machine go with --import");
  }
  const std::vector<Series> all = series_of(read_history(file));
  if (invocation.has("json")) {
    fmt::print("{}", history_json(file, all));
  } else {
    print_steps(all);
  }
  return ExitStatus::done;
}

}  // namespace

Command history_command(const Program& program) {
  return {.name = "history",
          .summary = "List the steps in a history file, or import Google Benchmark's JSON into it",
          .example = program.name + " history history.db --import results.json --commit v1.2",
          .inputs = {.value_name = "FILE", .help = "As check --history keeps it", .required = true},
          .options = {{.name = "commit",
                       .value_name = "REF",
                       .help = "What the imported results are of; by default HEAD"},
                      {.name = "machine",
                       .value_name = "NAME",
                       .help = "Where they were measured; by default this machine"},
                      {.name = "json", .help = "Print every series as JSON"}},
          .lists = {{.name = "import",
                     .value_name = "JSON",
                     .help = "A file that --benchmark_out wrote"}},
          .run = run};
}

}  // namespace skytune
