#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "core/buffer.h"
#include "core/parallel.h"
#include "core/resources.h"
#include "kernels/match/distance.h"
#include "kernels/match/search.h"

namespace skytune {

/// Which of the pairs that qualify to keep. Ties go to the lower row of table 1, then of 2.
enum class Find {
  best,    ///< One-to-one: closest first, if neither row is in a pair already kept.
  best1,   ///< The nearest partners of each row of table 1.
  best2,   ///< The nearest partners of each row of table 2.
  mutual,  ///< The pairs that are in both best1 and best2.
  all,
};

enum class ErrorSum { linear, quadrature };

/// An indexed row can be listed four times in one partition, whose positions are 32-bit.
inline constexpr std::size_t most_rows_in_shorter_table = 1'000'000'000;
inline constexpr std::size_t most_rows_in_longer_table = 4'000'000'000;

/// One table of a match.
struct MatchTable {
  /// NOLINTNEXTLINE(*-explicit-*): positions alone are a whole table.
  MatchTable(Positions where = {}) : positions(where) {}

  Positions positions;
  RowTraits traits;
  /// Empty, or 1 for each row that is to match nothing. Its traits are then never read.
  std::span<const std::uint8_t> excluded;
};

struct MatchProblem {
  /// Degrees, not negative. From 180 up, it excludes nothing.
  double radius = 0;
  /// Degrees. Closer pairs do not qualify.
  double min_radius = 0;
  ErrorSum error_sum = ErrorSum::linear;
  Find find = Find::best;
  /// How many partners a row may have under best1 or best2.
  std::size_t nearest = 1;
  /// The most pairs to hold at once, at up to 64 bytes each. A need for more is a MemoryOutgrown.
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
  /// Roughly how many pairs would qualify if the tables were unrelated but as crowded as they are.
  double chance_pairs = 0;

  std::size_t size() const { return rows1.size(); }
};

/// A pair qualifies if its great-circle separation is from min_radius to radius, and is at most the
/// sum of its errors if either table has errors, and its keys are equal if both tables have keys.
Matches crossmatch(const MatchTable& table1, const MatchTable& table2, const MatchProblem& problem,
                   const MatchTuning& tuning = {});

}  // namespace skytune
