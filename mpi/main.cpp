#include <fcntl.h>

#include <chrono>
#include <thread>

#include "cli/tools/tools.h"
#include "core/descriptor.h"
#include "jobs/group/job.h"
#include "jobs/match/job.h"
#include "jobs/skymap/job.h"
#include "mpi/mpi_team.h"

namespace skytune {
namespace {

/// `errors` is the rank's own standard error.
Command on_team(Command command, const Team& team, int errors) {
  // All ranks must plan alike, and what was tuned for one process does not suit a share of it.
  std::erase_if(command.options, [](const Option& option) { return option.name == "tuned"; });
  command.example = "mpirun -n 4 skytune-mpi" + command.example.substr(command.example.find(' '));
  command.run = [&team, errors, run = command.run](Invocation invocation) {
    invocation.arguments.options["tuned"] = "none";
    try {
      if (team.size() > 1 && std::ranges::count(invocation.arguments.inputs, "-") > 0)
        throw Error("standard input reaches only one rank; name a file");
      return run(invocation);
    } catch (const std::exception& failure) {
      // A fault that all ranks meet is then told once, by the first.
      if (!team.leads()) std::this_thread::sleep_for(std::chrono::milliseconds(500));
      write_all(errors,
                fmt::format("skytune-mpi: rank {}: {}\n", team.member(), message_of(failure)));
      MpiTeam::abort(static_cast<int>(ExitStatus::bad_input));
    }
  };
  return command;
}

}  // namespace
}  // namespace skytune

int main(int count, char** arguments) {
  using namespace skytune;
  MpiTeam team;
  Team::join(team);
  // Every rank has the same notices and the same --help, so only the first is heard.
  const Descriptor errors(dup(STDERR_FILENO));
  if (!team.leads()) {
    const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere.get(), stream);
  }
  const Program program{.name = "skytune-mpi",
                        .version = SKYTUNE_VERSION,
                        .summary = "Runs skytune's long jobs on the ranks that mpirun starts."};
  std::vector commands{table_command(match_job()), table_command(group_job()),
                       table_command(skymap_job()), stats_command()};
  for (Command& command : commands) command = on_team(command, team, errors.get());
  return run_commands(count, arguments, program, commands);
}
