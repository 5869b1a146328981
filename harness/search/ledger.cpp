#include "harness/search/ledger.h"

namespace skytune {

std::size_t Ledger::number_of(const KnobValues& knobs) {
  const auto [place, is_new] = numbers_.emplace(knobs, configs_.size());
  if (is_new) {
    configs_.push_back(knobs);
    tried_.push_back(false);
  }
  return place->second;
}

std::optional<std::size_t> Ledger::find(const KnobValues& knobs) const {
  const auto found = numbers_.find(knobs);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

void Ledger::add(const Sample& sample) {
  // After a merge, a wrong answer in any shard outranks another kind of fault.
  if (sample.outcome == Outcome::wrong) faults_[sample.config] = samples_.size();
  if (sample.outcome != Outcome::ok) faults_.emplace(sample.config, samples_.size());
  tried_.at(sample.config) = true;
  samples_.push_back(sample);
  if (sample.phase == Phase::search) searched_ = samples_.size();
}

bool Ledger::is_tried(const KnobValues& knobs) const {
  const std::optional<std::size_t> number = find(knobs);
  return number && tried_[*number];
}

const Sample* Ledger::fault_of(std::size_t config) const {
  const auto found = faults_.find(config);
  return found == faults_.end() ? nullptr : &samples_[found->second];
}

}  // namespace skytune
