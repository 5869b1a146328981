#include "kernels/match/passes.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/memory_cap.h"
#include "core/stages.h"
#include "core/text.h"
#include "core/units.h"
#include "kernels/match/contenders.h"
#include "kernels/match/pair_search.h"
#include "kernels/match/pair_store.h"
#include "kernels/match/row_set.h"
#include "kernels/select.h"

namespace skytune {
namespace {

/// Where a row of side 1 keeps one pair at most, the order of its pairs does not matter.
PairStore::Order order_for(const MatchProblem& problem) {
  return problem.find == Find::all || problem.nearest > 1 ? PairStore::Order::both_rows
                                                          : PairStore::Order::row1;
}

/// Nothing, if there are more than `limit`. With `for_nearest`, a pair may be left out if its row1
/// has a nearer one.
std::optional<Buffer<Pair>> pairs_within(const Pairing& pairing, const Crowding& crowding,
                                         double radius, double limit, bool for_nearest = false) {
  try {
    PairStore store(pairing.side1.size(),
                    crowding.pairs_within(std::min(radius, crowding.usual_radius())),
                    pairing.tuning, static_cast<std::size_t>(limit));
    std::optional<Contenders> contenders;
    if (for_nearest)
      contenders.emplace(pairing.side1.size(), pairing.tuning, static_cast<std::size_t>(limit));
    find_pairs(pairing, crowding, radius,
               contenders ? PairSink(std::bind_front(&Contenders::add, &*contenders))
                          : PairSink(std::bind_front(&PairStore::add, &store)));
    const Stage stage("order");
    if (contenders) contenders->move_to(store);
    contenders.reset();
    return store.ordered(order_for(pairing.problem));
  } catch (const PairStore::Overflow&) {
    return std::nullopt;
  }
}

MemoryOutgrown too_many(const Pairing& pairing, double estimate) {
  const auto limit = static_cast<double>(pairing.problem.pair_limit);
  const double pairs = std::max(estimate, limit);
  const Error error(
      "{} {} pairs lie within the radius, which would take {} of memory where there is room for {} "
      "pairs; use a smaller radius, or keep only the nearest",
      estimate > limit ? "about" : "over", with_commas(static_cast<std::uint64_t>(pairs)),
      format_bytes(64 * pairs), with_commas(pairing.problem.pair_limit));
  return {error, 64 * pairs};
}

Selection select_all(const Pairing& pairing, const Crowding& crowding) {
  const auto limit = static_cast<double>(pairing.problem.pair_limit);
  const double estimate =
      crowding.pairs_within(crowding.usual_radius()) -
      (pairing.problem.min_radius > 0 ? crowding.pairs_within(pairing.problem.min_radius) : 0);
  // The estimate is rough, so a near miss is tried.
  std::optional<Buffer<Pair>> pairs;
  if (estimate < 2 * limit) pairs = pairs_within(pairing, crowding, pairing.problem.radius, limit);
  if (!pairs) throw too_many(pairing, estimate);
  return {.pairs = std::move(*pairs)};
}

/// How many pairs one pass may find without their cost outweighing that of the rows.
double affordable_pairs(const Pairing& pairing, std::size_t partners) {
  const auto rows1 = static_cast<double>(pairing.side1.count);
  const auto rows2 = static_cast<double>(pairing.side2.count);
  return rows1 * (2 * std::min(static_cast<double>(partners), rows2) - 1) + rows2 + 1000;
}

/// Pairs have 32-bit places while they are resolved.
double most_pairs(const Pairing& pairing) {
  return std::min(static_cast<double>(pairing.problem.pair_limit), 4e9);
}

/// Holds the wanted rows of a side in their order, so that later passes need not look at the rest.
class OpenRows {
 public:
  Row origin(Row row) const { return origins_.size() == 0 ? row : origins_[row]; }

  void pack(Side& side, const Execution& execution) {
    const Buffer<Row> rows = select_marked(execution, side.wanted,
                                           [](std::size_t row) { return static_cast<Row>(row); });
    const auto gather = [&]<class T>(std::span<const T>& values, Buffer<T>& home) {
      if (values.empty()) return;
      home = tabulate(execution, rows.size(), [&](std::size_t i) { return values[rows[i]]; });
      values = home;
    };
    gather(side.positions.ra, ra_);
    gather(side.positions.dec, dec_);
    gather(side.traits.errors, errors_);
    gather(side.traits.keys, keys_);
    origins_ = tabulate(execution, rows.size(), [&](std::size_t i) { return origin(rows[i]); });
    wanted_ = tabulate(execution, rows.size(), [](std::size_t) -> std::uint8_t { return 1; });
    side.wanted = wanted_;
  }

