#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/knob.h"
#include "harness/measure/sample.h"

namespace skytune {

/// Everything measured for one problem. A search keeps no other state, so a sweep resumes from
/// this.
class Ledger {
 public:
  /// The configuration's number, new if it has not been seen.
  std::size_t number_of(const KnobValues& knobs);
  std::optional<std::size_t> find(const KnobValues& knobs) const;
  void add(const Sample& sample);

  const std::vector<KnobValues>& configs() const { return configs_; }
  const std::vector<Sample>& samples() const { return samples_; }
  /// The samples up to the last one of the search, and those since.
  std::span<const Sample> searched() const { return std::span(samples_).first(searched_); }
  std::span<const Sample> fresh() const { return std::span(samples_).subspan(searched_); }

  bool is_tried(const KnobValues& knobs) const;
  /// The sample that put a configuration out of the running, if one has.
  const Sample* fault_of(std::size_t config) const;
  std::size_t next_round() const { return samples_.empty() ? 0 : samples_.back().round + 1; }

  /// The default of each knob, and the configuration that is the default, if it is in the sweep.
  KnobValues defaults;
  std::optional<KnobValues> baseline;

 private:
  std::vector<KnobValues> configs_;
  std::map<KnobValues, std::size_t> numbers_;
  std::vector<Sample> samples_;
  std::size_t searched_ = 0;
  std::vector<bool> tried_;
  std::map<std::size_t, std::size_t> faults_;
};

}  // namespace skytune
