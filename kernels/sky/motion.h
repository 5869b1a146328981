#pragma once

#include <cstddef>

namespace skytune {

/// Moves points in place as stars move in a straight line through space with no radial velocity,
/// which is ERFA's pmpx to 1e-12 degrees. `east` and `north` are proper motion times time, in
/// degrees, and `east` includes cos(dec). A point with no motion, or with NaN for one, keeps its
/// bits; another comes out with RA in [0, 360).
void apply_motion(std::size_t count, const double* east, const double* north, double* ra,
                  double* dec);

}  // namespace skytune
