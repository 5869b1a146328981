#include "kernels/match/zones.h"

#include <numeric>

namespace skytune {

std::optional<Zones> Zones::cut(std::span<const std::uint64_t> rows, const Wishes& wishes) {
  std::vector<std::size_t> before(Strips::count + 1);
  std::partial_sum(rows.begin(), rows.end(), before.begin() + 1);
  const std::size_t total = before.back();
  const auto held = [&](std::size_t begin, std::size_t end) {
    return before[std::min(end + wishes.margin, Strips::count)] -
           before[begin - std::min(begin, wishes.margin)];
  };
  // As many for each member, and all of one size.
  const std::size_t each = total / wishes.members / std::max<std::size_t>(wishes.usual_rows, 1) + 1;
  const std::size_t share = total / (each * wishes.members) + 1;

  Zones zones;
  zones.margin_ = wishes.margin;
  zones.owners_.reserve(Strips::count);
  for (std::size_t begin = 0, end = 1; begin < Strips::count; begin = end++) {
    const auto owned = [&] { return before[end] - before[begin]; };
    const auto wants_more = [&] {
      return owned() < share || 3 * owned() < held(begin, end) || before[end] == total;
    };
    while (end < Strips::count && wants_more() && held(begin, end + 1) <= wishes.most_rows) ++end;
    zones.held_rows_ += held(begin, end);
    zones.largest_ = std::max(zones.largest_, held(begin, end));
    if (zones.largest_ > wishes.most_rows || zones.held_rows_ > 8 * total ||
        zones.count() > UINT16_MAX)
      return std::nullopt;
    zones.owners_.resize(end, static_cast<std::uint16_t>(zones.count()));
    zones.members_.push_back((before[begin] + before[end]) / 2 * wishes.members / (total + 1));
  }
  return zones;
}

}  // namespace skytune