 private:
  Buffer<Row> origins_;
  Buffer<double> ra_;
  Buffer<double> dec_;
  Buffer<double> errors_;
  Buffer<std::uint64_t> keys_;
  Buffer<std::uint8_t> wanted_;
};

/// Clears `wanted` for the row1 of each pair whose place meets `is_closing`.
template <class IsClosing>
void close_rows1(const Side& side, std::span<const Pair> pairs, const Execution& execution,
                 const IsClosing& is_closing) {
  parallel_for(execution, pairs.size(), [&](const Block& block) {
    std::uint8_t spare = 0;
    // Two blocks may close one row.
    const auto close = [is_closing, pairs, wanted = side.wanted.data(), &spare](std::size_t i) {
      const std::array<std::uint8_t*, 2> places{&spare, wanted + pairs[i].row1};
      std::atomic_ref(*places[is_closing(i) ? 1 : 0]).store(0, std::memory_order_relaxed);
    };
    for (std::size_t i = block.begin, end = block.end; i < end; ++i) close(i);
  });
}

/// `best`, or the nearest partners of each row of side 1.
class Passes {
 public:
  /// With `turned`, the pairs come out with their two rows exchanged.
  Passes(Pairing pairing, const Crowding& crowding, bool turned)
      : pairing_(std::move(pairing)),
        crowding_(crowding),
        one_to_one_(pairing_.problem.find == Find::best),
        partners_(pairing_.problem.find == Find::best1 || pairing_.problem.find == Find::best2
                      ? pairing_.problem.nearest
                      : 1),
        turned_(turned),
        kept_(turned ? pairing_.side2.size() : pairing_.side1.size(), 0, pairing_.tuning) {}

  Selection run() {
    // Where the first pass finds many of the pairs, they stay where they are, already in order.
    Selection held;
    for (bool is_first = covered_ == 0; pairing_.side1.count > 0 && pairing_.side2.count > 0;
         is_first = false) {
      Selection selection{.pairs = next_pairs()};
      const Stage stage("resolve");
      if (one_to_one_) {
        OneToOne chosen = mark_one_to_one(pairing_, selection.pairs, piles1_, piles2_);
        selection.keep = std::move(chosen.keep);
        keep(0, chosen.from_piles);
      } else {
        selection.keep =
            mark_nearest(pairing_, selection.pairs, partners_, is_done() ? 0 : partners_);
      }
      const bool can_hold = is_first && !turned_ && !has_piles_;
      if (can_hold && is_done()) return selection;
      if (!is_done()) close_rows(selection);
      if (can_hold && selection.pairs.size() > pairing_.side1.count / 4) {
        held = std::move(selection);
      } else {
        keep(selection);
      }
      if (is_done()) break;
      take_stock();
    }
    const Stage stage("order");
    (held.pairs.size() == 0 ? held.pairs : held.later) =
        kept_.ordered(turned_ ? PairStore::Order::both_rows : order_for(pairing_.problem));
    return held;
  }

  /// For wanted rows of side 1 that are known to have no pair within `radius`. A row whose nearest
  /// is among `spoilers` of side 2 keeps none.
  Buffer<Pair> run_beyond(double radius, const RowSet* spoilers = nullptr) {
    spoilers_ = spoilers;
    covered_ = radius;
    {
      const Stage stage("resolve");
      take_stock();
    }
    return run().pairs;
  }

  /// Every pair of open rows within a wider radius than the last.
  Buffer<Pair> next_pairs() {
    double radius = next_radius();
    if (expected_within(radius) > 4 * affordable_pairs(pairing_, partners_) && collapse_piles())
      radius = next_radius();
    const bool for_nearest = covered_ > 0 && !one_to_one_ && partners_ == 1;
    while (true) {
      const bool can_shrink = radius > 1.001 * std::max(covered_, finest_radius);
      const double limit =
          std::min(can_shrink ? slack_ * affordable_pairs(pairing_, partners_) : HUGE_VAL,
                   most_pairs(pairing_));
      if (std::optional<Buffer<Pair>> pairs =
              pairs_within(pairing_, crowding_, radius, limit, for_nearest)) {
        covered_ = radius;
        return std::move(*pairs);
      }
      if (collapse_piles()) continue;
      if (!can_shrink) throw too_many(pairing_, expected_within(radius));
      radius = std::max((covered_ + radius) / 2, finest_radius);
      slack_ *= 1.25;
    }
  }

