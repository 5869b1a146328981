#include "harness/search/explorer.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "harness/search/knob_model.h"

namespace skytune {
namespace {

constexpr std::size_t newcomers_per_round = 8;
constexpr std::size_t opening_picks = 3;
/// A knob with up to this many values has each of them tried.
constexpr std::size_t few_values = 8;
/// A neighbour of the leader is left to last if its value is known to cost this much, in log time.
constexpr double known_loss = 0.25;
/// Any other configuration is tried if it is predicted to gain this much.
constexpr double worthwhile_gain = 0.03;

/// Every value of a knob with few. Of many numbers, those 1, 2, 4, ... places away, and the ends.
std::vector<std::string> values_to_step_to(const SweptKnob& knob, const std::string& present) {
  const std::vector<std::string> ordered = numeric_order(knob);
  if (ordered.size() <= few_values) return knob.values;
  const auto place =
      static_cast<std::size_t>(std::ranges::find(ordered, present) - ordered.begin());
  std::vector<std::string> values{ordered.front(), ordered.back()};
  for (std::size_t step = 1; step < ordered.size(); step *= 2) {
    if (place >= step) values.push_back(ordered[place - step]);
    if (place + step < ordered.size()) values.push_back(ordered[place + step]);
  }
  return values;
}

class Picks {
 public:
  explicit Picks(const Ledger& ledger) : ledger_(ledger) {}

  /// Takes untried candidates in order, up to `most` of them or until the round is full.
  void take(const std::vector<KnobValues>& candidates, std::size_t most = newcomers_per_round) {
    const std::size_t limit = std::min(chosen.size() + most, newcomers_per_round);
    for (const KnobValues& config : candidates) {
      if (chosen.size() >= limit) return;
      if (!ledger_.is_tried(config) && std::ranges::find(chosen, config) == chosen.end())
        chosen.push_back(config);
    }
  }

  std::vector<KnobValues> chosen;

