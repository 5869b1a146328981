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

  bool has(Row row) const { return ((words_[row / 64] >> (row % 64)) & 1) != 0; }
  void add(Row row, bool condition = true) {
    words_[row / 64] |= static_cast<std::uint64_t>(condition) << (row % 64);
  }

  /// The rows, out of `rows`, that row_of(i) gives more than once for i below `count`.
  template <class RowOf>
  static RowSet repeated(std::size_t rows, std::size_t count, const Execution& execution,
                         const RowOf& row_of) {
    // Each shard has bitmaps of its own, which is what limits their number.
    const std::size_t shards = std::min<std::size_t>(execution.workers(), 8);
    const Execution sharded =
        execution.with_blocks_of(std::max(count / shards + 1, execution.block_rows));
    std::vector<RowSet> once(block_count(sharded, count));
    std::vector<RowSet> twice(once.size());
    parallel_for(sharded, count, [&](const Block& block) {
      RowSet seen(rows);
      RowSet seen_again(rows);
      for (std::size_t i = block.begin; i < block.end; ++i) {
        const Row row = row_of(i);
        if (seen.has(row)) seen_again.add(row);
        seen.add(row);
      }
      once[block.index] = std::move(seen);
      twice[block.index] = std::move(seen_again);
    });
    RowSet merged(rows);
    parallel_for(execution, merged.words_.size(), [&](const Block& block) {
      for (std::size_t word = block.begin; word < block.end; ++word) {
        std::uint64_t seen = 0;
        for (std::size_t shard = 0; shard < once.size(); ++shard) {
          merged.words_[word] |= twice[shard].words_[word] | (seen & once[shard].words_[word]);
          seen |= once[shard].words_[word];
        }
      }
    });
    return merged;
  }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace skytune
