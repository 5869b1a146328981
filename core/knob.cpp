#include "core/knob.h"

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"

namespace skytune {

std::string Knob::canonical(std::string_view value) const {
  return at_place("knob " + name, [&] {
    if (choices.empty()) {
      const std::uint64_t number = parse_count(value);
      if (number < lowest || number > highest) {
        throw Error("{} is outside {}", value, legal_values());
      }
      return std::to_string(number);
    }
    for (const std::string& choice : choices) {
      if (lower_case(choice) == lower_case(trim(value))) return choice;
    }
    throw unknown_name("value", value, choices);
  });
}

std::string Knob::legal_values() const {
  return choices.empty() ? fmt::format("{} to {}", lowest, highest) : join(choices, ", ");
}

const Knob& KnobSpace::find(std::string_view name) const {
  std::vector<std::string> names;
  for (const Knob& knob : knobs_) {
    if (lower_case(knob.name) == lower_case(name)) return knob;
    names.push_back(knob.name);
  }
  throw unknown_name("knob", name, names);
}

KnobValues KnobSpace::defaults() const {
  KnobValues values;
  for (const Knob& knob : knobs_) values[knob.name] = knob.default_value;
  return values;
}

KnobValues KnobSpace::plainest() const {
  KnobValues values = defaults();
  for (const Knob& knob : knobs_) {
    if (!knob.choices.empty()) values[knob.name] = knob.choices.front();
  }
  return values;
}

KnobValues KnobSpace::complete(const KnobValues& values) const {
  KnobValues completed = defaults();
  for (const auto& [name, value] : values) {
    const Knob& knob = find(name);
    completed[knob.name] = knob.canonical(value);
  }
  return completed;
}

KnobValues KnobSpace::active(const KnobValues& values) const {
  const KnobValues completed = complete(values);
  KnobValues kept = completed;
  for (const Knob& knob : knobs_) {
    if (knob.is_active && !knob.is_active(completed)) kept.erase(knob.name);
  }
  return kept;
}

std::string label_of(const KnobValues& knobs) {
  std::vector<std::string> assignments;
  for (const auto& [name, value] : knobs) assignments.push_back(fmt::format("{}={}", name, value));
  return knobs.empty() ? "(no knobs)" : join(assignments, " ");
}

std::pair<std::string, std::string> parse_assignment(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) throw Error("expected KNOB=VALUE, not '{}'", text);
  return {std::string(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1)))};
}

}  // namespace skytune