 private:
  const Ledger& ledger_;
};

/// Those that differ from the leader in one knob.
std::vector<KnobValues> neighbours_of(const Space& space, const KnobValues& leader) {
  std::vector<KnobValues> neighbours;
  const KnobValues present = space.complete(leader);
  for (const SweptKnob& knob : space.knobs()) {
    for (const std::string& value : values_to_step_to(knob, present.at(knob.name))) {
      const std::optional<KnobValues> config = space.changed(leader, knob.name, value);
      if (config && *config != leader) neighbours.push_back(*config);
    }
  }
  return neighbours;
}

/// How many configurations were first tried after one as good as the leader had been found.
/// On a noisy plateau the lead keeps changing hands, and each new leader has new neighbours.
std::size_t tried_without_gain(const Ledger& ledger, const Fit& fit, std::size_t leader) {
  std::set<std::size_t> seen;
  std::size_t before_plateau = 0;
  for (const Sample& sample : ledger.searched()) {
    seen.insert(sample.config);
    if (before_plateau == 0 && fit.has(sample.config) &&
        fit.gap(sample.config, leader) < worthwhile_gain)
      before_plateau = seen.size();
  }
  return seen.size() - before_plateau;
}

/// The leader with each knob in turn moved to the value that the model likes best.
KnobValues predicted_best(const Space& space, const KnobModel& model, KnobValues config) {
  for (const SweptKnob& knob : space.knobs()) {
    const auto effect = [&](const std::string& value) { return model.effect(knob.name, value); };
    const auto moved =
        space.changed(config, knob.name, *std::ranges::min_element(knob.values, {}, effect));
    if (moved && model.predict(*moved) < model.predict(config)) config = *moved;
  }
  return config;
}

/// Two knobs can pay only when changed together, which neither a step nor the model shows. So take
/// each configuration tried, give it the leader's values in all but two knobs, and predict from its
/// own time. Returns those that would then beat the leader, best first.
std::vector<KnobValues> paired_changes(const Space& space, const Ledger& ledger, const Fit& fit,
                                       const KnobModel& model, std::size_t leader) {
  const KnobValues& best = ledger.configs()[leader];
  std::multimap<double, KnobValues> by_gap;
  for (const std::size_t tried : fit.ranking()) {
    const KnobValues& source = ledger.configs()[tried];
    const double surprise =
        fit.gap(tried, leader, 1) - (model.predict(source) - model.predict(best));
    if (surprise >= 0) continue;
    for (auto first = source.begin(); first != source.end(); ++first) {
      const std::optional<KnobValues> once = space.changed(best, first->first, first->second);
      for (auto second = std::next(first); once && *once != best && second != source.end();
           ++second) {
        const std::optional<KnobValues> twice = space.changed(*once, second->first, second->second);
        if (!twice || twice == once) continue;
        const double gap = model.predict(*twice) - model.predict(best) + surprise;
        if (gap < -worthwhile_gain) by_gap.emplace(gap, *twice);
      }
    }
  }
  const auto configs = by_gap | std::views::values;
  return {configs.begin(), configs.end()};
}

/// How many of its values have not been tried in any configuration.
/// Knobs, each with a value.
using Settings = std::set<KnobValues::value_type>;

std::size_t unseen_values(const Space& space, const KnobValues& config, const Settings& tried) {
  return static_cast<std::size_t>(std::ranges::count_if(space.knobs(), [&](const SweptKnob& knob) {
    const auto set = config.find(knob.name);
    return set != config.end() && knob.values.size() <= few_values && !tried.contains(*set);
  }));
}

/// Up to `most` candidates that between them show as many untried values as they can. Among equals,
/// the first.
std::vector<KnobValues> covering(const Space& space, const Ledger& ledger,
                                 const std::vector<KnobValues>& candidates, std::size_t most) {
  Settings tried;
  for (const KnobValues& config : ledger.configs()) {
    if (ledger.is_tried(config)) tried.insert(config.begin(), config.end());
  }
  std::vector<KnobValues> chosen;
  const auto novelty = [&](const KnobValues& config) {
    return unseen_values(space, config, tried);
  };
  while (chosen.size() < most && !candidates.empty()) {
    const KnobValues& next = *std::ranges::max_element(candidates, {}, novelty);
    if (novelty(next) == 0) break;
    chosen.push_back(next);
    tried.insert(next.begin(), next.end());
  }
  return chosen;
}

}  // namespace

std::vector<Newcomer> explore(const Space& space, const Ledger& ledger, const Fit& fit,
                              std::size_t leader, bool thorough, std::mt19937_64& random) {
  Picks picks(ledger);
  // Trying all of a small space costs little more than reasoning about it.
  if (space.is_listed() && space.listed().size() <= 48) {
    picks.take(space.draw(space.listed().size(), random));
    return {picks.chosen.begin(), picks.chosen.end()};
  }
  const KnobValues& best = ledger.configs()[leader];
  std::vector<KnobValues> neighbours = neighbours_of(space, best);
  if (!thorough && tried_without_gain(ledger, fit, leader) > 2 * neighbours.size() + 16) return {};

  const KnobModel model(space, ledger, fit);
  const auto promise = [&](const KnobValues& config) { return model.predict(config); };
  const std::vector<KnobValues> drawn = space.draw(1000, random);

  // The first picks change many knobs at once, which leaves a slow start sooner than steps do.
  if (fit.ranking().size() == 1) picks.take(covering(space, ledger, drawn, opening_picks));
  if (!picks.chosen.empty()) return {picks.chosen.begin(), picks.chosen.end()};

  std::multimap<double, KnobValues> by_promise;
  for (const KnobValues& config : drawn) by_promise.emplace(promise(config), config);
  const KnobValues predicted = predicted_best(space, model, best);
  by_promise.emplace(promise(predicted), predicted);
  std::vector<KnobValues> promising;
  for (const auto& [prediction, config] : by_promise) {
    if (thorough || prediction < promise(best) - worthwhile_gain) promising.push_back(config);
  }
  picks.take(promising, 2);

  // A few picks by chance guard against a better region that no single step leads to.
  if (ledger.next_round() <= 3 || thorough) picks.take(drawn, 2);

  std::erase_if(neighbours, [&](const KnobValues& config) {
    // A value seen only once may be taking the blame for the values that it came with.
    const auto is_known = [&](const auto& set) {
      return model.times_seen(set.first, set.second) >= 2;
    };
    return std::ranges::all_of(config, is_known) && promise(config) - promise(best) >= known_loss;
  });
  std::ranges::shuffle(neighbours, random);
  std::ranges::stable_sort(neighbours, {}, promise);
  picks.take(neighbours);

  // The model can be wrong, so no single step from the last leader goes untried.
  if (picks.chosen.empty()) picks.take(neighbours_of(space, best));
  if (picks.chosen.empty()) picks.take(paired_changes(space, ledger, fit, model, leader), 2);
  if (picks.chosen.empty()) {
    // Values that no step from the leader reaches, as when their knob is inactive there.
    const auto likeliest_first = by_promise | std::views::values;
    picks.take(covering(space, ledger, {likeliest_first.begin(), likeliest_first.end()}, 1));
  }
  if (thorough) picks.take(promising);
  std::vector<Newcomer> newcomers;
  newcomers.reserve(picks.chosen.size());
  for (const KnobValues& config : picks.chosen)
    newcomers.push_back({config, !thorough && promise(config) - promise(best) >= known_loss});
  return newcomers;
}

}  // namespace skytune
