#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/present.h"
#include "core/progress.h"
#include "core/units.h"
#include "harness/interrupt.h"
#include "harness/profile/profile_files.h"
#include "harness/store/summary.h"

namespace skytune {
namespace {

/// "2/8" is the second of eight.
void read_shard(const std::string& text, SweepOptions& options) {
  const std::vector<std::string> parts = split(text, '/');
  if (parts.size() != 2) throw Error("expected I/N, such as 2/8, not '{}'", text);
  const std::uint64_t index = parse_count(parts[0]);
  const std::uint64_t count = parse_count(parts[1]);
  if (index < 1 || index > count) throw Error("I must be from 1 to N in '{}'", text);
  options.shard = index - 1;
  options.shards = count;
}

SweepOptions read_options(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  SweepOptions options{.race = arguments.parse(
                           "search",
                           [](const std::string& word) {
                             return choose<bool>("search", word, {{"race", true}, {"grid", false}});
                           }),
                       .rounds = arguments.parse("rounds", parse_count),
                       .budget_s = budget_of(invocation),
                       .seed = arguments.parse("seed", parse_count),
                       .overwrite = invocation.has("overwrite"),
                       .tuned = invocation.has("tuned") ? invocation.text("tuned") : "none",
                       .command_line = invocation.command_line};
  if (options.rounds == 0) throw Error("rounds: must be at least 1");
  if (invocation.has("shard"))
    at_place("shard", [&] { read_shard(invocation.text("shard"), options); });
  return options;
}

void print_plan(const Program& program, const Config& config, const SweepOptions& options) {
  Space space = config.space;
  space.keep_shard(options.shard, options.shards);
  const std::string combinations = fmt::format("{:.6g} combinations of {}", space.combinations(),
                                               counted(space.knobs().size(), "knob"));
  fmt::print(
      "{}, on {}\n",
      space.is_listed()
          ? fmt::format("{} from {}", counted(space.listed().size(), "configuration"), combinations)
          : combinations + ", too many to list",
      counted(config.problems.size(), "problem"));
  std::fflush(stdout);
  fmt::print("A {} would take about {}\n",
             options.race ? "race" : "grid of " + counted(options.rounds, "round"),
             format_duration(estimate_sweep(program, config, options)));
}

/// Each step against the one before.
std::vector<ProfileSet> profile_steps(const Config& config, Bench& bench,
                                      const std::vector<Rung>& rungs) {
  std::vector<KnobValues> last_first;
  for (const Rung& rung : rungs)
    last_first.insert(last_first.begin(), config.space.complete(rung.knobs));
  const ProfileSet all = profile_problem(config, bench, last_first, usual_profile_s);
  std::vector<ProfileSet> sets;
  for (const Rung& rung : rungs) {
    const auto own = all.profiles.end() - 1 - std::ssize(sets);
    sets.push_back(
        {.problem = fmt::format("{}{}step {}: {}", all.problem, all.problem.empty() ? "" : ", ",
                                sets.size() + 1, rung.name),
         .profiles = {own, own + (sets.empty() ? 1 : 2)}});
  }
  sets.back().scaling = all.scaling;
  return sets;
}

/// The winner, against the default or else the slowest, which shows most plainly why it wins.
std::vector<ProfileSet> profile_winners(const Program& program, const Config& config,
                                        const Results& results, const ResultsFolder& folder) {
  const ProgressBar bar;
  std::vector<ProfileSet> sets;
  const std::vector<Verdict> verdicts = results.verdicts();
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const Standing* const winner = verdicts[i].winner();
    if (winner == nullptr) continue;
    const Standing* other = verdicts[i].baseline();
    if (other == nullptr || other == winner) {
      other = &*std::prev(std::ranges::find_if(verdicts[i].standings,
                                               [](const Standing& row) { return !row.ratio; }));
    }
    std::vector<KnobValues> configs{winner->knobs};
    if (other != winner) configs.push_back(other->knobs);
    const KnobValues& defaults = results.problems[i].ledger.defaults;
    for (KnobValues& knobs : configs) knobs.insert(defaults.begin(), defaults.end());
    const ScratchFolder scratch(folder.scratch() / std::to_string(i));
    Bench bench(program, config, config.problems[i], scratch.path());
    if (config.ladder.empty()) {
      sets.push_back(profile_problem(config, bench, configs, usual_profile_s));
    } else {
      std::ranges::move(
          profile_steps(config, bench, rungs_of(config.ladder, results.problems[i].ledger)),
          std::back_inserter(sets));
    }
  }
  return sets;
}

ExitStatus run(const Invocation& invocation) {
  const Program& program = invocation.program;
  SweepOptions options = read_options(invocation);
  const Config config =
      read_config(program, config_for(program, only_input(invocation, "config")),
                  {.sets = invocation.lists.at("set"), .cold = invocation.has("cold")});
  if (!config.ladder.empty()) options.race = false;
  if (!options.race && !config.space.is_listed()) {
    throw Error(
        "{}: {:.3g} combinations are too many for a grid, whose limit is {:.0f}; use --search race",
        config.file.string(), config.space.combinations(), Space::most_listed);
  }
  catch_interrupts();
  if (invocation.has("dry-run")) {
    print_plan(program, config, options);
    return ExitStatus::done;
  }
  if (!invocation.has("output")) throw Error("give a folder for the results with -o");

  const ResultsFolder folder(invocation.text("output"));
  const Results results = run_sweep(program, config, options, folder);
  const ExitStatus status = present_sweep(results, folder.path());
  if (invocation.has("profile") || !config.ladder.empty()) {
    const std::vector<ProfileSet> sets = profile_winners(program, config, results, folder);
    save_profiles(sets, config.subject(), invocation.command_line, folder.path());
    fmt::print("\n");
    if (config.ladder.empty()) present_profiles(sets);
  }
  present_report(program, folder.path());
  return status;
}

}  // namespace

