#pragma once

#include <cstdint>
#include <vector>

#include "kernels/sky/rotation.h"

namespace skytune {

enum class SkyKind { uniform, galaxy, clumps, field };

struct SyntheticProblem {
  SkyKind sky = SkyKind::uniform;
  std::uint64_t rows = 0;
  std::uint64_t seed = 0;
  /// The share of rows that have a counterpart in the partner catalogue.
  double matched_fraction = 0.7;
  /// Degrees. Counterparts are spread evenly over a disc of this radius.
  double largest_offset = 0.5 / 3600;
};

struct Source {
  std::int64_t id;
  Point position;
  float magnitude;
  float error_arcsec;
};

/// A made-up catalogue and its partner, of equal length. Each row is a function of the seed and
/// its number alone, so rows may be made in any order and on any thread.
class SyntheticSky {
 public:
  explicit SyntheticSky(const SyntheticProblem& problem);

  /// Ids run from 1 to `rows`. Positions are in random order.
  Source source(std::uint64_t row) const;
  /// A counterpart has the id of its source. Unrelated rows have ids above `rows`.
  Source partner(std::uint64_t row) const;
  /// Exactly how many rows of the partner are counterparts.
  std::uint64_t counterparts() const;

 private:
  class Random;
  Point draw_position(Random& random) const;
  Point draw_from_galaxy(Random& random) const;

  SyntheticProblem problem_;
  std::vector<Point> clump_centres_;
  Rotation from_galactic_ = Rotation::galactic_to_icrs();
};

}  // namespace skytune
