#include "kernels/match/knobs.h"

namespace skytune {

const KnobTable<MatchTuning>& match_knobs() {
  static const KnobTable<MatchTuning> table(declare_match_knobs<MatchTuning>);
  return table;
}

}  // namespace skytune
