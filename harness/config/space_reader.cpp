#include "harness/config/space_reader.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/text.h"
#include "core/units.h"
#include "harness/config/placeholders.h"

namespace skytune {
namespace {

constexpr std::size_t most_values = 10'000;

/// {from = 1, to = 8, step = 1} or {from = 1024, to = 65536, times = 2}. Whole ends give whole
/// values.
std::vector<std::string> range_values(const TomlEntry& range) {
  range.allow_only({"from", "to", "step", "times"});
  const auto number = [](const TomlEntry& entry) {
    return entry.parse_with([](const std::string& text) {
      const std::optional<double> value = to_number(text);
      return value && std::isfinite(*value) ? *value : static_cast<double>(parse_count(text));
    });
  };
  const double from = number(range.at("from"));
  const double to = number(range.at("to"));
  const std::optional<TomlEntry> step = range.find("step");
  const std::optional<TomlEntry> times = range.find("times");
  if (step && times) throw range.error("give step or times, not both");
  const double increment = step ? number(*step) : 1;
  const double factor = times ? number(*times) : 2;
  if (to < from) throw range.error("'to' is below 'from'");
  if (increment <= 0) throw range.error("'step' must be above 0");
  if (times && (factor <= 1 || from <= 0))
    throw range.error("'times' must be above 1, and 'from' above 0");

  const bool whole = times && !range.at("from").node().is_floating_point();
  std::vector<std::string> values;
  for (std::size_t i = 0; i <= most_values; ++i) {
    const auto steps = static_cast<double>(i);
    double value = times ? from * std::pow(factor, steps) : from + increment * steps;
    if (whole) value = std::round(value);
    if (value > to + 1e-14 * std::abs(to)) return values;
    // Fifteen digits hide the rounding of steps such as 0.1.
    values.push_back(fmt::format("{:.15g}", value));
  }
  throw range.error(fmt::format("has over {} values", with_commas(most_values)));
}

class KnobList {
 public:
  explicit KnobList(const Workload* workload) : workload_(workload) {}

  /// Replaces any earlier values of the knob.
  void set(std::string name, std::vector<std::string> values) {
    if (values.empty()) throw Error("has no values");
    if (values.size() > most_values) throw Error("has over {} values", with_commas(most_values));
    Condition is_active;
    if (workload_ != nullptr) {
      const Knob& knob = workload_->knobs().find(name);
      name = knob.name;
      is_active = knob.is_active;
      if (values == std::vector<std::string>{"*"}) values = knob.worth_sweeping;
      for (std::string& value : values) value = knob.canonical(value);
    } else if (!is_placeholder_name(name)) {
      throw Error("a knob's name takes letters, digits, '_' and '-', and starts with a letter");
    }
    SweptKnob swept{.name = name, .is_active = is_active};
    std::set<std::string> seen;
    std::ranges::copy_if(values, std::back_inserter(swept.values),
                         [&](const std::string& value) { return seen.insert(value).second; });
    const auto earlier = std::ranges::find(knobs, name, &SweptKnob::name);
    (earlier == knobs.end() ? knobs.emplace_back() : *earlier) = swept;
  }

  SweptKnob& find(const std::string& name) {
    Choices<SweptKnob*> known;
    for (SweptKnob& knob : knobs) known.emplace_back(knob.name, &knob);
    const auto exact = std::ranges::find(knobs, name, &SweptKnob::name);
    return exact != knobs.end() ? *exact : *choose("knob", name, known);
  }

  std::vector<SweptKnob> knobs;

