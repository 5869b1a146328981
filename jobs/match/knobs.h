#pragma once

#include "jobs/long_run.h"
#include "kernels/match/knobs.h"

namespace skytune {

/// Of `match` and `group`.
inline const KnobTable<WithLongTuning<MatchTuning>>& match_job_knobs() {
  static const KnobTable<WithLongTuning<MatchTuning>> table([](auto& knobs) {
    declare_match_knobs(knobs);
    declare_long_knobs(knobs);
  });
  return table;
}

}  // namespace skytune
