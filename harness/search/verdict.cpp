#include "harness/search/verdict.h"

#include <algorithm>
#include <functional>

#include "harness/search/confirm.h"
#include "harness/search/statistics.h"
#include "harness/search/ties.h"

namespace skytune {
namespace {

template <class Item, class Field>
double median_of(const std::vector<const Item*>& items, const Field& field) {
  std::vector<double> values;
  values.reserve(items.size());
  for (const Item* item : items) values.push_back(std::invoke(field, *item));
  return median(values);
}

void summarise(const std::vector<const Sample*>& samples, Standing& standing) {
  Usage& usage = standing.usage;
  for (const auto field : {&Usage::wall_s, &Usage::cpu_s, &Usage::peak_bytes}) {
    usage.*field = median_of(samples, [&](const Sample& sample) { return sample.usage.*field; });
  }
  for (std::size_t i = 0; i < usage.counters.size(); ++i) {
    usage.counters[i] =
        median_of(samples, [&](const Sample& sample) { return sample.usage.counters[i]; });
  }
  for (const StageTime& first : samples.front()->stages) {
    std::vector<const StageTime*> times;
    for (const Sample* sample : samples) {
      const auto found = std::ranges::find(sample->stages, first.name, &StageTime::name);
      if (found != sample->stages.end()) times.push_back(&*found);
    }
    standing.stages.push_back({.name = first.name,
                               .wall_s = median_of(times, &StageTime::wall_s),
                               .cpu_s = median_of(times, &StageTime::cpu_s),
                               .busy_s = median_of(times, &StageTime::busy_s)});
  }
}

Status status_of(Outcome fault) {
  if (fault == Outcome::wrong) return Status::wrong;
  return fault == Outcome::failed ? Status::failed : Status::timeout;
}

}  // namespace

const Standing* Verdict::winner() const {
  return standings.empty() || !standings.front().ratio ? nullptr : &standings.front();
}

const Standing* Verdict::baseline() const {
  const auto found = std::ranges::find_if(standings, &Standing::is_default);
  return found == standings.end() || !found->ratio ? nullptr : &*found;
}

Verdict judge(const Ledger& ledger, bool raced) {
  const Fit overall(ledger, ledger.samples());
  const Fit fresh = confirming_fit(ledger);
  Verdict verdict{.confirmed = is_confirmed(ledger), .noise = overall.noise()};
  const auto is_finalist = [&](std::size_t config) {
    return verdict.confirmed && fresh.has(config);
  };
  const std::size_t winner =
      overall.ranking().empty() ? 0 : winner_of(ledger, verdict.confirmed ? fresh : overall);

  std::vector<std::vector<const Sample*>> samples(ledger.configs().size());
  for (const Sample& sample : ledger.samples()) {
    const bool is_fresh = &sample >= ledger.fresh().data() && sample.phase == Phase::confirm;
    if (is_fresh || !is_finalist(sample.config)) samples[sample.config].push_back(&sample);
  }
  for (std::size_t config = 0; config < ledger.configs().size(); ++config) {
    Standing standing{.knobs = ledger.configs()[config],
                      .is_default = ledger.configs()[config] == ledger.baseline};
    if (const Sample* fault = ledger.fault_of(config)) {
      standing.status = status_of(fault->outcome);
      standing.message = fault->message;
    } else if (overall.has(config)) {
      const Fit& fit = is_finalist(config) ? fresh : overall;
      standing.runs = overall.runs(config);
      standing.ratio = fit.ratio(config, winner);
      // With a run or two, nothing is known either way.
      standing.tied = config != winner && standing.runs >= 3 && is_tied(fit, config, winner, z95);
      standing.status = !raced || config == winner || standing.tied ? Status::ok : Status::dropped;
      summarise(samples[config], standing);
    }
    verdict.standings.push_back(standing);
  }
  std::ranges::stable_sort(verdict.standings, {}, [&](const Standing& standing) {
    if (!standing.ratio) return std::pair(static_cast<int>(standing.status), 0.0);
    return std::pair(0, standing.knobs == ledger.configs()[winner] ? 0 : standing.ratio->value);
  });
  return verdict;
}

std::optional<KnobValues> best_on_all(const std::vector<Verdict>& verdicts) {
  std::map<KnobValues, std::vector<double>> ratios;
  for (const Verdict& verdict : verdicts) {
    for (const Standing& standing : verdict.standings) {
      if (!standing.ratio) continue;
      // Each winner stands for its ties, whichever way the noise fell.
      const bool is_winner = &standing == verdict.winner();
      ratios[standing.knobs].push_back(is_winner ? 1 : std::max(standing.ratio->value, 1.001));
    }
  }
  std::erase_if(ratios, [&](const auto& entry) { return entry.second.size() < verdicts.size(); });
  if (ratios.empty()) return std::nullopt;
  return std::ranges::min_element(ratios, {},
                                  [](const auto& entry) { return std::ranges::max(entry.second); })
      ->first;
}

}  // namespace skytune
