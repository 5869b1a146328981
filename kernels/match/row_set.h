#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernels/match/search.h"

namespace skytune {

/// A bit for each row of a table.
class RowSet {
 public:
  explicit RowSet(std::size_t rows = 0) : words_((rows + 63) / 64) {}

  /// Cheap to copy into a loop.
  struct View {
    const std::uint64_t* words;
    bool has(Row row) const { return ((words[row / 64] >> (row % 64)) & 1) != 0; }
    /// Of a block of rows, sets to 0 the byte of each that is in the set.
    void clear_marks(std::uint8_t* marks, Block block) const {
      const View own = *this;
      for (std::size_t row = block.begin; row < block.end; ++row)
        marks[row] &= static_cast<std::uint8_t>(!own.has(static_cast<Row>(row)));
    }
  };
  View view() const { return {words_.data()}; }

  /// The rows, out of `rows`, that row_of(i) gives more than once for i below `count`.
  template <class RowOf>
  static RowSet repeated(std::size_t rows, std::size_t count, const Execution& execution,
                         const RowOf& row_of) {
    return counted<true>(rows, count, execution, row_of);
  }

  /// Those that it gives at all. It may give `rows` itself, for none. Threads that set marks in one
  /// shared array would take several times as long, fighting over its cache lines.
  template <class RowOf>
  static RowSet of(std::size_t rows, std::size_t count, const Execution& execution,
                   const RowOf& row_of) {
    return counted<false>(rows + 1, count, execution, row_of);
  }

 private:
  template <bool only_repeated, class RowOf>
  static RowSet counted(std::size_t rows, std::size_t count, const Execution& execution,
                        const RowOf& row_of) {
    // Each shard has bitmaps of its own, which is what limits their number.
    const std::size_t shards = std::min<std::size_t>(execution.workers(), 8);
    const Execution sharded =
        execution.with_blocks_of(std::max(count / shards + 1, execution.block_rows));
    struct Word {
      std::uint64_t once;
      std::uint64_t twice;
    };
    RowSet merged(rows);
    std::vector<std::vector<Word>> seen(block_count(sharded, count));
    parallel_for(sharded, count, [&](const Block& block) {
      seen[block.index].resize(merged.words_.size());
      Word* const words = seen[block.index].data();
      for (std::size_t i = block.begin, end = block.end; i < end; ++i) {
        __builtin_prefetch(&words[row_of(std::min(i + 32, end - 1)) / 64]);
        const Row row = row_of(i);
        const std::uint64_t bit = std::uint64_t{1} << (row % 64);
        if constexpr (only_repeated) words[row / 64].twice |= words[row / 64].once & bit;
        words[row / 64].once |= bit;
      }
    });
    parallel_for(execution, merged.words_.size(), [&](const Block& block) {
      for (std::size_t word = block.begin; word < block.end; ++word) {
        std::uint64_t once = 0;
        for (const std::vector<Word>& shard : seen) {
          merged.words_[word] |= shard[word].twice | (once & shard[word].once);
          once |= shard[word].once;
        }
        if constexpr (!only_repeated) merged.words_[word] = once;
      }
    });
    return merged;
  }

  std::vector<std::uint64_t> words_;
};

}  // namespace skytune
