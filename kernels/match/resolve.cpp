#include "kernels/match/resolve.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "kernels/match/row_set.h"

namespace skytune {
namespace {

/// A score's bits above a pair's position. Scores are not negative, so these sort by score and then
/// by position, which is the order of the tie rule.
using Rank = hwy::uint128_t;

Rank rank_of(double score, std::size_t position) {
  return {.lo = position, .hi = std::bit_cast<std::uint64_t>(score)};
}

double score_of(const Rank& rank) { return std::bit_cast<double>(rank.hi); }

void sort_ranks(std::span<Rank> ranks) {
  hwy::VQSort(ranks.data(), ranks.size(), hwy::SortAscending());
}

/// Reorders each run of scores that are too close to call, by the shared routine.
void settle_near_ties(std::span<Rank> ranks, std::span<const Pair> pairs, const Side& table1,
                      const Side& table2, const Distance& distance) {
  const auto close_to_previous = [&](std::size_t i) {
    return score_of(ranks[i]) - score_of(ranks[i - 1]) <= distance.doubt(score_of(ranks[i]));
  };
  for (std::size_t begin = 0, end = 1; begin < ranks.size(); begin = end++) {
    while (end < ranks.size() && close_to_previous(end)) ++end;
    if (end - begin == 1) continue;
    const std::span<Rank> run = ranks.subspan(begin, end - begin);
    for (Rank& rank : run) {
      const Pair& pair = pairs[rank.lo];
      rank = rank_of(chord_distance.score_of(table1.point(pair.row1), table2.point(pair.row2)),
                     rank.lo);
    }
    sort_ranks(run);
  }
}

}  // namespace

Buffer<std::uint8_t> resolve(std::span<const Pair> pairs, Find find, const Side& table1,
                             const Side& table2, const MatchTuning& tuning) {
  const bool once_in_1 = find != Find::all && find != Find::best2;
  const bool once_in_2 = find != Find::all && find != Find::best1;
  const auto row2_of = [&](std::size_t i) { return pairs[i].row2; };
  const RowSet shared2 =
      once_in_2 ? RowSet::repeated(table2.size(), pairs.size(), tuning, row2_of) : RowSet();

  // A pair that competes for neither of its rows is kept. On most skies that is nearly all.
  Buffer<std::uint8_t> keep(pairs.size());
  const std::vector<std::size_t> offsets =
      block_offsets(tuning, pairs.size(), [&](const Block& block) {
        std::size_t contests = 0;
        for (std::size_t i = block.begin; i < block.end; ++i) {
          const bool shares1 =
              once_in_1 && ((i > 0 && pairs[i - 1].row1 == pairs[i].row1) ||
                            (i + 1 < pairs.size() && pairs[i + 1].row1 == pairs[i].row1));
          const bool contested = shares1 || (once_in_2 && shared2.has(pairs[i].row2));
          keep[i] = contested ? 0 : 1;
          contests += contested ? 1 : 0;
        }
        return contests;
      });
  if (offsets.back() == 0) return keep;

  Buffer<Rank> ranks(offsets.back());
  parallel_for(tuning, pairs.size(), [&](const Block& block) {
    std::size_t next = offsets[block.index];
    for (std::size_t i = block.begin; next < offsets[block.index + 1]; ++i) {
      ranks[next] = rank_of(pairs[i].score, i);
      next += keep[i] == 0 ? 1 : 0;
    }
  });
  sort_ranks(ranks);
  if (tuning.distance->relative_error != 0) {
    settle_near_ties(ranks, pairs, table1, table2, *tuning.distance);
  }

  // Closest first. In `best` only a kept pair uses up its rows; in the other modes any pair does.
  RowSet used1(table1.size());
  RowSet used2(table2.size());
  for (const Rank& rank : ranks) {
    const Pair& pair = pairs[rank.lo];
    const bool free = !(once_in_1 && used1.has(pair.row1)) && !(once_in_2 && used2.has(pair.row2));
    keep[rank.lo] = free ? 1 : 0;
    used1.add(pair.row1, free || find != Find::best);
    used2.add(pair.row2, free || find != Find::best);
  }
  return keep;
}

}  // namespace skytune
