#include "harness/config/space.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace skytune {

Space::Space(std::vector<SweptKnob> knobs, KnobValues defaults, std::vector<Condition> constraints)
    : knobs_(std::move(knobs)),
      defaults_(std::move(defaults)),
      constraints_(std::move(constraints)) {
  KnobValues firsts = defaults_;
  for (const SweptKnob& knob : knobs_) firsts[knob.name] = knob.values.front();
  if (is_listed()) list();
  std::mt19937_64 random(1);
  const std::vector<KnobValues> legal = is_listed() ? std::vector<KnobValues>() : draw(1, random);
  if (listed_.empty() && legal.empty()) throw Error("the constraints leave no configuration");
  first_ = is_listed() ? listed_.front() : collapse(firsts).value_or(legal.front());

  baseline_ = collapse(defaults_);
  for (const SweptKnob& knob : knobs_) {
    if (!baseline_ || !baseline_->contains(knob.name)) continue;
    if (std::ranges::find(knob.values, defaults_.at(knob.name)) == knob.values.end())
      baseline_.reset();
  }
}

double Space::combinations() const {
  double product = 1;
  for (const SweptKnob& knob : knobs_) product *= static_cast<double>(knob.values.size());
  return product;
}

KnobValues Space::complete(const KnobValues& config) const {
  KnobValues completed = config;
  completed.insert(defaults_.begin(), defaults_.end());
  return completed;
}

std::optional<KnobValues> Space::collapse(const KnobValues& combination) const {
  if (!std::ranges::all_of(constraints_,
                           [&](const Condition& holds) { return holds(combination); }))
    return std::nullopt;
  KnobValues config;
  for (const SweptKnob& knob : knobs_) {
    if (!knob.is_active || knob.is_active(combination))
      config[knob.name] = combination.at(knob.name);
  }
  if (shard_ && !shard_->contains(config)) return std::nullopt;
  return config;
}

void Space::list() {
  std::set<KnobValues> seen;
  KnobValues combination = defaults_;
  for (std::size_t number = 0; number < static_cast<std::size_t>(combinations()); ++number) {
    std::size_t rest = number;
    for (std::size_t i = knobs_.size(); i-- > 0; rest /= knobs_[i].values.size()) {
      combination[knobs_[i].name] = knobs_[i].values[rest % knobs_[i].values.size()];
    }
    const std::optional<KnobValues> config = collapse(combination);
    if (config && seen.insert(*config).second) listed_.push_back(*config);
  }
}

std::optional<KnobValues> Space::changed(const KnobValues& config, const std::string& knob,
                                         const std::string& value) const {
  KnobValues combination = complete(config);
  // The change may wake an inactive knob, whose default need not be among its swept values.
  for (const SweptKnob& swept : knobs_) {
    std::string& present = combination[swept.name];
    if (!config.contains(swept.name) &&
        std::ranges::find(swept.values, present) == swept.values.end())
      present = swept.values.front();
  }
  combination[knob] = value;
  return collapse(combination);
}

std::vector<KnobValues> Space::draw(std::size_t count, std::mt19937_64& random) const {
  std::vector<KnobValues> drawn;
  if (is_listed()) {
    std::ranges::sample(listed_, std::back_inserter(drawn), static_cast<std::ptrdiff_t>(count),
                        random);
    std::ranges::shuffle(drawn, random);
    return drawn;
  }
  constexpr int most_attempts = 100'000;
  KnobValues combination = defaults_;
  for (int attempt = 0; attempt < most_attempts && drawn.size() < count; ++attempt) {
    for (const SweptKnob& knob : knobs_)
      combination[knob.name] = knob.values[random() % knob.values.size()];
    if (const auto config = collapse(combination)) drawn.push_back(*config);
  }
  return drawn;
}

std::vector<KnobValues> Space::one_of_each_value() const {
  std::vector<KnobValues> configs{first_};
  for (const SweptKnob& knob : knobs_) {
    for (const std::string& value : knob.values) {
      const std::optional<KnobValues> config = changed(first_, knob.name, value);
      if (config && *config != first_) configs.push_back(*config);
    }
  }
  return configs;
}

Space Space::with_defaults(const KnobValues& defaults, bool include) const {
  std::vector<SweptKnob> knobs = knobs_;
  for (SweptKnob& knob : knobs) {
    const std::string& usual = defaults.at(knob.name);
    if (include && std::ranges::find(knob.values, usual) == knob.values.end())
      knob.values.push_back(usual);
  }
  return {knobs, defaults, constraints_};
}

void Space::keep_shard(std::size_t index, std::size_t count) {
  if (count == 1) return;
  if (!is_listed()) {
    throw Error("only a space of up to {} combinations can be sharded",
                with_commas(static_cast<std::uint64_t>(most_listed)));
  }
  // Every shard runs the anchor, which lets a merge cancel the differences between their machines.
  const KnobValues anchor = baseline_.value_or(first_);
  std::vector<KnobValues> kept;
  std::size_t position = 0;
  for (const KnobValues& config : listed_) {
    if (config == anchor || position++ % count == index) kept.push_back(config);
  }
  listed_ = kept;
  shard_.emplace(kept.begin(), kept.end());
}

}  // namespace skytune
