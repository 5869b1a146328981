#include "kernels/match/resolve.h"

#include <algorithm>
#include <numeric>
#include <queue>

#include "kernels/match/claims.h"
#include "kernels/match/nearest_first.h"
#include "kernels/select.h"

namespace skytune {
namespace {

/// As parallel_for over the pairs, with blocks that hold whole runs of one row1 and are not empty.
template <class Body>
void for_whole_runs(std::span<const Pair> pairs, const Execution& execution, const Body& body) {
  const Buffer<std::size_t> cuts = tabulate(
      execution.with_blocks_of(64), block_count(execution, pairs.size()) + 1,
      [&](std::size_t block) {
        std::size_t cut = std::min(block * execution.block_rows, pairs.size());
        if (cut == 0 || cut == pairs.size() || pairs[cut].row1 != pairs[cut - 1].row1) return cut;
        const std::span rest = pairs.subspan(cut);
        return cut + static_cast<std::size_t>(
                         std::ranges::upper_bound(rest, rest.front().row1, {}, &Pair::row1) -
                         rest.begin());
      });
  parallel_for(execution, pairs.size(), [&](Block block) {
    block.begin = cuts[block.index];
    block.end = cuts[block.index + 1];
    if (block.size() != 0) body(block);
  });
}

/// Calls visit(begin, end, worker) for each run of one row1.
template <class Visit>
void for_each_run(std::span<const Pair> pairs, const Execution& execution, const Visit& visit) {
  for_whole_runs(pairs, execution, [&](const Block& block) {
    for (std::size_t begin = block.begin, end = begin; begin < block.end; begin = end) {
      while (end < block.end && pairs[end].row1 == pairs[begin].row1) ++end;
      visit(begin, end, block.worker);
    }
  });
}

/// Marks the nearest pair of each run, with no branch on how long the runs are.
void mark_least(const Pairing& pairing, std::span<const Pair> pairs, std::uint8_t* marks) {
  std::fill_n(marks, pairs.size(), 0);
  std::size_t least = 0;
  std::uint64_t lowest = rough_score(pairs[0].score);
  for (std::size_t i = 1; i < pairs.size(); ++i) {
    const std::uint64_t is_new = pairs[i].row1 != pairs[i - 1].row1 ? 1 : 0;
    const std::uint64_t own = rough_score(pairs[i].score);
    lowest |= is_new << 32;
    std::uint64_t is_nearer = (own - lowest) >> 63;
    if (are_close(own, lowest)) [[unlikely]]
      is_nearer = pairing.is_nearer(pairs[i], pairs[least]) ? 1 : 0;
    marks[least] = static_cast<std::uint8_t>(is_new);
    least += (i - least) & -is_nearer;
    lowest += (own - lowest) & -is_nearer;
  }
  marks[least] = 1;
}

/// Clears the mark of each pair that is not the nearest of its row2.
void keep_nearest_of_rows2(const Pairing& pairing, std::span<const Pair> pairs, Marks& marks) {
  Claims claims(pairing, pairs);
  PerWorker<Buffer<Row>> scratch(pairing.tuning);
  parallel_for(pairing.tuning, pairs.size(), [&](const Block& block) {
    scratch[block.worker].make_room(block.size());
    Row* const places = scratch[block.worker].data();
    const RowSet::View shared = claims.shared();
    std::size_t count = 0;
    for (std::size_t i = block.begin; i < block.end;
         count += std::size_t{shared.has(pairs[i++].row2)})
      places[count] = static_cast<Row>(i);
    for (const Row loser : claims.make({places, count})) marks[loser] = 0;
  });
}

/// The one-to-one rule, on all threads. Each row1 claims its nearest row2, and on losing that, its
/// next. Claims in any order end with the pairs that taking the closest first would keep.
Marks keep_by_claims(const Pairing& pairing, std::span<Pair> pairs) {
  const Execution& execution = pairing.tuning;
  for_each_run(pairs, execution, [&](std::size_t begin, std::size_t end, std::size_t) {
    if (end - begin == 1) return;
    std::ranges::sort(pairs.subspan(begin, end - begin), [&](const Pair& one, const Pair& other) {
      return pairing.is_nearer(one, other);
    });
  });
  Claims claims(pairing, pairs);
  // A row1's present claim is marked. Only the thread that it has lost to looks at its pairs.
  Marks marks(pairs.size());
  PerWorker<Buffer<Row>> scratch(execution);
  for_whole_runs(pairs, execution, [&](const Block& block) {
    const Pair* const all = pairs.data();
    std::uint8_t* const keep = marks.data();
    const RowSet::View shared = claims.shared();
    scratch[block.worker].make_room(block.size());
    Row* const places = scratch[block.worker].data();
    keep[block.begin] = 1;
    for (std::size_t i = block.begin + 1, end = block.end; i < end; ++i)
      keep[i] = static_cast<std::uint8_t>(all[i].row1 != all[i - 1].row1);
    // A pair needs no claim if no other has its row2. On most skies that is nearly all.
    std::size_t count = 0;
    for (std::size_t i = block.begin, end = block.end; i < end; ++i) {
      places[count] = static_cast<Row>(i);
      count += keep[i] & std::size_t{shared.has(all[i].row2)};
    }
    while (count != 0) {
      const std::span<Row> losers = claims.make({places, std::exchange(count, 0)});
      for (std::size_t i = 0; i < losers.size(); ++i) {
        const Row ahead = losers[std::min(i + 16, losers.size() - 1)];
        __builtin_prefetch(all + ahead + 1);
        __builtin_prefetch(keep + ahead, 1);
        const Row lost = losers[i];
        const bool has_next = lost + 1 < pairs.size() && all[lost + 1].row1 == all[lost].row1;
        const Row next = lost + Row{has_next};
        keep[lost] = 0;
        keep[next] = static_cast<std::uint8_t>(has_next);
        places[count] = next;
        count += std::size_t{has_next} & std::size_t{shared.has(all[next].row2)};
      }
    }
  });
  return marks;
}

/// The same rule where a row may stand for a pile of them. It takes pairs closest first.
class GreedyOnPiles {
 public:
  GreedyOnPiles(const Pairing& pairing, std::span<const Pair> pairs, Piles& piles1, Piles& piles2,
                OneToOne& result)
      : pairing_(pairing), pairs_(pairs), piles1_(piles1), piles2_(piles2), result_(result) {}

