#pragma once

#include <cstddef>

#include "core/buffer.h"
#include "core/parallel.h"
#include "core/resources.h"
#include "kernels/match/distance.h"
#include "kernels/match/search.h"

namespace skytune {

/// Which of the pairs within the radius to keep. Ties go to the lower row of table 1, then of 2.
enum class Find {
  best,    ///< One-to-one: closest first, if neither row is in a pair already kept.
  best1,   ///< The nearest partner of each row of table 1.
  best2,   ///< The nearest partner of each row of table 2.
  mutual,  ///< The pairs that are in both best1 and best2.
  all,
};

/// An indexed row can be listed four times in one partition, whose positions are 32-bit.
inline constexpr std::size_t most_rows_in_shorter_table = 1'000'000'000;
inline constexpr std::size_t most_rows_in_longer_table = 4'000'000'000;

struct MatchProblem {
  /// Degrees, not negative. From 180 up, every pair matches.
  double radius = 0;
  Find find = Find::best;
  /// More pairs within the radius than this is an Error. Each needs up to 40 bytes.
  std::size_t pair_limit = available_memory() / 64;
};

/// Nothing here changes which pairs are found, or their order.
struct MatchTuning : Execution {
  Index index = sorted_index;
  const Distance* distance = &chord_distance;
  healpix::Pixelizer pixelizer = healpix::pixelize_simd;
  Coverage coverage = no_coverage;
};

/// Ordered by row of table 1, then of table 2.
struct Matches {
  Buffer<Row> rows1;
  Buffer<Row> rows2;
  /// Arcseconds. Distance variants agree on them within `separation_tolerance`.
  Buffer<double> separations;
  /// Rows without a valid position, which match nothing.
  std::size_t invalid_rows1 = 0;
  std::size_t invalid_rows2 = 0;

  std::size_t size() const { return rows1.size(); }
};

/// Finds the pairs whose great-circle separation is at most the radius.
Matches crossmatch(Positions table1, Positions table2, const MatchProblem& problem,
                   const MatchTuning& tuning = {});

}  // namespace skytune
