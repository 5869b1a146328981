#include "kernels/match/pair_collector.h"

#include <algorithm>
#include <bit>

#include "core/error.h"
#include "core/text.h"

namespace skytune {
namespace {

/// At least 64 partitions for the threads to share, of at most 2^15 rows, which sort in cache.
int row_shift_for(std::size_t rows) {
  return std::min(static_cast<int>(std::bit_width(rows / 128)), 15);
}

}  // namespace

PairCollector::PairCollector(const Settings& settings)
    : settings_(settings),
      exact_limit_(chord_distance.score_of_angle(settings.radius)),
      row_shift_(row_shift_for(settings.table1_rows)),
      pairs_((settings.table1_rows >> row_shift_) + 1, settings.execution) {
  const double limit = settings.distance.score_of_angle(settings.radius);
  surely_inside_ = limit - settings.distance.doubt(limit);
  surely_outside_ = limit + settings.distance.doubt(limit);
  inlets_.reserve(settings.execution.workers());
  for (std::size_t worker = 0; worker < settings.execution.workers(); ++worker) {
    inlets_.emplace_back(*this, worker);
  }
}

void PairCollector::Inlet::measure() {
  const PairCollector& owner = *collector_;
  const std::size_t count = std::exchange(offered_, 0);
  std::array<double, batch_size> scores;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  owner.settings_.distance.score(indexed_.first(count), probing_.first(count), scores.data());

  const std::size_t store_at = std::max<std::size_t>(owner.pairs_.least_batch(), 16384);
  kept_.make_room(store_at + batch_size);
  const Ends& first = owner.settings_.table1_is_indexed ? indexed_ : probing_;
  const Ends& second = owner.settings_.table1_is_indexed ? probing_ : indexed_;
  const double surely_inside = owner.surely_inside_;
  const double surely_outside = owner.surely_outside_;
  Pair* next = &kept_[kept_count_];
  for (std::size_t i = 0; i < count; ++i) {
    bool inside = scores[i] <= surely_inside;
    if (inside != (scores[i] <= surely_outside)) [[unlikely]] {
      inside = chord_distance.score_of(first.point(i), second.point(i)) <= owner.exact_limit_;
    }
    *next = {.row1 = first.rows[i], .row2 = second.rows[i], .score = scores[i]};
    next += inside ? 1 : 0;
  }
  kept_count_ = static_cast<std::size_t>(next - kept_.data());
  if (kept_count_ >= store_at) store();
}

void PairCollector::Inlet::store() {
  PairCollector& owner = *collector_;
  const std::size_t count = std::exchange(kept_count_, 0);
  if ((owner.pair_count_ += count) > owner.settings_.pair_limit) {
    throw Error(
        "more than {} pairs lie within the radius, which is more than memory holds; "
        "use a smaller radius",
        with_commas(owner.settings_.pair_limit));
  }
  const Pair* const kept = kept_.data();
  const int shift = owner.row_shift_;
  owner.pairs_.add(
      worker_, count, [=](std::size_t i) { return kept[i].row1 >> shift; },
      [=](std::size_t i) { return kept[i]; });
}

Buffer<Pair> PairCollector::ordered_pairs() {
  const Execution one_each = settings_.execution.with_blocks_of(1);
  for (Inlet& inlet : inlets_) {
    if (inlet.offered_ != 0) inlet.measure();
    inlet.store();
  }
  const std::vector<std::size_t> offsets =
      block_offsets(one_each, pairs_.partitions(),
                    [&](const Block& block) { return pairs_.runs(block.index).records(); });

  Buffer<Pair> ordered(offsets.back());
  PerWorker<std::vector<std::size_t>> scratch(one_each);
  const Row in_partition = (Row{1} << row_shift_) - 1;
  parallel_for(one_each, pairs_.partitions(), [&](const Block& block) {
    if (offsets[block.index] == offsets[block.index + 1]) return;
    std::vector<std::size_t>& starts = scratch[block.worker];
    starts.resize(std::size_t{in_partition} + 2);
    Pair* const sorted = &ordered[offsets[block.index]];
    counting_sort(
        std::span(starts), pairs_.runs(block.index),
        [=](const Pair& pair) { return pair.row1 & in_partition; },
        [=](const Pair& pair, std::size_t position) { sorted[position] = pair; });
    for (std::size_t row = 0; row <= in_partition; ++row) {
      if (starts[row + 1] - starts[row] < 2) continue;
      std::ranges::sort(sorted + starts[row], sorted + starts[row + 1], {}, &Pair::row2);
    }
  });
  pairs_ = Partitioned<Pair>(0, one_each);
  return ordered;
}

}  // namespace skytune