  void run(std::span<const Row> places) {
    for (std::size_t begin = 0, end = 1; begin < places.size(); begin = end++) {
      while (end < places.size() && is_tie(pairs_[places[begin]], pairs_[places[end]])) ++end;
      settle_tie(places.subspan(begin, end - begin));
    }
  }

 private:
  bool is_tie(const Pair& first, const Pair& second) const {
    return second.score - first.score <= pairing_.tuning.distance->doubt(first.score) &&
           pairing_.exact_score(first) == pairing_.exact_score(second);
  }

  /// Rows of table 1 choose in rising order, whichever piles they are in. Each takes the lowest
  /// free row among the piles of table 2 that its own is paired with.
  void settle_tie(std::span<const Row> places) {
    for (std::size_t i = 0; i < places.size(); ++i) {
      const Row pile = pairs_[places[i]].row1;
      if (pairing_.side1.wanted[pile] != 0 && (i == 0 || pairs_[places[i - 1]].row1 != pile))
        turns_.emplace(piles1_.top(pile), i);
    }
    while (!turns_.empty()) {
      const std::size_t first = turns_.top().second;
      turns_.pop();
      const Row pile = pairs_[places[first]].row1;
      Row chosen = Piles::none;
      Row lowest = Piles::none;
      for (std::size_t i = first; i < places.size() && pairs_[places[i]].row1 == pile; ++i) {
        const Row other = pairs_[places[i]].row2;
        if (pairing_.side2.wanted[other] == 0 || piles2_.top(other) >= lowest) continue;
        lowest = piles2_.top(other);
        chosen = places[i];
      }
      if (chosen != Piles::none && keep(chosen)) turns_.emplace(piles1_.top(pile), first);
    }
  }

