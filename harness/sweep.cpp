#include "harness/sweep.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "core/progress.h"
#include "harness/machine.h"
#include "harness/measure/bench.h"
#include "harness/measure/fingerprint.h"
#include "harness/search/confirm.h"
#include "harness/search/search.h"
#include "harness/store/results_file.h"
#include "harness/tuned/defaults.h"
#include "harness/tuned/tuned_file.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

/// Samples that one problem is likely to need, for progress and estimates.
double expected_samples(const Space& space, const SweepOptions& options) {
  const double configs =
      space.is_listed() ? static_cast<double>(space.listed().size()) : space.combinations();
  const double confirming = std::min(configs, 4.0) * least_confirming_runs;
  if (!options.race) return configs * static_cast<double>(options.rounds) + confirming;
  return 2.5 * std::min(configs, 16.0 * static_cast<double>(
                                            std::max<std::size_t>(space.knobs().size(), 3))) +
         confirming;
}

/// Tuned defaults depend on the class of a problem, so each problem has a space of its own.
Space space_for(const Program& program, const Config& config, const SweepOptions& options,
                const Bench& bench) {
  Space space = config.space;
  if (config.workload != nullptr && (options.tuned != "none" || options.include_defaults)) {
    const ChosenKnobs defaults = choose_knobs(program, *config.workload, bench.arguments(),
                                              {.tuned = options.tuned, .cold = config.cold});
    space = space.with_defaults(defaults.values, options.include_defaults);
  }
  space.keep_shard(options.shard, options.shards);
  return space;
}

Results describe(const Program& program, const Config& config, const SweepOptions& options,
                 const std::deque<Bench>& benches, const std::vector<Space>& spaces) {
  const Workload* const workload = config.workload;
  Results results{.workload = workload != nullptr ? workload->name() : "",
                  .command = config.command,
                  .environment = config.environment,
                  .ladder = config.ladder,
                  .program = fmt::format("{} {}", program.name, program.version),
                  .knob_signature = workload != nullptr ? knob_signature(program, *workload) : "",
                  .command_line = options.command_line,
                  .started = utc_now(),
                  .raced = options.race,
                  .cold = config.cold,
                  .verified = workload != nullptr || !config.answer_files().empty(),
                  .machine = describe_machine()};
  for (std::size_t i = 0; i < benches.size(); ++i) {
    const Arguments& arguments = benches[i].arguments();
    ProblemResults problem{
        .name = config.problems[i].name,
        .problem_class = workload != nullptr ? workload->problem_class(arguments) : "",
        .input_bytes = arguments.input_bytes(),
        .fingerprints = benches[i].fingerprints()};
    problem.fingerprints["the config"] =
        hash_of_text(config.canonical + label_of(spaces[i].defaults()));
    problem.fingerprints["the machine"] =
        fmt::format("{}; {} usable", machine_key(), results.machine["usable cores"]);
    problem.ledger.defaults = spaces[i].defaults();
    problem.ledger.baseline = spaces[i].baseline();
    results.problems.push_back(problem);
  }
  return results;
}

/// Takes over the samples that the folder holds. Returns false if it holds none.
bool resume(Results& results, const ResultsFolder& folder) {
  // A kill before the first commit leaves an empty file.
  if (fs::exists(folder.database()) && fs::is_empty(folder.database())) folder.remove_outputs();
  if (!fs::exists(folder.database())) {
    folder.refuse_existing_outputs();
    return false;
  }
  Results earlier = ResultsFile::read(folder.database());
  if (const auto change = results.mismatch(earlier)) {
    throw Error(
        "{}: {} has changed since the sweep there was run; use another folder, or pass --overwrite "
        "to start again",
        folder.path().string(), *change);
  }
  std::size_t samples = 0;
  for (const ProblemResults& problem : earlier.problems) samples += problem.ledger.samples().size();
  notice(fmt::format("Resuming from {} in {}", counted(samples, "sample"), folder.path().string()));
  results.started = earlier.started;
  results.problems = std::move(earlier.problems);
  return true;
}

class Sweep {
 public:
  Sweep(const std::vector<Space>& spaces, const SweepOptions& options, std::deque<Bench>& benches,
        Results& results, const fs::path& database)
      : spaces_(spaces),
        options_(options),
        benches_(benches),
        results_(results),
        file_(database, results) {}

