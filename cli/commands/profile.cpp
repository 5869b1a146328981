#include "cli/commands/commands.h"
#include "cli/present.h"
#include "core/progress.h"
#include "core/units.h"
#include "harness/interrupt.h"
#include "harness/measure/bench.h"
#include "harness/profile/profile_files.h"
#include "harness/tuned/defaults.h"

namespace skytune {
namespace {

KnobValues with_assignments(const Config& config, KnobValues knobs,
                            const std::vector<std::string>& assignments) {
  Choices<std::string> names;
  for (const auto& knob : config.space.defaults()) names.emplace_back(knob.first, knob.first);
  for (const std::string& assignment : assignments) {
    const auto [name, value] = parse_assignment(assignment);
    knobs[knobs.contains(name) ? name : choose("knob", name, names)] = value;
  }
  return config.workload != nullptr ? config.workload->knobs().complete(knobs) : knobs;
}

ExitStatus run(const Invocation& invocation) {
  const Program& program = invocation.program;
  const Config config =
      read_config(program, config_for(program, only_input(invocation, "workload or config")),
                  {.cold = invocation.has("cold")});
  Choices<const ProblemSpec*> problems;
  for (const ProblemSpec& problem : config.problems) problems.emplace_back(problem.name, &problem);
  const ProblemSpec& problem = invocation.has("problem")
                                   ? *choose("problem", invocation.text("problem"), problems)
                                   : config.problems.front();
  const double seconds = invocation.arguments.parse("duration", parse_duration);
  // Mistakes in these show before anything runs.
  for (const char* list : {"set", "versus"})
    with_assignments(config, config.space.defaults(), invocation.lists.at(list));

  catch_interrupts();
  const ResultsFolder folder(invocation.text("output"));
  if (!invocation.has("overwrite")) folder.refuse_existing_outputs();
  std::vector<ProfileSet> sets;
  {
    const ProgressBar bar;
    Bench bench(program, config, problem, folder.scratch());
    KnobValues defaults = config.space.defaults();
    if (config.workload != nullptr) {
      defaults = choose_knobs(program, *config.workload, bench.arguments(),
                              {.tuned = invocation.text("tuned"), .cold = config.cold})
                     .values;
    }
    std::vector<KnobValues> configs{with_assignments(config, defaults, invocation.lists.at("set"))};
    if (!invocation.lists.at("versus").empty())
      configs.push_back(with_assignments(config, configs.front(), invocation.lists.at("versus")));
    for (KnobValues& knobs : configs) {
      if (config.workload != nullptr) knobs = config.workload->knobs().active(knobs);
    }
    sets.push_back(profile_problem(config, bench, configs, seconds));
  }
  save_profiles(sets, config.subject(), invocation.command_line, folder.path());
  present_profiles(sets);
  present_report(program, folder.path());
  return ExitStatus::done;
}

}  // namespace

Command profile_command(const Program& program) {
  return {
      .name = "profile",
      .summary = "Show where one configuration's time and memory go",
      .example = program.name + " profile config.toml -o profile --versus threads=1",
      .inputs = {.value_name = "WORKLOAD|CONFIG",
                 .help = "A built-in workload, or a sweep's config",
                 .required = true},
      .options = {{.name = "output",
                   .value_name = "DIR",
                   .help = "The folder for the results",
                   .required = true},
                  {.name = "problem",
                   .value_name = "NAME",
                   .help = "Which of the config's problems; by default the first"},
                  {.name = "duration",
                   .value_name = "TIME",
                   .help = "How much work each CPU profile covers",
                   .default_value = fmt::format("{}s", usual_profile_s)},
                  {.name = "cold", .help = "Evict the inputs from the page cache before each run"},
                  {.name = "tuned",
                   .value_name = "FILE|none",
                   .help = "The tuned defaults to use, in place of this user's"},
                  {.name = "overwrite",
                   .help = "Replace the profile and report that the folder holds"}},
      .lists = {{.name = "set",
                 .value_name = "KNOB=VALUE",
                 .help = "Sets a knob; the others keep their defaults"},
                {.name = "versus",
                 .value_name = "KNOB=VALUE",
                 .help = "Also profile with this change, and show the difference"}},
      .run = run};
}

}  // namespace skytune
