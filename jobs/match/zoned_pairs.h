#pragma once

#include "io/cache/shelf.h"
#include "jobs/match/plan.h"
#include "jobs/zones/bins.h"
#include "jobs/zones/zone_groups.h"
#include "jobs/zones/zone_search.h"

namespace skytune {

/// The pairs of the first table with one other, found a zone at a time by the whole team.
class ZonedPairs {
 public:
  /// The columns of a pair. The last two are ZoneGroups::Labels, and are there only with groups.
  enum PairColumn : std::size_t { row1, row2, separation, root, group_size };

  ZonedPairs(const MatchPlan& plan, std::size_t table, const MatchTuning& tuning, LongRun& run);

  /// Its `matched` are still to be counted.
  MatchTally tally;
  /// The other table's rows, and their pairs in a bin for each range, with the member that has it.
  RowRanges ranges;
  std::optional<Shelf> shelf;
  /// The pairs of each granule of the first table.
  std::vector<std::uint64_t> in_granules;
  std::optional<ZoneGroups> groups;

 private:
  void restart();
  void search(const Zone& zone);
  void check_borders(const Zone& zone, const Matches& found);
  std::vector<Column> label_groups(const Zone& zone, const Matches& kept,
                                   std::span<const Row> rows1);
  void keep(const std::vector<Column>& pairs);

  const MatchPlan& plan_;
  std::size_t table_;
  MatchProblem problem_;
  MatchTuning tuning_;
  LongRun& run_;
  /// The pairs whose separations as floats start with each 18 bits after the sign.
  std::vector<std::uint64_t> separations_;
  /// 0 over the whole team if the zones agree on the partners of all rows near their borders.
  std::uint64_t disagreement_ = 0;
};

}  // namespace skytune