  void run() {
    const std::size_t count = benches_.size();
    // With several problems, a tenth of the budget is kept for running each winner on the others.
    const double share_s = options_.budget_s / static_cast<double>(count);
    for (std::size_t i = 0; i < count; ++i) {
      Rounds rounds = rounds_for(i, count == 1 ? share_s : 0.9 * share_s);
      if (options_.race) {
        search_race(rounds, spaces_[i]);
      } else {
        search_grid(rounds, spaces_[i], options_.rounds);
      }
      if (options_.shards == 1) confirm(rounds);
    }
    if (count == 1 || options_.shards > 1) return;

    std::set<KnobValues> winners;
    for (const Verdict& verdict : results_.verdicts()) {
      if (verdict.winner() != nullptr) winners.insert(verdict.winner()->knobs);
    }
    for (std::size_t i = 0; i < count && winners.size() > 1; ++i) {
      Rounds rounds = rounds_for(i, share_s);
      compare(rounds, {winners.begin(), winners.end()}, 3);
    }
  }

 private:
  Rounds rounds_for(std::size_t problem, double budget_s) {
    const auto measure = [this, problem](const KnobValues& knobs, double limit_s) {
      show_progress(problem, knobs);
      return benches_[problem].measure(spaces_[problem].complete(knobs), {.limit_s = limit_s});
    };
    return {results_.problems[problem].ledger, measure,
            [this](const Sample&) { file_.update(results_); }, budget_s, options_.seed};
  }

  void show_progress(std::size_t problem, const KnobValues& knobs) const {
    const auto samples = static_cast<double>(results_.problems[problem].ledger.samples().size());
    const double done = std::min(samples / expected_samples(spaces_[problem], options_), 0.97);
    std::vector<std::string> values;
    for (const auto& knob : knobs) values.push_back(knob.second);
    ProgressBar::show(fmt::format("sample {}: {}", samples + 1, join(values, " ")),
                      (static_cast<double>(problem) + done) / static_cast<double>(benches_.size()));
  }

  const std::vector<Space>& spaces_;
  const SweepOptions& options_;
  std::deque<Bench>& benches_;
  Results& results_;
  ResultsFile file_;
};

}  // namespace

Results run_sweep(const Program& program, const Config& config, const SweepOptions& options,
                  const ResultsFolder& folder) {
  const ProgressBar bar;
  ProgressBar::show("setting up", 0);
  std::deque<Bench> benches;
  std::vector<Space> spaces;
  for (const ProblemSpec& problem : config.problems) {
    benches.emplace_back(program, config, problem,
                         folder.scratch() / std::to_string(benches.size()));
    spaces.push_back(space_for(program, config, options, benches.back()));
  }
  Results results = describe(program, config, options, benches, spaces);
  if (options.overwrite || !resume(results, folder)) {
    // Bad input shows here, before anything in the folder has been touched.
    ProgressBar::show("running the reference", 0);
    for (std::size_t i = 0; i < benches.size(); ++i) {
      results.problems[i].reference = benches[i].reference().knobs;
      results.problems[i].answer = benches[i].reference().description;
    }
    folder.remove_outputs();
  }
  for (std::size_t i = 0; i < spaces.size(); ++i) {
    for (const KnobValues& knobs : spaces[i].listed()) results.problems[i].ledger.number_of(knobs);
  }
  Sweep(spaces, options, benches, results, folder.database()).run();
  return results;
}

double estimate_sweep(const Program& program, const Config& config, const SweepOptions& options) {
  double total_s = 0;
  for (const ProblemSpec& problem : config.problems) {
    const ScratchFolder scratch = ScratchFolder::temporary();
    Bench bench(program, config, problem, scratch.path());
    std::mt19937_64 random(options.seed);
    const Space space = space_for(program, config, options, bench);
    const std::vector<KnobValues> probes = space.draw(3, random);
    double cost_s = 0;
    for (const KnobValues& knobs : probes)
      cost_s += bench.measure(space.complete(knobs), {.limit_s = 20, .verify = false}).cost_s;
    total_s += cost_s / static_cast<double>(probes.size()) * expected_samples(space, options);
  }
  return std::min(total_s, options.budget_s);
}

}  // namespace skytune