  /// Degrees: the radius of the last pass.
  double covered() const { return covered_; }
  bool is_done() const { return covered_ == pairing_.problem.radius; }

 private:
  double expected_within(double radius) const {
    return crowding_.pairs_within(
        std::max(std::min(radius, crowding_.usual_radius()), finest_radius));
  }

  /// How many pairs the next pass should find.
  double pairs_to_aim_at() const {
    const double affordable = affordable_pairs(pairing_, partners_);
    if (one_to_one_ || covered_ == 0) return 0.55 * affordable;
    // Every pass goes through all of side 2, so passes are dear. But a few partners for each open
    // row close nearly all of them.
    return std::min(0.9 * affordable,
                    5 * static_cast<double>(partners_) * static_cast<double>(pairing_.side1.count) +
                        affordable / 24);
  }

  double next_radius() const {
    const double aim = pairs_to_aim_at();
    // The last pass may find more, since it saves another.
    if (expected_within(pairing_.problem.radius) <= (one_to_one_ ? 2.75 : 3.5) * aim)
      return pairing_.problem.radius;
    // Steady growth keeps the passes few where the estimate counts pairs that do not qualify.
    const double least =
        std::max({1.5 * covered_, 1.25 * pairing_.problem.min_radius, finest_radius});
    double radius = crowding_.radius_for(aim);
    // Where most pairs are true counterparts, a far smaller radius finds them with no rivals.
    if (covered_ == 0 && expected_within(radius / 8) > 0.4 * expected_within(radius)) radius /= 8;
    radius = std::max(radius, least);
    // Past the usual radius, only the rows with large errors have any more pairs.
    return radius < crowding_.usual_radius() ? radius : pairing_.problem.radius;
  }

  /// Returns false if that has been done, or cannot be.
  bool collapse_piles() {
    if (has_piles_ || pairing_.has_motion()) return false;
    // A row of side 1 has partners of its own unless it is one-to-one.
    if (one_to_one_) piles1_ = Piles(pairing_.side1, 1, pairing_.tuning);
    piles2_ = Piles(pairing_.side2, partners_, pairing_.tuning);
    crowding_ = Crowding(pairing_);
    return has_piles_ = true;
  }

  void close_rows(const Selection& selection) const {
    close_rows1(pairing_.side1, selection.pairs, pairing_.tuning,
                [keep = selection.keep.data()](std::size_t i) { return keep[i] != 0; });
    if (!one_to_one_) return;
    const auto rows2 = static_cast<Row>(pairing_.side2.size());
    const RowSet taken =
        RowSet::of(rows2, selection.pairs.size(), pairing_.tuning,
                   [rows2, pairs = selection.pairs.data(), keep = selection.keep.data()](
                       std::size_t i) { return rows2 + keep[i] * (pairs[i].row2 - rows2); });
    parallel_for(pairing_.tuning, rows2, [&](const Block& block) {
      taken.view().clear_marks(pairing_.side2.wanted.data(), block);
    });
  }

  void keep(const Selection& selection) {
    PerWorker<Buffer<Pair>> scratch(pairing_.tuning);
    parallel_for(pairing_.tuning, selection.pairs.size(), [&](const Block& block) {
      scratch[block.worker].make_room(block.size());
      Pair* const first = scratch[block.worker].data();
      Pair* next = first;
      for (std::size_t i = block.begin; i < block.end; next += selection.keep[i++])
        *next = selection.pairs[i];
      if (spoilers_ != nullptr) {
        const std::span marked(first, std::exchange(next, first));
        for (const RowSet::View spoilers = spoilers_->view(); const Pair pair : marked) {
          *next = pair;
          next += static_cast<std::size_t>(!spoilers.has(pair.row2));
        }
      }
      keep(block.worker, {first, next});
    });
  }

  void keep(std::size_t worker, std::span<Pair> pairs) {
    for (Pair& pair : pairs) {
      pair = {
          .row1 = open1_.origin(pair.row1), .row2 = open2_.origin(pair.row2), .score = pair.score};
      if (turned_) std::swap(pair.row1, pair.row2);
    }
    kept_.add(worker, pairs);
  }