Command sweep_command(const Program& program) {
  return {
      .name = "sweep",
      .summary = "Find the fastest configuration that gives the right answer",
      .example = program.name + " sweep config.toml -o results --set threads=1,2",
      .inputs = {.value_name = "CONFIG",
                 .help = "A TOML file, or the name of a shipped one",
                 .required = true},
      .options = {{.name = "output",
                   .value_name = "DIR",
                   .help = "The folder for the results; the same sweep there is resumed"},
                  {.name = "search",
                   .value_name = "race|grid",
                   .help = "A race drops the slow early; a grid runs everything",
                   .default_value = "race"},
                  {.name = "budget",
                   .value_name = "TIME",
                   .help = "Stop after this much sampling, such as 5m; without it a race stops "
                           "once it has settled"},
                  {.name = "rounds",
                   .value_name = "N",
                   .help = "Samples of each configuration in a grid",
                   .default_value = "3"},
                  {.name = "cold",
                   .help = "Evict the inputs from the page cache before each sample"},
                  {.name = "profile",
                   .help = "Profile the winner, and show how it differs from the default"},
                  {.name = "dry-run",
                   .help = "Count the configurations, and estimate the time from a run of three"},
                  {.name = "shard",
                   .value_name = "I/N",
                   .help = "Run only the I-th of N parts, counting from 1; see merge"},
                  {.name = "seed",
                   .value_name = "N",
                   .help = "For the order of the samples",
                   .default_value = "1"},
                  {.name = "tuned",
                   .value_name = "FILE|none",
                   .help = "Start from the defaults tuned in this file, not the built-in ones"},
                  {.name = "overwrite", .help = "Discard what the folder holds"}},
      .lists = {{.name = "set",
                 .value_name = "KNOB=V1,V2",
                 .help = "Sweep these values of a knob, in place of the config's"}},
      .run = run};
}

}  // namespace skytune
