#include "harness/tuned/adopt.h"

#include <algorithm>

#include "harness/machine.h"
#include "harness/tuned/tuned_file.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

constexpr double least_gain = 1.02;

const Standing* standing_of(const Verdict& verdict, const KnobValues& knobs) {
  const auto found = std::ranges::find(verdict.standings, knobs, &Standing::knobs);
  return found == verdict.standings.end() || !found->ratio ? nullptr : &*found;
}

/// The problems of one class.
struct Contest {
  std::vector<const ProblemResults*> problems;
  std::vector<Verdict> verdicts;
};

/// A swept configuration with the sweep's values for the other knobs, less those without effect.
KnobValues in_full(const Workload& workload, const ProblemResults& problem, KnobValues knobs) {
  knobs.insert(problem.ledger.defaults.begin(), problem.ledger.defaults.end());
  return workload.knobs().active(knobs);
}

const Standing* incumbent_in(const Verdict& verdict, const ProblemResults& problem,
                             const Workload& workload, const KnobValues& in_force) {
  const KnobValues wanted = workload.knobs().active(in_force);
  for (const Standing& standing : verdict.standings) {
    if (standing.ratio && in_full(workload, problem, standing.knobs) == wanted) return &standing;
  }
  return nullptr;
}

/// Whether `candidate` is clearly slower than the incumbent, or unmeasured, on any problem.
bool loses_somewhere(const Contest& contest, const KnobValues& candidate,
                     const KnobValues& incumbent) {
  return std::ranges::any_of(contest.verdicts, [&](const Verdict& verdict) {
    const Standing* const ours = standing_of(verdict, candidate);
    const Standing* const theirs = standing_of(verdict, incumbent);
    return ours == nullptr || (theirs != nullptr &&
                               ours->ratio.value().value > least_gain * theirs->ratio.value().high);
  });
}

/// The finding says why, whether or not the knobs change.
TunedEntry decide(const Contest& contest, const Workload& workload, const Results& results,
                  const KnobValues& in_force) {
  TunedEntry entry{.knobs = in_force};
  for (std::size_t i = 0; i < contest.verdicts.size(); ++i) {
    const Verdict& verdict = contest.verdicts[i];
    const ProblemResults& problem = *contest.problems[i];
    const Standing* const incumbent = incumbent_in(verdict, problem, workload, in_force);
    if (incumbent == nullptr) {
      throw Error(
          "the sweep has no time for the default now in force ({}), so it cannot show a gain; add "
          "those values to its knobs",
          label_of(workload.knobs().active(in_force)));
    }
    const Standing& winner = *verdict.winner();
    const Ratio gain = incumbent->ratio.value();
    std::string finding = "adopted: a gain confirmed on fresh samples";
    if (results.too_busy()) {
      finding = "kept: the machine was too busy to trust";
    } else if (!verdict.confirmed) {
      finding = "kept: the budget ran out before a winner was confirmed";
    } else if (gain.low <= 1 || gain.value < least_gain) {
      finding = "kept: nothing was clearly faster";
    } else if (loses_somewhere(contest, winner.knobs, incumbent->knobs)) {
      finding = "kept: the winner of one problem loses on another of this class";
    }
    const bool adopted = finding.starts_with("adopted");
    const Standing& chosen = adopted ? winner : *incumbent;
    entry.evidence = {
        .finding = finding,
        .configurations = static_cast<std::size_t>(std::ranges::count_if(
            verdict.standings, [](const Standing& row) { return row.status != Status::untried; })),
        .runs = chosen.runs,
        .speedup = adopted ? gain : Ratio{},
        .median_s = chosen.usage.wall_s,
        .previous_median_s = incumbent->usage.wall_s,
        .peak_bytes = chosen.usage.peak_bytes,
        .previous_peak_bytes = incumbent->usage.peak_bytes,
        .input_bytes = problem.input_bytes};
    if (!adopted) continue;
    entry.knobs = in_full(workload, problem, winner.knobs);
    break;
  }
  return entry;
}

/// The entries that a run would use. A file that cannot be read has none.
std::vector<TunedEntry> usable_entries(const fs::path& file, const std::string& signature,
                                       const Workload& workload) {
  try {
    std::vector<TunedEntry> entries = read_tuned_file(file).entries;
    std::erase_if(entries, [&](const TunedEntry& entry) {
      return entry.key.workload != workload.name() || entry.signature != signature;
    });
    for (const TunedEntry& entry : entries) workload.knobs().complete(entry.knobs);
    return entries;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

std::vector<std::string> adopt(const Program& program, const Results& results,
                               const fs::path& file) {
  if (results.workload.empty())
    throw Error("only a built-in workload has defaults, and this sweep ran a command");
  const Workload& workload = program.workload(results.workload);
  const std::string signature = knob_signature(program, workload);
  if (results.knob_signature != signature)
    throw Error("the sweep is stale: it was run by {}", results.knob_signature);
  if (results.machine.at("machine") != machine_key())
    throw Error("the sweep was run on another kind of machine: {}", results.machine.at("machine"));

  std::map<std::string, Contest> contests;
  for (const ProblemResults& problem : results.problems) {
    contests[problem.problem_class].problems.push_back(&problem);
    contests[problem.problem_class].verdicts.push_back(judge(problem.ledger, results.raced));
  }
  const std::vector<TunedEntry> present = usable_entries(file, signature, workload);
  const KnobValues built_in = workload.knobs().defaults();
  std::vector<TunedEntry> entries;
  std::vector<std::string> lines;
  for (const auto& [problem_class, contest] : contests) {
    const TunedKey key{.machine = machine_key(),
                       .workload = workload.name(),
                       .problem_class = problem_class,
                       .cold = results.cold};
    const auto earlier = std::ranges::find(present, key, &TunedEntry::key);
    TunedEntry entry = decide(contest, workload, results,
                              earlier == present.end() ? KnobValues() : earlier->knobs);
    std::erase_if(entry.knobs, [&](const auto& knob) {
      return built_in.contains(knob.first) && built_in.at(knob.first) == knob.second;
    });
    entry.key = key;
    entry.signature = signature;
    entry.evidence.date = results.started;
    entry.evidence.host = results.machine.at("host");

    const bool adopted = entry.evidence.speedup.value > 1;
    lines.push_back(fmt::format(
        "{}, {} {} inputs: {} ({}{})", workload.name(), problem_class,
        results.cold ? "cold" : "warm",
        entry.knobs.empty() ? "built-in defaults" : label_of(entry.knobs), entry.evidence.finding,
        adopted ? fmt::format(", {:.2f} times as fast", entry.evidence.speedup.value) : ""));
    // An entry that stands keeps the evidence that chose it.
    if (adopted || earlier == present.end()) entries.push_back(entry);
  }
  store_tuned_entries(file, entries);
  return lines;
}

}  // namespace skytune
