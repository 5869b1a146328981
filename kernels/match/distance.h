#pragma once

#include <span>

#include "kernels/sky/positions.h"
#include "kernels/sky/rotation.h"

namespace skytune {

/// A way to measure pairs of points. A score is any number that grows with their separation.
struct Distance {
  /// Scores the i-th point of `first` against the i-th of `second`. RA must be in [0, 360).
  void (*score)(Positions first, Positions second, double* scores);
  /// Turns scores into separations, in place.
  void (*to_radians)(std::span<double> scores);
  /// Bounds the relative error of a score. Whatever this leaves in doubt, `chord_distance` decides.
  double relative_error;

  double score_of(Point first, Point second) const {
    double result = 0;
    score({.ra = {&first.ra, 1}, .dec = {&first.dec, 1}},
          {.ra = {&second.ra, 1}, .dec = {&second.dec, 1}}, &result);
    return result;
  }
  double score_of_angle(double degrees) const {
    return score_of({.ra = 0, .dec = 0}, {.ra = degrees, .dec = 0});
  }

  /// Two scores that differ by more than this are in their true order.
  double doubt(double either) const {
    // The constant covers separations so small that their squares underflow.
    return relative_error == 0 ? 0 : 3 * relative_error * either + 1e-140;
  }
};

/// The haversine formula with std::sin and std::asin. Scores are radians.
extern const Distance libm_distance;

/// The same with a polynomial for the arcsine.
extern const Distance fast_asin_distance;

/// The squared half-chord h, with no arcsine until output. Past 90 degrees the score is
/// 1 / (4 (1 - h)), with 1 - h measured from the antipode so that it keeps its precision.
/// This is the shared routine: free of libm, and the same to the bit on every CPU.
extern const Distance chord_distance;

/// asin(sqrt(h)) for h in [0, 1/2], with relative error under `fast_asin_error`.
double fast_asin_of_root(double h);
inline constexpr double fast_asin_error = 5e-12;

/// The most by which any two distances' separations differ, relative to their size.
inline constexpr double separation_tolerance = 1e-11;

}  // namespace skytune
