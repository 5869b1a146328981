#include "harness/search/confirm.h"

#include <algorithm>
#include <cmath>

#include "harness/search/search.h"
#include "harness/search/ties.h"

namespace skytune {
namespace {

constexpr std::size_t most_fast_finalists = 4;
constexpr std::size_t most_confirming_runs = 30;
/// Sampling stops once no finalist is likely to be this much faster than the winner, in log time.
constexpr double close_enough = 0.03;

/// The fastest few of the search, the preferred one of its ties, and the default.
std::vector<std::size_t> finalists_of(const Ledger& ledger) {
  const Fit fit(ledger, ledger.searched());
  std::vector<std::size_t> finalists = fit.ranking();
  if (finalists.empty()) return finalists;
  const std::size_t fastest = finalists.front();
  std::erase_if(finalists,
                [&](std::size_t config) { return fit.gap(config, fastest, -2.5) > 0.01; });
  std::ranges::stable_sort(finalists, {},
                           [&](std::size_t config) { return fit.gap(config, fastest); });
  finalists.resize(std::min(finalists.size(), most_fast_finalists));

  const auto add = [&](std::size_t config) {
    if (ledger.fault_of(config) == nullptr &&
        std::ranges::find(finalists, config) == finalists.end())
      finalists.push_back(config);
  };
  add(winner_of(ledger, fit));
  if (const auto baseline = ledger.baseline ? ledger.find(*ledger.baseline) : std::nullopt)
    add(*baseline);
  return finalists;
}

std::size_t runs_in(const Fit& fit, std::size_t config) {
  return fit.has(config) ? fit.runs(config) : 0;
}

/// The finalists that need another sample.
std::vector<std::size_t> undecided(const Ledger& ledger) {
  std::vector<std::size_t> finalists = finalists_of(ledger);
  const Fit fit = confirming_fit(ledger);
  if (finalists.empty() || !is_confirmed(ledger)) return finalists;

  const std::size_t winner = winner_of(ledger, fit);
  std::erase_if(finalists, [&](std::size_t config) {
    return config == winner || fit.runs(config) >= most_confirming_runs ||
           fit.gap(winner, config, 1.65) < close_enough;
  });
  if (!finalists.empty()) finalists.push_back(winner);
  return finalists;
}

}  // namespace

Fit confirming_fit(const Ledger& ledger) {
  std::vector<Sample> samples;
  std::ranges::copy_if(ledger.fresh(), std::back_inserter(samples),
                       [](const Sample& sample) { return sample.phase == Phase::confirm; });
  return {ledger, samples};
}

bool is_confirmed(const Ledger& ledger) {
  const Fit fit = confirming_fit(ledger);
  const std::vector<std::size_t> finalists = finalists_of(ledger);
  return !finalists.empty() && std::ranges::all_of(finalists, [&](std::size_t config) {
    return runs_in(fit, config) >= least_confirming_runs;
  });
}

void confirm(Rounds& rounds) {
  while (true) {
    const std::vector<std::size_t> round = undecided(rounds.ledger());
    if (round.empty() || !rounds.run(round, Phase::confirm, rounds.budget_s())) return;
  }
}

}  // namespace skytune
