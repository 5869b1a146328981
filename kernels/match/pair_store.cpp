#include "kernels/match/pair_store.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace skytune {
namespace {

/// Partitions that sort in cache: of about 2^15 pairs, and no more rows than that. At least 64 for
/// the threads to share, and where the rows allow no more than 2,048, so that filling them stays
/// quick.
int row_shift_for(std::size_t rows, double pairs) {
  const double partitions = std::clamp(pairs / 32768, 128.0, 2048.0);
  return std::min(static_cast<int>(std::bit_width(
                      static_cast<std::size_t>(static_cast<double>(rows) / partitions))),
                  15);
}

std::uint64_t order_of(const Pair& pair) { return (std::uint64_t{pair.row1} << 32) | pair.row2; }

struct Scratch {
  Buffer<std::size_t> starts;
  Buffer<std::uint64_t> keys;
  Buffer<double> scores;
};

/// For pairs of one row1.
void order_by_row2(std::span<Pair> run, Scratch& scratch) {
  if (run.size() < 12) {
    std::ranges::sort(run, {}, &Pair::row2);
    return;
  }
  scratch.keys.make_room(run.size());
  scratch.scores.make_room(run.size());
  for (std::size_t i = 0; i < run.size(); ++i) {
    scratch.keys[i] = (std::uint64_t{run[i].row2} << 32) | i;
    scratch.scores[i] = run[i].score;
  }
  hwy::VQSort(scratch.keys.data(), run.size(), hwy::SortAscending());
  for (std::size_t i = 0; i < run.size(); ++i) {
    run[i].row2 = static_cast<Row>(scratch.keys[i] >> 32);
    run[i].score = scratch.scores[static_cast<Row>(scratch.keys[i])];
  }
}

}  // namespace

PairStore::PairStore(std::size_t rows1, double expected_pairs, const Execution& execution,
                     std::size_t limit)
    : execution_(execution.with_blocks_of(1)),
      limit_(limit),
      row_shift_(row_shift_for(rows1, expected_pairs)),
      pairs_((rows1 >> row_shift_) + 1, execution),
      batches_(execution) {}

void PairStore::add(std::size_t worker, std::span<const Pair> pairs) {
  Batch& batch = batches_[worker];
  const std::size_t room = std::max<std::size_t>(pairs_.least_batch(), 16384);
  batch.pairs.make_room(room);
  while (!pairs.empty()) {
    const std::size_t taken = std::min(pairs.size(), room - batch.count);
    std::ranges::copy(pairs.first(taken), &batch.pairs[batch.count]);
    pairs = pairs.subspan(taken);
    batch.count += taken;
    if (batch.count == room) store(worker);
  }
}

void PairStore::store(std::size_t worker) {
  const std::size_t count = std::exchange(batches_[worker].count, 0);
  if (count_.fetch_add(count) + count > limit_) throw Overflow{};
  const Pair* const batch = batches_[worker].pairs.data();
  pairs_.add(
      worker, count, [batch, shift = row_shift_](std::size_t i) { return batch[i].row1 >> shift; },
      [batch](std::size_t i) { return batch[i]; });
}

Buffer<Pair> PairStore::ordered(Order order) {
  parallel_for(execution_, batches_.size(), [&](const Block& block) { store(block.index); });
  const std::vector<std::size_t> offsets =
      block_offsets(execution_, pairs_.partitions(),
                    [&](const Block& block) { return pairs_.runs(block.index).records(); });

  Buffer<Pair> ordered(offsets.back());
  PerWorker<Scratch> scratch(execution_);
  const Row in_partition = (Row{1} << row_shift_) - 1;
  parallel_for(execution_, pairs_.partitions(), [&](const Block& block) {
    const std::span sorted(ordered.data() + offsets[block.index],
                           offsets[block.index + 1] - offsets[block.index]);
    if (sorted.size() < in_partition / 64) {
      Pair* next = sorted.data();
      pairs_.runs(block.index)([&](const Pair& pair) { *next++ = pair; });
      std::ranges::sort(sorted, {}, order_of);
      return;
    }
    Scratch& own = scratch[block.worker];
    own.starts.make_room(std::size_t{in_partition} + 2);
    const std::span starts(own.starts.data(), std::size_t{in_partition} + 2);
    counting_sort(
        starts, pairs_.runs(block.index),
        [=](const Pair& pair) { return pair.row1 & in_partition; },
        [=](const Pair& pair, std::size_t position) { sorted[position] = pair; });
    for (std::size_t row = 0; order == Order::both_rows && row <= in_partition; ++row) {
      if (starts[row + 1] - starts[row] > 1)
        order_by_row2(sorted.subspan(starts[row], starts[row + 1] - starts[row]), own);
    }
  });
  pairs_ = Partitioned<Pair>(0, execution_);
  return ordered;
}

}  // namespace skytune
