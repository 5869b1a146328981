#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace skytune {

/// A configuration: knob names and their values, as users write them.
using KnobValues = std::map<std::string, std::string>;

/// Everything about a knob that does not depend on the struct that holds its value.
struct Knob {
  std::string name;
  std::string help;
  /// The legal words, plainest first. Empty for an integer knob.
  std::vector<std::string> choices;
  /// The inclusive limits of an integer knob.
  std::uint64_t lowest = 0;
  std::uint64_t highest = 0;
  std::string default_value;
  std::vector<std::string> worth_sweeping;
  /// Whether the knob has any effect in a complete configuration, and the same in words.
  std::function<bool(const KnobValues&)> is_active;
  std::string active_when;

  /// The one spelling of a legal value ("Hash" gives "hash", "16k" gives "16000"), or an Error.
  std::string canonical(std::string_view value) const;
  /// "tree, hash, sorted" or "1 to 4096"
  std::string legal_values() const;
};

/// The knobs of one workload, in the order of their declaration.
class KnobSpace {
 public:
  const std::vector<Knob>& all() const { return knobs_; }
  /// Throws an Error that suggests the nearest name.
  const Knob& find(std::string_view name) const;

  KnobValues defaults() const;
  /// The first choice of every knob: the design whose answer all others are held to.
  KnobValues plainest() const;
  /// `values`, checked and in their canonical spelling, with defaults for the knobs left out.
  KnobValues complete(const KnobValues& values) const;
  /// The knobs of `complete(values)` that have an effect. Equal results run the same code.
  KnobValues active(const KnobValues& values) const;

 protected:
  std::vector<Knob> knobs_;
};

/// "index=sorted threads=2"
std::string label_of(const KnobValues& knobs);

/// Splits "KNOB=VALUE".
std::pair<std::string, std::string> parse_assignment(std::string_view text);

}  // namespace skytune
