#include "cli/commands/commands.h"
#include "cli/present.h"
#include "harness/store/results_file.h"

namespace skytune {
namespace {

ExitStatus run(const Invocation& invocation) {
  const std::vector<std::string>& sources = invocation.arguments.inputs;
  Results merged = ResultsFile::read(database_in(sources.front()));
  for (const std::string& source : sources) {
    const Results shard = ResultsFile::read(database_in(source));
    if (const auto change = merged.mismatch(shard))
      throw Error("{}: {} is not the same as in {}", source, *change, sources.front());
    merged.merge(shard);
  }
  merged.command_line = invocation.command_line;

  const ResultsFolder folder(invocation.text("output"));
  if (!invocation.has("overwrite")) folder.refuse_existing_outputs();
  // Written aside first, since the folder may be one of the sources.
  const std::filesystem::path aside = database_in(folder.scratch());
  {
    const ResultsFile written(aside, merged);
  }
  std::filesystem::rename(aside, folder.database());
  const ExitStatus status = present_sweep(merged, folder.path());
  present_report(invocation.program, folder.path());
  return status;
}

}  // namespace

Command merge_command(const Program& program) {
  return {
      .name = "merge",
      .summary = "Join the shards of a sweep; sweeping into the result then confirms its winner",
      .example = program.name + " merge shard-1 shard-2 -o results",
      .inputs = {.value_name = "DIR", .help = "The shards' folders", .required = true},
      .options = {{.name = "output",
                   .value_name = "DIR",
                   .help = "The folder for the results",
                   .required = true},
                  {.name = "overwrite", .help = "Discard what the folder holds"}},
      .run = run};
}

}  // namespace skytune
