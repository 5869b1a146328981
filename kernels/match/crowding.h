#pragma once

#include <array>

#include "kernels/match/pairing.h"

namespace skytune {

/// How many pairs two sides have within any radius, estimated from a fixed sample of each: the
/// pairs of equal key that share a HEALPix cell of the disc's area. Where there are as many pairs
/// as rows it is good to about 10% on a smooth sky, and to a factor of a few on any other.
class Crowding {
 public:
  explicit Crowding(const Pairing& pairing);

  /// Of all the count1 * count2 pairs. Radii are in degrees.
  double share_within(double radius) const;
  double pairs_within(double radius) const { return all_pairs_ * share_within(radius); }
  /// The largest radius that holds no more than `pairs`.
  double radius_for(double pairs) const;
  /// Rows to a square degree, near a row of the other side, if `rows` of one side are taken.
  double density(double rows, double radius) const;

  /// The radius of a disc of the mean area that the problem allows a pair.
  double usual_radius() const { return usual_radius_; }
  /// The pairs that the problem would allow, were it not for `related` ones that are close by
  /// nature.
  double chance_pairs(double related) const;

 private:
  /// The sphere, and then orders 0 to 29.
  static constexpr std::size_t levels = 31;
  std::array<double, levels> shares_{};
  double all_pairs_;
  double sampled_pairs_ = 0;
  double usual_radius_ = 0;
  double least_radius_;
};

}  // namespace skytune
