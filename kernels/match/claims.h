#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/match/pairing.h"
#include "kernels/match/row_set.h"

namespace skytune {

/// The rows of side 2 that are in more than one of `pairs`.
RowSet repeated_rows2(const Pairing& pairing, std::span<const Pair> pairs);

/// For each of those rows, the nearest pair that has claimed it so far. Pairs are known by their
/// places, and are fewer than 2^32.
class Claims {
 public:
  Claims(const Pairing& pairing, std::span<const Pair> pairs);

  RowSet::View shared() const { return shared_.view(); }

  /// Each pair at `places` claims its row2, which must be shared. Returns the pairs that lose by
  /// that, new or old, in the room of `places`. Any threads may call it at once, and each sees what
  /// was written before a claim that it is handed.
  std::span<Row> make(std::span<Row> places);

 private:
  /// A pair's rough score, and then its place.
  using Claim = std::uint64_t;

  const Pairing& pairing_;
  std::span<const Pair> pairs_;
  RowSet shared_;
  /// The shared rows before each word of `shared_`.
  std::vector<Row> ranks_;
  Buffer<Claim> claims_;
};

}  // namespace skytune
