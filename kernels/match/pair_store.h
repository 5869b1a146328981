#pragma once

#include <atomic>
#include <span>

#include "kernels/match/pairing.h"
#include "kernels/match/partitioned.h"

namespace skytune {

/// Takes pairs in any order from any worker, and gives them back ordered.
class PairStore {
 public:
  /// Thrown by add().
  struct Overflow {};

  /// Every row1 is below `rows1`.
  PairStore(std::size_t rows1, double expected_pairs, const Execution& execution,
            std::size_t limit = SIZE_MAX);

  void add(std::size_t worker, std::span<const Pair> pairs);
  enum class Order { row1, both_rows };
  /// Call it once, at the end.
  Buffer<Pair> ordered(Order order);

 private:
  struct Batch {
    Buffer<Pair> pairs;
    std::size_t count = 0;
  };
  void store(std::size_t worker);

  Execution execution_;
  std::size_t limit_;
  /// Pairs are partitioned by row1 >> row_shift_.
  int row_shift_;
  Partitioned<Pair> pairs_;
  PerWorker<Batch> batches_;
  std::atomic<std::size_t> count_ = 0;
};

}  // namespace skytune
