#pragma once

#include "kernels/match/crowding.h"

namespace skytune {

/// Degrees. No index tells apart rows that are much closer than this.
inline constexpr double finest_radius = 1e-6;

/// Gives the sink each pair that qualifies and is within `radius` degrees, once, in any order.
/// An Error if that would mean measuring over 1e11 pairs, which takes tens of minutes.
void find_pairs(const Pairing& pairing, const Crowding& crowding, double radius,
                const PairSink& sink);

}  // namespace skytune