  void take_stock() {
    count_open_rows(pairing_.side1, open1_);
    if (one_to_one_) count_open_rows(pairing_.side2, open2_);
    crowding_ = Crowding(pairing_);
  }

  void count_open_rows(Side& side, OpenRows& open) const {
    side.count = mark_offsets(pairing_.tuning, side.wanted).back();
    // Piles and placements know rows by their present numbers.
    if (side.count < side.size() / 2 && !has_piles_ && !pairing_.has_motion())
      open.pack(side, pairing_.tuning);
  }

  Pairing pairing_;
  Crowding crowding_;
  bool one_to_one_;
  std::size_t partners_;
  bool turned_;
  double covered_ = 0;
  /// A pass is abandoned at this many times the affordable pairs.
  double slack_ = 6;
  bool has_piles_ = false;
  const RowSet* spoilers_ = nullptr;
  OpenRows open1_;
  OpenRows open2_;
  Piles piles1_;
  Piles piles2_;
  PairStore kept_;
};

/// The pairs whose row1 is the nearest of their row2. None of those has a partner within `covered`.
Buffer<Pair> nearest_of_rows2(const Pairing& pairing, const Crowding& crowding, double covered,
                              std::span<const Pair> pairs) {
  const MatchTuning& tuning = pairing.tuning;
  std::optional<Stage> stage(std::in_place, "resolve");
  Marks is_picked =
      tabulate(tuning, pairing.side2.size(), [](std::size_t) -> std::uint8_t { return 0; });
  parallel_for(tuning, pairs.size(), [&](const Block& block) {
    for (const Pair& pair : pairs.subspan(block.begin, block.size()))
      std::atomic_ref(is_picked[pair.row2]).store(1, std::memory_order_relaxed);
  });
  Pairing back = pairing.swapped();
  back.side1.wanted = is_picked;
  stage.reset();
  const Buffer<Pair> replies = Passes(back, crowding, false).run_beyond(covered);

  stage.emplace("resolve");
  // Each row2 that was picked has a nearest partner, so nothing unset is read.
  Buffer<Row> nearest(pairing.side2.size());
  parallel_for(tuning, replies.size(), [&](const Block& block) {
    for (std::size_t i = block.begin; i < block.end; ++i)
      nearest[replies[i].row1] = replies[i].row2;
  });
  const Marks marks =
      tabulate(tuning, pairs.size(), [pairs, nearest = nearest.data()](std::size_t i) {
        return static_cast<std::uint8_t>(nearest[pairs[i].row2] == pairs[i].row1);
      });
  return select_marked(tuning, marks, [pairs](std::size_t i) { return pairs[i]; });
}

/// The first pass settles each row of either side that it finds any pair for. The other rows of
/// side 1 then look farther, and only the unsettled rows that they pick look back.
Selection select_mutual(const Pairing& pairing, const Crowding& crowding) {
  if (pairing.side1.count == 0 || pairing.side2.count == 0) return {};
  const MatchTuning& tuning = pairing.tuning;
  Passes narrow(pairing, crowding, false);
  Selection selection{.pairs = narrow.next_pairs()};
  std::optional<Stage> stage(std::in_place, "resolve");
  selection.keep = mark_mutual(pairing, selection.pairs);
  if (narrow.is_done()) return selection;

  const OwnedSide open1(pairing.side1, tuning);
  close_rows1(open1, selection.pairs, tuning, [](std::size_t) { return true; });
  const RowSet settled2 =
      RowSet::of(pairing.side2.size(), selection.pairs.size(), tuning,
                 [pairs = selection.pairs.data()](std::size_t i) { return pairs[i].row2; });
  stage.reset();
  const Buffer<Pair> picks =
      Passes({open1, pairing.side2, pairing.problem, tuning}, crowding, false)
          .run_beyond(narrow.covered(), &settled2);
  selection.later = nearest_of_rows2(pairing, crowding, narrow.covered(), picks);
  if (selection.pairs.size() == 0) return {.pairs = std::move(selection.later)};
  return selection;
}

}  // namespace

Selection select_pairs(const Pairing& pairing, const Crowding& crowding) {
  const Find find = pairing.problem.find;
  if (find == Find::all) return select_all(pairing, crowding);
  if (find == Find::mutual) return select_mutual(pairing, crowding);
  return Passes(find == Find::best2 ? pairing.swapped() : pairing, crowding, find == Find::best2)
      .run();
}

}  // namespace skytune
