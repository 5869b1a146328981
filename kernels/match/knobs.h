#pragma once

#include "core/knob_table.h"
#include "kernels/match/crossmatch.h"

namespace skytune {

/// For a struct that derives from MatchTuning.
template <class Tuning>
void declare_match_knobs(KnobTable<Tuning>& knobs) {
  knobs.choice("index", &MatchTuning::index, "How rows near each other are found",
               {{"tree", tree_index}, {"hash", hash_index}, {"sorted", sorted_index}});
  knobs.choice(
      "distance", &MatchTuning::distance, "How a candidate pair is measured",
      {{"libm", &libm_distance}, {"fast-asin", &fast_asin_distance}, {"chord", &chord_distance}});
  knobs
      .choice("pixelizer", &MatchTuning::pixelizer, "How HEALPix cells are computed",
              healpix::pixelizers())
      .active_when("index is not sorted, or coverage is sphere", [](const Tuning& tuning) {
        return tuning.index != sorted_index || tuning.coverage == sphere_coverage;
      });
  knobs.choice("coverage", &MatchTuning::coverage, "How rows outside the overlap are skipped",
               {{"none", no_coverage}, {"box", box_coverage}, {"sphere", sphere_coverage}});
  knobs.execution();
}

const KnobTable<MatchTuning>& match_knobs();

}  // namespace skytune
