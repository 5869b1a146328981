#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/match/search.h"

namespace skytune {
namespace {

/// Degrees. Empty until it is given a value.
struct Interval {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include(Interval other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
  void include(double value) { include({.low = value, .high = value}); }
  double width() const { return high - low; }
};

/// RA is bounded twice, cut at 0 and at 180 degrees, so that a field on the seam has a small box.
struct Box {
  Interval dec;
  Interval ra;
  Interval signed_ra;
};

Box bounding_box(const Side& side, const Execution& execution) {
  PerWorker<Box> boxes(execution);
  parallel_for(execution, side.size(), [&](const Block& block) {
    Box box = boxes[block.worker];
    for (std::size_t row = block.begin; row < block.end; ++row) {
      if (side.wanted[row] == 0) continue;
      const Point point = side.point(row);
      box.dec.include(point.dec);
      box.ra.include(point.ra);
      box.signed_ra.include(point.ra - 360.0 * static_cast<int>(point.ra >= 180));
    }
    boxes[block.worker] = box;
  });
  Box whole;
  for (std::size_t worker = 0; worker < boxes.size(); ++worker) {
    whole.dec.include(boxes[worker].dec);
    whole.ra.include(boxes[worker].ra);
    whole.signed_ra.include(boxes[worker].signed_ra);
  }
  return whole;
}

void keep_near(const Box& box, const Side& side, const Search& search) {
  const double south = box.dec.low - search.reach;
  const double north = box.dec.high + search.reach;
  const Interval ra = box.ra.width() <= box.signed_ra.width() ? box.ra : box.signed_ra;
  // A path of one reach stays below `farthest`, where a degree of RA is shortest.
  const double farthest = std::max(-south, north);
  const bool limits_ra = south <= north && farthest < 89.9;
  const double centre = limits_ra ? wrap_ra((ra.low + ra.high) / 2) : 0;
  const double half_width =
      limits_ra ? ra.width() / 2 + search.reach / std::cos(farthest * radians_per_degree) : 180;

  parallel_for(search.execution, side.size(), [&](const Block& block) {
    for (std::size_t row = block.begin; row < block.end; ++row) {
      const Point point = side.point(row);
      const double gap = std::abs(point.ra - centre);
      if (point.dec < south || point.dec > north || std::min(gap, 360 - gap) > half_width) {
        side.wanted[row] = 0;
      }
    }
  });
}

}  // namespace

void box_coverage(const Search& search) {
  keep_near(bounding_box(search.indexed, search.execution), search.probing, search);
  keep_near(bounding_box(search.probing, search.execution), search.indexed, search);
}

}  // namespace skytune
