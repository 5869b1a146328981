#include "kernels/reduce/piles.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/text.h"
#include "kernels/quantile.h"
#include "kernels/reduce/accumulator.h"
#include "kernels/reduce/ranking.h"

namespace skytune::reduce {
namespace {

/// Some piles' rows, as columns.
struct Gathered {
  std::size_t size = 0;
  Buffer<Key> keys;
  /// Lane k starts at k * stride.
  Buffer<double> lanes;
  std::size_t stride = 0;
  Buffer<std::uint32_t> ranks;

  void make_room(std::size_t rows, std::size_t lane_count) {
    stride = rows + 1;
    if (stride > UINT32_MAX)
      throw Error("a group with quantiles may have at most {} rows", with_commas(UINT32_MAX - 1));
    keys.make_room(stride);
    lanes.make_room(stride * lane_count);
    ranks.make_room(stride);
  }

  void gather(std::span<const Key> row_keys, const double* words, std::size_t lane_count) {
    make_room(size = row_keys.size(), lane_count);
    std::ranges::copy(row_keys, keys.data());
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      for (std::size_t row = 0; row < size; ++row)
        lanes[lane * stride + row] = words[row * lane_count + lane];
    }
  }

  void gather(std::span<const Pile> piles, std::size_t lane_count, KeyRange range) {
    std::size_t rows = 0;
    for (const Pile& pile : piles) rows += pile.rows;
    make_room(rows, lane_count);
    size = 0;
    for (const Pile& pile : piles) {
      for (std::size_t i = 0; i < pile.chunks.size(); ++i) {
        if (i + 1 < pile.chunks.size()) prefetch(pile.chunks[i + 1]);
        // With a constant for the commonest shapes, the loop over lanes is compiled away.
        if (lane_count == 0) {
          append(pile.chunks[i], std::integral_constant<std::size_t, 0>(), range);
        } else if (lane_count == 1) {
          append(pile.chunks[i], std::integral_constant<std::size_t, 1>(), range);
        } else {
          append(pile.chunks[i], lane_count, range);
        }
      }
    }
  }

  /// Replaces `groups` by blank ones for its keys, and finds each row's.
  void rank(const Layout& layout, Groups& groups) {
    Key least = UINT64_MAX;
    Key most = 0;
    for (const Key key : std::span(keys.data(), size)) {
      least = std::min(least, key);
      most = std::max(most, key);
    }
    groups.reset(std::min<Key>(size, most - least) + 1, layout.width());
    groups.shorten(rank_keys({keys.data(), size}, {.first = least, .last = most}, groups.keys(),
                             ranks.data()));
    layout.clear(groups.record(0), groups.size());
  }

 private:
  /// Chunks lie scattered, and are too short for the hardware to see them coming.
  static void prefetch(Chunk chunk) {
    for (std::size_t i = 0; i < std::min<std::size_t>(chunk.size(), 128); i += 8)
      __builtin_prefetch(&chunk[i]);
  }

  template <class Count>
  void append(Chunk chunk, Count lane_count, KeyRange range) {
    Key* const key_out = keys.data();
    double* const lane_out = lanes.data();
    const std::size_t step = stride;
    std::size_t next = size;
    for (std::size_t at = 0; at < chunk.size(); at += 1 + lane_count) {
      const Key key = chunk[at];
      key_out[next] = key;
      for (std::size_t lane = 0; lane != lane_count; ++lane)
        lane_out[lane * step + next] = std::bit_cast<double>(chunk[at + 1 + lane]);
      next += static_cast<std::size_t>(key - range.first <= range.last - range.first);
    }
    size = next;
  }
};

void find_quantiles(const Gathered& rows, const ColumnState& column, Groups& groups) {
  thread_local Buffer<double> grouped;
  thread_local Buffer<std::size_t> ends;
  grouped.make_room(rows.size);
  ends.make_room(groups.size());
  // Each group has room for all of its rows, and fills it with those that are not null.
  const auto rows_in = [&](std::size_t group) {
    return static_cast<std::size_t>(Layout::rows(groups.record(group)));
  };
  for (std::size_t group = 0, start = 0; group < groups.size(); start += rows_in(group++))
    ends[group] = start;
  const double* const values = &rows.lanes[column.lane * rows.stride];
  for (std::size_t row = 0; row < rows.size; ++row) {
    std::size_t& end = ends[rows.ranks[row]];
    grouped[end] = values[row];
    end += static_cast<std::size_t>(!std::isnan(values[row]));
  }
  for (std::size_t group = 0, start = 0; group < groups.size(); start += rows_in(group++)) {
    quantiles_by_sorting({&grouped[start], ends[group] - start}, column.quantiles,
                         groups.record(group) + column.quantiles_at);
  }
}

void reduce_gathered(const Layout& layout, Gathered& rows, Groups& groups) {
  rows.rank(layout, groups);
  std::array<double*, strip_rows> records{};
  std::vector<const double*> lanes(layout.lanes());
  for (std::size_t begin = 0; begin < rows.size; begin += strip_rows) {
    const std::size_t size = std::min(strip_rows, rows.size - begin);
    for (std::size_t i = 0; i < size; ++i) records[i] = groups.record(rows.ranks[begin + i]);
    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
      lanes[lane] = &rows.lanes[lane * rows.stride + begin];
    layout.fold({.size = size, .keys = nullptr, .lanes = lanes.data()}, records.data());
  }
  for (const ColumnState& column : layout.columns()) {
    if (column.quantiles_at != 0) find_quantiles(rows, column, groups);
  }
}

thread_local Gathered gathered;

}  // namespace

