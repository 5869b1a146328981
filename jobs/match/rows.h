#pragma once

#include <array>
#include <optional>

#include "io/table.h"
#include "kernels/match/groups.h"

namespace skytune {

/// When rows were seen, in Julian years.
struct Epochs {
  double fixed = NAN;
  /// In place of `fixed`, if not empty. NaN for a row that has none.
  std::span<const double> of_rows;

  double at(std::size_t row) const { return of_rows.empty() ? fixed : of_rows[row]; }
};

/// A table for the kernel, and the memory that it uses beyond its MatchRows.
struct PlacedTable {
  MatchTable table;
  Buffer<double> ra;
  Buffer<double> dec;
  Buffer<double> drifts;
};

/// How many rows of a table lack each thing that a match uses.
struct Gaps {
  enum Kind : std::size_t { position, error, epoch, motion, key, kinds };
  std::array<std::uint64_t, kinds> rows{};
};

/// All that the kernel takes from some rows of a table.
struct MatchRows {
  /// Degrees, a 64-bit key, degrees a year, and Julian years.
  enum Trait : std::size_t { ra, dec, error, key, east, north, epoch, trait_count };

  template <class T = double>
  std::span<const T> values(Trait trait) const {
    if (!traits[trait]) return {};
    return {traits[trait]->GetValues<T>(1), rows_of(*traits[trait])};
  }
  std::size_t size() const { return rows_of(*traits[ra]); }
  Positions positions() const { return {.ra = values(ra), .dec = values(dec)}; }
  Epochs epochs() const { return {.fixed = fixed_epoch, .of_rows = values(epoch)}; }

  /// With each row that has a motion moved to `target`: a fixed epoch, or that of whichever row of
  /// the other table it is compared with. It refers to this.
  PlacedTable placed_at(const Epochs& target, const Execution& execution) const;

  /// Null for those that the table lacks. They have NaN for null.
  std::array<Column, trait_count> traits;
  double fixed_epoch = NAN;
  /// Empty, or 1 for each row that is to match nothing.
  Buffer<std::uint8_t> excluded;
  /// Rows without a position are not counted here.
  Gaps gaps;
  /// What the traits may point into.
  Table table;
};

/// Both tables are moved to `epoch`, or without one each to the other's.
Matches match_rows(const MatchRows& first, const MatchRows& second, std::optional<double> epoch,
                   const MatchProblem& problem, const MatchTuning& tuning);

Friends friends_among(const MatchRows& rows, const MatchProblem& problem,
                      const MatchTuning& tuning);

/// What an index takes that is not in Buffers, for a table of so many rows.
std::size_t uncounted_index_bytes(const MatchTuning& tuning, std::size_t rows);

}  // namespace skytune
