#include "harness/search/knob_model.h"

#include <algorithm>

#include "core/text.h"

namespace skytune {
namespace {

struct Evidence {
  const KnobValues* config;
  /// What the model has yet to explain of its log time over the fastest's.
  double residual;
  double weight;
};

std::vector<Evidence> gather(const Ledger& ledger, const Fit& fit) {
  // Past e^1.5 = 4.5 times the fastest, only "far too slow" matters. A fault counts as that.
  constexpr double hopeless = 1.5;
  std::vector<Evidence> evidence;
  for (std::size_t config = 0; config < ledger.configs().size(); ++config) {
    if (!fit.has(config) && ledger.fault_of(config) == nullptr) continue;
    const double gap =
        fit.has(config) ? std::min(fit.gap(config, fit.ranking().front()), hopeless) : hopeless;
    const double runs = fit.has(config) ? static_cast<double>(fit.runs(config)) : 1;
    // The inverse of a variance: the sampling noise, and a misfit that grows with the gap.
    const double misfit = 0.02 + 0.25 * gap;
    evidence.push_back({.config = &ledger.configs()[config],
                        .residual = gap,
                        .weight = 1 / (fit.noise() * fit.noise() / runs + misfit * misfit)});
  }
  return evidence;
}

}  // namespace

std::vector<std::string> numeric_order(const SweptKnob& knob) {
  std::vector<std::string> values = knob.values;
  if (!std::ranges::all_of(values,
                           [](const std::string& value) { return to_number(value).has_value(); }))
    return {};
  std::ranges::sort(values, {}, [](const std::string& value) { return to_number(value); });
  return values;
}

KnobModel::KnobModel(const Space& space, const Ledger& ledger, const Fit& fit) {
  // The rows of `evidence` in which each effect takes part.
  std::vector<Evidence> evidence = gather(ledger, fit);
  std::map<std::pair<std::string, std::string>, std::vector<Evidence*>> uses;
  for (Evidence& row : evidence) {
    for (const auto& setting : *row.config) uses[setting].push_back(&row);
  }
  // Ridge regression by coordinate descent, with a prior that effects are within about e^0.5.
  constexpr double prior_weight = 4;
  for (int pass = 0; pass < 60; ++pass) {
    for (const auto& [setting, rows] : uses) {
      Effect& own = effects_[setting.first][setting.second];
      double sum = 0;
      double weight = prior_weight;
      for (const Evidence* row : rows) {
        sum += row->weight * (row->residual + own.size);
        weight += row->weight;
      }
      for (Evidence* row : rows) row->residual -= sum / weight - own.size;
      own = {.size = sum / weight, .seen = rows.size()};
    }
  }
  for (const SweptKnob& knob : space.knobs()) interpolate(knob);
}

void KnobModel::interpolate(const SweptKnob& knob) {
  std::map<std::string, Effect>& effects = effects_[knob.name];
  const std::vector<std::string> values = numeric_order(knob);
  std::vector<std::size_t> seen;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (times_seen(knob.name, values[i]) > 0) seen.push_back(i);
  }
  for (std::size_t i = 0; !seen.empty() && i < values.size(); ++i) {
    const auto next = std::ranges::lower_bound(seen, i);
    const std::size_t above = next == seen.end() ? seen.back() : *next;
    const std::size_t below = next == seen.begin() || above == i ? above : *std::prev(next);
    const double along =
        above == below ? 0 : static_cast<double>(i - below) / static_cast<double>(above - below);
    effects[values[i]].size =
        std::lerp(effects[values[below]].size, effects[values[above]].size, along);
  }
}

double KnobModel::effect(const std::string& knob, const std::string& value) const {
  const auto found = effects_.at(knob).find(value);
  return found == effects_.at(knob).end() ? 0 : found->second.size;
}

std::size_t KnobModel::times_seen(const std::string& knob, const std::string& value) const {
  const auto found = effects_.at(knob).find(value);
  return found == effects_.at(knob).end() ? 0 : found->second.seen;
}

double KnobModel::predict(const KnobValues& config) const {
  double sum = 0;
  for (const auto& [knob, value] : config) sum += effect(knob, value);
  return sum;
}

}  // namespace skytune
