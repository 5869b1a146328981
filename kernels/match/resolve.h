#pragma once

// Which pairs each mode keeps. `pairs` are ordered by row1, and are fewer than 2^32.

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/match/pairing.h"
#include "kernels/match/piles.h"

namespace skytune {

/// A byte for each pair: 1 if it is kept.
using Marks = Buffer<std::uint8_t>;

/// The `count` nearest pairs of each row1. A row1 with fewer than `least` pairs keeps none.
Marks mark_nearest(const Pairing& pairing, std::span<const Pair> pairs, std::size_t count,
                   std::size_t least = 0);

Marks mark_mutual(const Pairing& pairing, std::span<const Pair> pairs);

struct OneToOne {
  Marks keep;
  /// The kept pairs of piles, whose rows need not be those of any pair that was found.
  std::vector<Pair> from_piles;
};

/// Closest first, if neither row is taken. Clears `wanted` for the piles that it uses up. It may
/// reorder the pairs of each row1.
OneToOne mark_one_to_one(const Pairing& pairing, std::span<Pair> pairs, Piles& piles1,
                         Piles& piles2);

}  // namespace skytune
