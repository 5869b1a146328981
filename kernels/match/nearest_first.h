#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "kernels/match/pairing.h"

namespace skytune {

/// Rises with the score. Scores too small to trust count as equal.
inline std::uint64_t bits_of_score(double score) {
  return std::bit_cast<std::uint64_t>(std::max(score, 1e-120));
}

/// The leading half of those bits, which is far coarser than any score's error.
inline std::uint64_t rough_score(double score) { return bits_of_score(score) >> 32; }
/// Rough scores that are not close are in their true order.
inline bool are_close(std::uint64_t one, std::uint64_t other) { return one - other + 1 <= 2; }

/// The places of the pairs whose mark is 1, in the order of Pairing::is_nearer. There are fewer
/// than 2^32.
Buffer<Row> nearest_first(const Pairing& pairing, std::span<const Pair> pairs,
                          std::span<const std::uint8_t> marks);

}  // namespace skytune