ChunkPool::ChunkPool(std::size_t row_words, std::size_t workers)
    : row_words_(row_words),
      chunk_words_(std::max<std::size_t>(512 / row_words, 4) * row_words),
      arena_(workers, memory_advice) {}

Chunk ChunkPool::take() {
  if (spare_.empty()) return {arena_.take<Word>(chunk_words_), chunk_words_};
  const Chunk chunk(spare_.back(), chunk_words_);
  spare_.pop_back();
  return chunk;
}

Dealer::Dealer(KeyRange whole, KeyRange core, std::size_t most, ChunkPool& pool)
    : pool_(pool), first_(core.first) {
  while ((core.last - core.first) >> shift_ >= most) ++shift_;
  // A side that holds no key has a range that makes no sense, but it stays empty.
  piles_.push_back({.range = {.first = whole.first, .last = core.first - 1}});
  for (Key i = 0; i <= (core.last - core.first) >> shift_; ++i) {
    const Key first = core.first + (i << shift_);
    piles_.push_back(
        {.range = {.first = first,
                   .last = first + std::min((Key{1} << shift_) - 1, whole.last - first)}});
  }
  piles_.push_back({.range = {.first = piles_.back().range.last + 1, .last = whole.last}});
  cursors_.resize(piles_.size());
  starts_.resize(piles_.size());
}

template <class KeyOf, class Copy>
void Dealer::deal_each(std::size_t count, KeyOf key_of, Copy copy) {
  Cursor* const cursors = cursors_.data();
  const Key first = first_;
  const int shift = shift_;
  const Key inner = piles_.size() - 2;
  for (std::size_t row = 0; row < count; ++row) {
    const Key key = key_of(row);
    const std::size_t pile = key < first ? 0 : std::min((key - first) >> shift, inner) + 1;
    if (cursors[pile].next == cursors[pile].end) [[unlikely]]
      open_chunk(pile);
    Word* const place = cursors[pile].next;
    place[0] = key;
    cursors[pile].next = copy(row, place + 1);
    __builtin_prefetch(place + 8, 1);
  }
}

void Dealer::deal(const Rows& rows) {
  const auto key_of = [keys = rows.keys](std::size_t row) { return keys[row]; };
  const std::span lanes(rows.lanes, pool_.row_words() - 1);
  if (lanes.size() == 1) {
    deal_each(rows.size, key_of, [lane = lanes[0]](std::size_t row, Word* place) {
      *place = std::bit_cast<Word>(lane[row]);
      return place + 1;
    });
    return;
  }
  deal_each(rows.size, key_of, [lanes](std::size_t row, Word* place) {
    for (const double* lane : lanes) *place++ = std::bit_cast<Word>(lane[row]);
    return place;
  });
}

void Dealer::deal(Chunk stored) {
  const std::size_t words = pool_.row_words();
  deal_each(
      stored.size() / words, [=](std::size_t row) { return stored[row * words]; },
      [=](std::size_t row, Word* place) {
        if (words == 2) {
          *place = stored[2 * row + 1];
        } else if (words > 2) {
          std::copy_n(&stored[row * words + 1], words - 1, place);
        }
        return place + words - 1;
      });
}

void Dealer::close_chunk(std::size_t pile) {
  if (starts_[pile] == nullptr) return;
  const Chunk chunk(starts_[pile], cursors_[pile].next);
  piles_[pile].chunks.push_back(chunk);
  piles_[pile].rows += chunk.size() / pool_.row_words();
}

[[gnu::noinline]] void Dealer::open_chunk(std::size_t pile) {
  close_chunk(pile);
  if (on_growth) on_growth(pile, piles_[pile]);
  const Chunk chunk = pool_.take();
  starts_[pile] = chunk.data();
  cursors_[pile] = {.next = chunk.data(), .end = chunk.data() + chunk.size()};
}

std::vector<Pile> Dealer::finish() {
  for (std::size_t pile = 0; pile < piles_.size(); ++pile) close_chunk(pile);
  return std::move(piles_);
}

void reduce_piles(const Layout& layout, std::span<const Pile> piles, KeyRange range,
                  Groups& groups) {
  gathered.gather(piles, layout.lanes(), range);
  reduce_gathered(layout, gathered, groups);
}

void reduce_rows(const Layout& layout, std::span<const Key> keys, const double* words,
                 Groups& groups) {
  gathered.gather(keys, words, layout.lanes());
  reduce_gathered(layout, gathered, groups);
}

void merge_records(const Layout& layout, std::span<const Key> keys, const double* records,
                   Groups& groups) {
  Gathered& rows = gathered;
  rows.gather(keys, nullptr, 0);
  rows.rank(layout, groups);
  std::array<const double*, strip_rows> from{};
  std::array<double*, strip_rows> into{};
  for (std::size_t begin = 0; begin < rows.size; begin += strip_rows) {
    const std::size_t size = std::min(strip_rows, rows.size - begin);
    for (std::size_t i = 0; i < size; ++i) {
      from[i] = records + (begin + i) * layout.width();
      into[i] = groups.record(rows.ranks[begin + i]);
    }
    layout.merge(size, from.data(), into.data());
  }
}

}  // namespace skytune::reduce