  /// Returns whether its pile of table 1 has more rows.
  bool keep(Row place) {
    const Pair& pair = pairs_[place];
    if (piles1_.is_piled(pair.row1) || piles2_.is_piled(pair.row2)) {
      result_.from_piles.push_back({piles1_.top(pair.row1), piles2_.top(pair.row2), pair.score});
    } else {
      result_.keep[place] = 1;
    }
    if (!piles2_.take(pair.row2)) pairing_.side2.wanted[pair.row2] = 0;
    if (!piles1_.take(pair.row1)) pairing_.side1.wanted[pair.row1] = 0;
    return pairing_.side1.wanted[pair.row1] != 0;
  }

  const Pairing& pairing_;
  std::span<const Pair> pairs_;
  Piles& piles1_;
  Piles& piles2_;
  OneToOne& result_;
  /// A pile's top row, and where its pairs start.
  using Turn = std::pair<Row, std::size_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
};

}  // namespace

Marks mark_nearest(const Pairing& pairing, std::span<const Pair> pairs, std::size_t count,
                   std::size_t least) {
  Marks marks(pairs.size());
  if (count == 1) {
    for_whole_runs(pairs, pairing.tuning, [&](const Block& block) {
      mark_least(pairing, pairs.subspan(block.begin, block.size()), &marks[block.begin]);
    });
    return marks;
  }
  const auto is_nearer = [&](std::size_t a, std::size_t b) {
    return pairing.is_nearer(pairs[a], pairs[b]);
  };
  PerWorker<std::vector<std::size_t>> scratch(pairing.tuning);
  for_each_run(pairs, pairing.tuning, [&](std::size_t begin, std::size_t end, std::size_t worker) {
    const bool keeps_all = end - begin <= count && end - begin >= least;
    std::fill(&marks[begin], marks.data() + end, keeps_all ? 1 : 0);
    if (end - begin <= count) return;
    std::vector<std::size_t>& places = scratch[worker];
    places.resize(end - begin);
    std::iota(places.begin(), places.end(), begin);
    std::ranges::nth_element(places, places.begin() + static_cast<std::ptrdiff_t>(count),
                             is_nearer);
    for (const std::size_t place : std::span(places).first(count)) marks[place] = 1;
  });
  return marks;
}

Marks mark_mutual(const Pairing& pairing, std::span<const Pair> pairs) {
  Marks marks = mark_nearest(pairing, pairs, 1);
  keep_nearest_of_rows2(pairing, pairs, marks);
  return marks;
}

OneToOne mark_one_to_one(const Pairing& pairing, std::span<Pair> pairs, Piles& piles1,
                         Piles& piles2) {
  if (!piles1.any() && !piles2.any()) return {.keep = keep_by_claims(pairing, pairs)};
  // A pair that competes for neither of its rows is kept.
  const RowSet shared2 = repeated_rows2(pairing, pairs);
  const Marks contested = tabulate(pairing.tuning, pairs.size(), [&](std::size_t i) {
    const Pair& pair = pairs[i];
    return static_cast<std::uint8_t>((i > 0 && pairs[i - 1].row1 == pair.row1) ||
                                     (i + 1 < pairs.size() && pairs[i + 1].row1 == pair.row1) ||
                                     shared2.view().has(pair.row2) || piles1.is_piled(pair.row1) ||
                                     piles2.is_piled(pair.row2));
  });
  OneToOne result{.keep = tabulate(pairing.tuning, pairs.size(), [&](std::size_t i) {
                    return static_cast<std::uint8_t>(contested[i] ^ 1);
                  })};
  GreedyOnPiles(pairing, pairs, piles1, piles2, result)
      .run(nearest_first(pairing, pairs, contested));
  return result;
}

}  // namespace skytune
