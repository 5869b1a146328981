#pragma once

#include <cstdint>

#include "kernels/match/crossmatch.h"

namespace skytune {

/// A group for each item: a pair or a row. Groups are numbered from 1 in the order of their first
/// items. An item that is alone has 0 for both.
struct Groups {
  Buffer<std::int32_t> ids;
  Buffer<std::int64_t> sizes;
  /// The number of groups.
  std::size_t count = 0;
};

/// Pairs are of one group if a chain of shared rows links them.
Groups group_pairs(const Matches& matches, std::size_t table1_rows, std::size_t table2_rows,
                   const Execution& execution);

struct Friends {
  Groups groups;
  /// 1 for each row that is alone or is the first of its group.
  Buffer<std::uint8_t> leads;
  std::size_t invalid_rows = 0;
};

/// Friends of friends: rows are of one group if a chain of pairs that qualify links them. No pair
/// is stored, so memory follows the rows. The problem's mode is ignored.
Friends find_friends(const MatchTable& table, const MatchProblem& problem,
                     const MatchTuning& tuning = {});

}  // namespace skytune
