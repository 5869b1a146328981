#include "harness/store/report.h"

#include "cli/commands/commands.h"
#include "core/output_file.h"
#include "harness/history/series.h"
#include "harness/store/results_file.h"
#include "harness/store/summary.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

/// A folder that holds what the report is built from. A history file's is made in `spare`.
fs::path documents_of(const fs::path& source, const fs::path& spare) {
  if (!fs::is_directory(source)) {
    fs::create_directory(spare);
    replace_file(spare / "history.json", history_json(source, series_of(read_history(source))));
    return spare;
  }
  if (fs::exists(database_in(source))) {
    const Results results = ResultsFile::read(database_in(source));
    replace_file(source / "summary.json", summary_json(results, results.verdicts(), source));
  }
  return source;
}

ExitStatus run(const Invocation& invocation) {
  const ScratchFolder scratch = ScratchFolder::temporary();
  const std::vector<std::string>& sources = invocation.arguments.inputs;
  std::vector<fs::path> folders;
  folders.reserve(sources.size());
  for (const std::string& source : sources)
    folders.push_back(documents_of(source, scratch.path() / std::to_string(folders.size())));

  const auto build = [&](const std::vector<fs::path>& parts, const fs::path& page, bool overwrite) {
    build_report(invocation.program, parts, page, overwrite);
    if (page != "-") fmt::print("{}\n", page.string());
  };
  if (invocation.has("output")) {
    build(folders, invocation.text("output"), invocation.has("overwrite"));
    return ExitStatus::done;
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const fs::path source = sources[i];
    build({folders[i]},
          fs::is_directory(source) ? source / "report.html" : fs::path(sources[i] + ".html"), true);
  }
  return ExitStatus::done;
}

}  // namespace

Command report_command(const Program& program) {
  return {
      .name = "report",
      .summary = "Build an HTML report from stored results",
      .example = program.name + " report results history.db -o all.html",
      .inputs = {.value_name = "DIR|HISTORY_FILE",
                 .help = "Folders of sweeps, profiles or checks, and history files",
                 .required = true},
      .options = {{.name = "output",
                   .value_name = "FILE",
                   .help = "One page for all; by default DIR/report.html and HISTORY_FILE.html"},
                  {.name = "overwrite", .help = "Replace that page if it exists"}},
      .run = run};
}

}  // namespace skytune
