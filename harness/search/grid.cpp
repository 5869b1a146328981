#include <algorithm>

#include "harness/search/search.h"

namespace skytune {
namespace {

void sample_evenly(Rounds& rounds, const std::vector<KnobValues>& configs, std::size_t count,
                   Phase phase, double until_s) {
  Ledger& ledger = rounds.ledger();
  std::map<std::size_t, std::size_t> runs;
  for (const Sample& sample : ledger.samples())
    runs[sample.config] += sample.phase == phase ? 1 : 0;
  for (std::size_t round = 0; round < count; ++round) {
    std::vector<std::size_t> due;
    for (const KnobValues& knobs : configs) {
      const std::size_t config = ledger.number_of(knobs);
      if (runs[config] <= round && ledger.fault_of(config) == nullptr) due.push_back(config);
    }
    if (!rounds.run(due, phase, until_s)) return;
  }
}

}  // namespace

void search_grid(Rounds& rounds, const Space& space, std::size_t count) {
  sample_evenly(rounds, space.listed(), count, Phase::search, search_share * rounds.budget_s());
}

void compare(Rounds& rounds, const std::vector<KnobValues>& configs, std::size_t count) {
  sample_evenly(rounds, configs, count, Phase::compare, rounds.budget_s());
}

}  // namespace skytune