 private:
  const Workload* workload_;
};

std::vector<TomlEntry> entries_under(const TomlEntry& root, const char* name) {
  const std::optional<TomlEntry> table = root.find(name);
  return table ? table->entries() : std::vector<TomlEntry>();
}

KnobValues defaults_for(const Workload* workload, const std::vector<SweptKnob>& knobs) {
  if (workload != nullptr) return workload->knobs().defaults();
  KnobValues firsts;
  for (const SweptKnob& knob : knobs) firsts[knob.name] = knob.values.front();
  return firsts;
}

/// A condition may name any legal choice, since --set can take values out of the sweep.
KnobDomains domains_for(const Workload* workload, const std::vector<SweptKnob>& knobs,
                        const KnobValues& defaults) {
  KnobDomains domains;
  for (const auto& [name, value] : defaults) {
    if (workload != nullptr) domains[name] = workload->knobs().find(name).choices;
    if (domains[name].empty()) domains[name] = {value};
  }
  for (const SweptKnob& knob : knobs) {
    if (domains[knob.name].size() == 1) domains[knob.name] = knob.values;
  }
  return domains;
}

}  // namespace

Space read_ladder(const TomlEntry& root, const Workload* workload, Ladder& ladder) {
  for (const char* key : {"knobs", "constraints", "active"}) {
    if (const auto entry = root.find(key)) throw entry->error("does not go with [[step]]");
  }
  KnobList list(workload);
  KnobValues present;
  for (const TomlEntry& step : root.at("step").items()) {
    step.allow_only({"name", "knobs"});
    for (const TomlEntry& entry : step.at("knobs").entries()) {
      KnobList one(workload);
      at_place(entry.place(), [&] { one.set(entry.name(), {entry.text()}); });
      const SweptKnob& knob = one.knobs.front();
      if (!ladder.empty() && !present.contains(knob.name))
        throw entry.error("must be in the first step too");
      std::vector<std::string> values =
          ladder.empty() ? std::vector<std::string>() : list.find(knob.name).values;
      values.push_back(present[knob.name] = knob.values.front());
      list.set(knob.name, values);
    }
    ladder.emplace_back(step.at("name").text(), present);
  }
  if (present.empty()) throw root.at("step").error("sets no knob");

  const Condition is_a_step = [ladder](const KnobValues& combination) {
    return std::ranges::any_of(
        ladder, [&](const auto& step) { return std::ranges::includes(combination, step.second); });
  };
  Space space = at_place(root.at("step").place(), [&] {
    return Space(list.knobs, defaults_for(workload, list.knobs), {is_a_step});
  });
  for (auto& [name, knobs] : ladder)
    knobs = space.changed(knobs, knobs.begin()->first, knobs.begin()->second).value();
  return space;
}

Space read_space(const TomlEntry& root, const Workload* workload,
                 const ConfigOverrides& overrides) {
  KnobList list(workload);
  for (const TomlEntry& entry : entries_under(root, "knobs")) {
    const std::vector<std::string> values =
        entry.node().is_table() ? range_values(entry) : entry.texts();
    at_place(entry.place(), [&] { list.set(entry.name(), values); });
  }
  KnobDomains domains = domains_for(workload, list.knobs, defaults_for(workload, list.knobs));
  for (const std::string& assignment : overrides.sets) {
    at_place("--set", [&] {
      const auto [name, values] = parse_assignment(assignment);
      list.set(workload != nullptr ? name : list.find(name).name, split(values, ','));
    });
  }
  const KnobValues defaults = defaults_for(workload, list.knobs);
  for (const SweptKnob& knob : list.knobs)
    std::ranges::copy(knob.values, std::back_inserter(domains[knob.name]));

  const auto condition = [&](const TomlEntry& entry) {
    return entry.parse_with(
        [&](const std::string& text) { return parse_condition(text, domains); });
  };
  for (const TomlEntry& entry : entries_under(root, "active")) {
    if (workload != nullptr)
      throw entry.error("a built-in workload says for itself when a knob is active");
    at_place(entry.place(), [&]() -> SweptKnob& { return list.find(entry.name()); }).is_active =
        condition(entry);
  }
  std::vector<Condition> constraints;
  const std::optional<TomlEntry> listed = root.find("constraints");
  if (listed) std::ranges::transform(listed->items(), std::back_inserter(constraints), condition);
  return at_place(listed.value_or(root).place(),
                  [&] { return Space(list.knobs, defaults, constraints); });
}

}  // namespace skytune
