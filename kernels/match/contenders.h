#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/match/pair_store.h"

namespace skytune {

/// Takes pairs from any worker, and passes on only those that may be the nearest of their row1.
/// That costs far less than ordering them all, where rows have several.
class Contenders {
 public:
  /// Every row1 is below `rows1`. Past `limit` pairs in all, add() throws PairStore::Overflow.
  Contenders(std::size_t rows1, const Execution& execution, std::size_t limit);

  void add(std::size_t worker, std::span<const Pair> pairs);
  /// Call it once, at the end.
  void move_to(PairStore& store);

 private:
  struct Chunk {
    Buffer<Pair> pairs;
    std::size_t count = 0;
    /// Those from here on have not been sifted.
    std::size_t fresh = 0;
  };
  /// Moves those that are still in the running to the front, and returns how many they are.
  std::size_t sift(std::span<Pair> pairs);

  Execution execution_;
  std::size_t limit_;
  std::atomic<std::size_t> count_ = 0;
  /// For each row1, the rough score of one of its pairs: the nearest so far, unless threads raced.
  Buffer<std::uint32_t> bounds_;
  PerWorker<std::vector<Chunk>> chunks_;
};

}  // namespace skytune
