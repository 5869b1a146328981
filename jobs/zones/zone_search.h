#pragma once

// A search of one table or two that is made a zone of the sky at a time, by a whole team.

#include <functional>
#include <vector>

#include "jobs/match/input.h"
#include "kernels/match/zones.h"

namespace skytune {

/// The rows of one table that a zone holds, in the table's order. All can match.
struct ZoneRows {
  /// Another zone holds the row too, or also owns it.
  enum Place : std::uint8_t { inner, shared, foreign };

  MatchRows rows;
  /// In the whole table.
  std::span<const Row> numbers;
  Buffer<std::uint8_t> places;
};

struct Zone {
  /// Counts from 0.
  std::size_t number;
  std::vector<ZoneRows> tables;
  /// For a row that this zone holds, the zones that own a place within reach of it.
  std::function<Zones::Range(std::size_t table, Row row)> in_reach;
};

struct ZoneWork {
  /// The farthest that a row's result can depend on other rows, in reaches of one pair.
  double margin = 1;
  /// If set, there is no such bound, and `margin` is only the least to try. The whole team calls it
  /// at the end. Unless it is true, all is done again with wider margins.
  std::function<bool()> zones_agree;
  /// Discards all that was found. It is called first, and perhaps again.
  std::function<void()> restart;
  /// For each of this member's zones in turn. If it has no room, all is done again in smaller ones.
  std::function<void(const Zone&)> search;
};

/// `inputs` have been stored. `epoch` is as in match_rows(). Returns the gaps of each input.
std::vector<Gaps> search_in_zones(std::span<const MatchInput* const> inputs, CommonGround ground,
                                  const MatchProblem& problem, std::optional<double> epoch,
                                  const MatchTuning& tuning, LongRun& run, const ZoneWork& work);

}  // namespace skytune
