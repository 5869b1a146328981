#pragma once

// The sky in zones, for a match that is made a part at a time. A zone owns a run of narrow strips,
// and also holds the rows within a margin of them.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kernels/sky/positions.h"

namespace skytune {

/// Strips lie along the parallels, or are tilted so that they also divide rows of one declination.
class Strips {
 public:
  /// Each is about 3 arcseconds wide.
  static constexpr std::size_t count = std::size_t{1} << 18;

  explicit Strips(bool is_tilted) : tilt_(is_tilted ? 1.0 / 16 : 0) {}

  /// Of a valid position.
  std::size_t of(double ra, double dec) const {
    // Towards a pole the lift fades faster than the parallels shrink, so its slope is bounded.
    const double lift = tilt_ * std::abs(wrap_ra(ra) - 180) * (1 - std::abs(dec) * (1.0 / 90));
    return static_cast<std::uint32_t>((dec + lift + 90) * per_degree);
  }
  /// The most that the strips of two points this many degrees apart can differ by.
  std::size_t across(double degrees) const {
    return static_cast<std::size_t>(std::min(degrees, 180.0) * (1 + 3 * tilt_) * per_degree) + 2;
  }

 private:
  static constexpr double per_degree = (count - 1) / 180.0;
  double tilt_;
};

class Zones {
 public:
  struct Wishes {
    /// In strips.
    std::size_t margin = 0;
    /// Rows that a zone should own, and the most that it may hold.
    std::size_t usual_rows = 0;
    std::size_t most_rows = 0;
    /// The zones are shared out among so many.
    std::size_t members = 1;
  };

  /// From the rows in each strip. Nothing, if a zone would hold too many, or if most of the work
  /// would be in the margins.
  static std::optional<Zones> cut(std::span<const std::uint64_t> rows, const Wishes& wishes);

  std::size_t count() const { return members_.size(); }
  std::size_t member_for(std::size_t zone) const { return members_[zone]; }
  /// With those in margins: in all zones, and in the fullest.
  std::size_t held_rows() const { return held_rows_; }
  std::size_t largest() const { return largest_; }

  std::size_t owner(std::size_t strip) const { return owners_[strip]; }
  /// Both ends are in it.
  struct Range {
    std::size_t first;
    std::size_t last;
  };
  /// The zones that own a strip within `distance` of this one.
  Range near(std::size_t strip, std::size_t distance) const {
    return {.first = owners_[strip - std::min(strip, distance)],
            .last = owners_[std::min(strip + distance, Strips::count - 1)]};
  }
  Range holders(std::size_t strip) const { return near(strip, margin_); }

 private:
  std::size_t margin_ = 0;
  std::vector<std::uint16_t> owners_;
  std::vector<std::size_t> members_;
  std::size_t held_rows_ = 0;
  std::size_t largest_ = 0;
};

}  // namespace skytune
