#pragma once

#include <map>
#include <string>

#include "harness/config/space.h"
#include "harness/search/fit.h"

namespace skytune {

/// Predicts log time as a sum of one effect for each knob's value. Fast configurations weigh most,
/// since a knob often acts otherwise among slow ones. Numbers not yet tried are interpolated.
class KnobModel {
 public:
  /// `fit` must have at least one configuration.
  KnobModel(const Space& space, const Ledger& ledger, const Fit& fit);

  /// Only differences between predictions have a meaning.
  double predict(const KnobValues& config) const;
  double effect(const std::string& knob, const std::string& value) const;
  /// In how many configurations.
  std::size_t times_seen(const std::string& knob, const std::string& value) const;

 private:
  void interpolate(const SweptKnob& knob);

  struct Effect {
    double size = 0;
    std::size_t seen = 0;
  };
  /// By knob, then by value.
  std::map<std::string, std::map<std::string, Effect>> effects_;
};

/// The knob's values in rising order, or nothing unless all are numbers.
std::vector<std::string> numeric_order(const SweptKnob& knob);

}  // namespace skytune
