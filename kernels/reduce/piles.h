#pragma once

// Rows kept whole, and partitioned by key. A stored row is its key and then its lanes.

#include <functional>
#include <span>
#include <vector>

#include "kernels/arena.h"
#include "kernels/reduce/layout.h"

namespace skytune::reduce {

using Word = std::uint64_t;
/// Whole rows.
using Chunk = std::span<Word>;

/// The rows of one range of keys, in no order.
struct Pile {
  KeyRange range;
  std::vector<Chunk> chunks;
  std::size_t rows = 0;
};

/// One worker's supply of chunks, all of one size.
class ChunkPool {
 public:
  ChunkPool(std::size_t row_words, std::size_t workers);

  std::size_t row_words() const { return row_words_; }
  Chunk take();
  /// The chunk may be from another pool, which must live as long as this one.
  void give_back(Chunk chunk) { spare_.push_back(chunk.data()); }

 private:
  std::size_t row_words_;
  std::size_t chunk_words_;
  Arena arena_;
  std::vector<Word*> spare_;
};

/// Deals rows onto piles: up to `most` for equal stretches of `core`, and one for each side of it.
class Dealer {
 public:
  /// `whole` holds `core` and every key.
  Dealer(KeyRange whole, KeyRange core, std::size_t most, ChunkPool& pool);

  /// If set, is called with a pile's number each time that it has filled a chunk. It may empty it.
  std::function<void(std::size_t, Pile&)> on_growth;

  void deal(const Rows& rows);
  void deal(Chunk stored);
  /// In the order of their keys. Some may be empty.
  std::vector<Pile> finish();

 private:
  struct Cursor {
    Word* next = nullptr;
    Word* end = nullptr;
  };

  template <class KeyOf, class Copy>
  void deal_each(std::size_t count, KeyOf key_of, Copy copy);
  void close_chunk(std::size_t pile);
  void open_chunk(std::size_t pile);

  ChunkPool& pool_;
  Key first_;
  int shift_ = 0;
  std::vector<Cursor> cursors_;
  std::vector<Word*> starts_;
  std::vector<Pile> piles_;
};

/// Replaces `groups` by those of the rows of `piles` that are in `range`, quantiles and all.
void reduce_piles(const Layout& layout, std::span<const Pile> piles, KeyRange range,
                  Groups& groups);
/// The same for rows in any order, whose lanes lie side by side in `words`.
void reduce_rows(const Layout& layout, std::span<const Key> keys, const double* words,
                 Groups& groups);
/// The same for records, which are merged.
void merge_records(const Layout& layout, std::span<const Key> keys, const double* records,
                   Groups& groups);

}  // namespace skytune::reduce
