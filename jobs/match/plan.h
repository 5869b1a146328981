#pragma once

#include <deque>

#include "jobs/match/input.h"
#include "jobs/match/output_columns.h"
#include "jobs/match/request.h"

namespace skytune {

/// What matching the first table with one other has found.
struct MatchTally {
  /// Of the first table and of the other.
  std::array<std::size_t, 2> rows{};
  std::array<std::size_t, 2> matched{};
  std::array<Gaps, 2> gaps{};
  std::size_t pairs = 0;
  /// Arcseconds.
  double median_separation = NAN;
  double chance_pairs = 0;
};

/// What one table brings to the output, or to a part of it.
struct JoinedTable {
  /// Picked by JoinedRows::in_table.
  Excerpt excerpt;
  /// The same. Null if they are its rows' places in the excerpt.
  Column row_numbers;
  /// Of its pairs with the first table, picked by JoinedRows::in_matches.
  Column separations;
  std::optional<GroupColumns> groups;
};

/// A match as far as the options and the tables' headers decide it.
class MatchPlan {
 public:
  explicit MatchPlan(const Arguments& arguments);

  /// Whether a row of the first table (0) or of another (1) can be in two pairs.
  bool can_repeat(std::size_t side) const;
  /// Whether the output has the groups of that table's pairs.
  bool has_groups(std::size_t table) const;
  std::size_t column_count() const { return columns_.size(); }
  bool has_row_numbers() const { return request.pairs_only; }

  TableView view(const JoinedRows& rows, std::vector<JoinedTable> tables) const;
  /// With a tally for each table but the first. An Error if some table has no valid position.
  void report_gaps(std::span<const MatchTally> tallies) const;
  std::string summary(std::span<const MatchTally> tallies) const;

  MatchRequest request;
  std::deque<MatchInput> inputs;

 private:
  void check_inputs() const;
  void plan_columns();

  std::vector<OutputColumn> columns_;
};

}  // namespace skytune
