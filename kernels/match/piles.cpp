#include "kernels/match/piles.h"

#include <hwy/contrib/sort/vqsort.h>

#include <array>
#include <bit>

#include "core/stages.h"
#include "kernels/select.h"

namespace skytune {
namespace {

using Identity = std::array<std::uint64_t, 4>;

Identity identity_of(const Side& side, std::size_t row) {
  const Point point = side.point(row);
  // At a pole every RA is one place. Adding zero turns -0 into +0.
  const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value + 0.0); };
  return {bits(std::abs(point.dec) == 90 ? 0 : point.ra), bits(point.dec),
          bits(side.traits.error(row)), side.traits.key(row)};
}

std::uint64_t hash_of(const Identity& identity) {
  std::uint64_t hash = 0;
  for (const std::uint64_t word : identity) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return hash;
}

}  // namespace

Piles::Piles(Side& side, std::size_t kept, const Execution& execution) {
  const Stage stage("plan");
  Buffer<hwy::uint128_t> sorted = select_marked(execution, side.wanted, [&](std::size_t row) {
    return side.wanted[row] == 0 ? hwy::uint128_t{}
                                 : hwy::uint128_t{.lo = row, .hi = hash_of(identity_of(side, row))};
  });
  hwy::VQSort(sorted.data(), sorted.size(), hwy::SortAscending());
  next_ = tabulate(execution, side.size(), [](std::size_t) { return none; });
  tops_ = tabulate(execution, side.size(), [](std::size_t row) { return static_cast<Row>(row); });

  side.count = sorted.size();
  // Two piles with one hash only come out as more and smaller piles.
  for (std::size_t i = 1, height = 1; i < sorted.size(); ++i) {
    const std::size_t below = sorted[i - 1].lo;
    const std::size_t row = sorted[i].lo;
    const bool same =
        sorted[i].hi == sorted[i - 1].hi && identity_of(side, row) == identity_of(side, below);
    height = same ? height + 1 : 1;
    if (same) next_[below] = static_cast<Row>(row);
    if (height <= kept) continue;
    side.wanted[row] = 0;
    --side.count;
  }
}

}  // namespace skytune
