#include "harness/store/results.h"

#include <algorithm>
#include <set>

namespace skytune {
namespace {

/// `seen` holds start times, which tell a sample that comes twice, as when a merge is merged again.
void copy_samples(const Ledger& from, Ledger& to, std::set<double>& seen) {
  for (const KnobValues& knobs : from.configs()) to.number_of(knobs);
  const std::size_t first_round = to.next_round();
  for (Sample sample : from.samples()) {
    if (!seen.insert(sample.started).second) continue;
    sample.config = to.number_of(from.configs()[sample.config]);
    sample.round += first_round;
    sample.phase = Phase::search;
    to.add(sample);
  }
}

}  // namespace

std::vector<Verdict> Results::verdicts() const {
  std::vector<Verdict> all;
  all.reserve(problems.size());
  for (const ProblemResults& problem : problems) all.push_back(judge(problem.ledger, raced));
  return all;
}

double Results::foreign_load() const {
  double foreign_s = 0;
  // The kernel counts in steps of 10 ms, so a very short sweep is given the benefit of the doubt.
  double elapsed_s = 0.5;
  for (const ProblemResults& problem : problems) {
    for (const Sample& sample : problem.ledger.samples()) {
      foreign_s += sample.foreign_cpu_s;
      elapsed_s += sample.cost_s;
    }
  }
  return std::max(foreign_s / elapsed_s / to_number(machine.at("usable cores")).value_or(1), 0.0);
}

bool Results::too_busy() const { return foreign_load() > 0.15; }

std::optional<std::string> Results::mismatch(const Results& other) const {
  if (problems.size() != other.problems.size()) return "the config";
  for (std::size_t i = 0; i < problems.size(); ++i) {
    Facts ours = problems[i].fingerprints;
    Facts theirs = other.problems[i].fingerprints;
    if (ours["the config"] != theirs["the config"]) return "the config";
    for (const Facts* facts : {&problems[i].fingerprints, &other.problems[i].fingerprints}) {
      for (const auto& fact : *facts) {
        if (ours[fact.first] != theirs[fact.first]) return fact.first;
      }
    }
  }
  return std::nullopt;
}

void Results::merge(const Results& other) {
  for (std::size_t i = 0; i < problems.size(); ++i) {
    Ledger merged;
    merged.defaults = problems[i].ledger.defaults;
    merged.baseline = problems[i].ledger.baseline;
    std::set<double> seen;
    copy_samples(problems[i].ledger, merged, seen);
    copy_samples(other.problems[i].ledger, merged, seen);
    problems[i].ledger = merged;
  }
}

}  // namespace skytune
