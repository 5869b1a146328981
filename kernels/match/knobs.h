#pragma once

#include "core/knob_table.h"
#include "kernels/match/crossmatch.h"

namespace skytune {

const KnobTable<MatchTuning>& match_knobs();

}  // namespace skytune
