#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "core/knob.h"
#include "harness/config/condition.h"

namespace skytune {

/// One swept knob.
struct SweptKnob {
  std::string name;
  std::vector<std::string> values;
  /// Whether it has an effect in a complete configuration. If empty, it always does.
  Condition is_active;
};

/// Named configurations, each a change from the one before.
using Ladder = std::vector<std::pair<std::string, KnobValues>>;

/// The configurations of a sweep: every combination of values that meets the constraints.
/// A configuration holds only its active swept knobs, so combinations that run the same code are
/// one.
class Space {
 public:
  /// Spaces up to this many combinations are listed; larger ones can only be searched.
  static constexpr double most_listed = 200'000;

  /// One configuration, with no knobs.
  Space() : Space({}, {}, {}) {}
  /// `defaults` has a value for every knob, swept or not.
  Space(std::vector<SweptKnob> knobs, KnobValues defaults, std::vector<Condition> constraints);

  const std::vector<SweptKnob>& knobs() const { return knobs_; }
  double combinations() const;
  bool is_listed() const { return combinations() <= most_listed; }
  /// In the order of the config, with the last knob changing fastest. Empty if not is_listed().
  const std::vector<KnobValues>& listed() const { return listed_; }

  /// The first configuration in that order, or in a space too large to list the nearest legal one.
  const KnobValues& first() const { return first_; }
  /// The defaults, if they are in the space.
  const std::optional<KnobValues>& baseline() const { return baseline_; }
  /// Every knob's default, swept or not.
  const KnobValues& defaults() const { return defaults_; }
  /// `config` with a value for every knob.
  KnobValues complete(const KnobValues& config) const;

  /// `config` with one knob changed, if that is in the space.
  std::optional<KnobValues> changed(const KnobValues& config, const std::string& knob,
                                    const std::string& value) const;
  /// Up to `count` configurations at random.
  std::vector<KnobValues> draw(std::size_t count, std::mt19937_64& random) const;
  /// first(), then the same with each other value of each knob.
  std::vector<KnobValues> one_of_each_value() const;

  /// The same sweep around other defaults. With `include`, those join the swept values.
  Space with_defaults(const KnobValues& defaults, bool include) const;
  /// Keeps every `count`-th configuration from `index` (from 0), and one that all shards share.
  void keep_shard(std::size_t index, std::size_t count);

 private:
  std::optional<KnobValues> collapse(const KnobValues& combination) const;
  void list();

  std::vector<SweptKnob> knobs_;
  KnobValues defaults_;
  std::vector<Condition> constraints_;
  std::vector<KnobValues> listed_;
  std::optional<std::set<KnobValues>> shard_;
  KnobValues first_;
  std::optional<KnobValues> baseline_;
};

}  // namespace skytune
