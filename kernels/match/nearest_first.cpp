#include "kernels/match/nearest_first.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>

#include "kernels/match/partitioned.h"

namespace skytune {
namespace {

/// The leading bits of a pair's score, and then its place.
using Key = std::uint64_t;

/// Keys are dealt into 32 partitions for each of the highest 32 powers of two of the score.
constexpr std::size_t partitions = 1024;
constexpr int partition_shift = 52 - 5;

}  // namespace

Buffer<Row> nearest_first(const Pairing& pairing, std::span<const Pair> pairs,
                          std::span<const std::uint8_t> marks) {
  const auto place_bits = static_cast<int>(std::bit_width(pairs.size()));
  const Key place_mask = (Key{1} << place_bits) - 1;
  Key highest = 0;
  for (std::size_t i = 0; i < pairs.size(); i += pairs.size() / 256 + 1)
    highest = std::max(highest, bits_of_score(pairs[i].score) >> partition_shift);

  Partitioned<Key> dealt(partitions, pairing.tuning);
  const Execution execution = pairing.tuning.with_blocks_of(dealt.least_batch());
  PerWorker<Buffer<Key>> scratch(execution);
  parallel_for(execution, pairs.size(), [&](const Block& block) {
    scratch[block.worker].make_room(block.size());
    Key* const keys = scratch[block.worker].data();
    std::size_t count = 0;
    for (std::size_t i = block.begin, end = block.end; i < end; count += marks[i++])
      keys[count] = (bits_of_score(pairs[i].score) & ~place_mask) | i;
    dealt.add(
        block.worker, count,
        [=](std::size_t i) {
          const Key below_highest = highest - std::min(keys[i] >> partition_shift, highest);
          return partitions - 1 - std::min<Key>(below_highest, partitions - 1);
        },
        [keys](std::size_t i) { return keys[i]; });
  });

  const Execution each = execution.with_blocks_of(1);
  const std::vector<std::size_t> offsets = block_offsets(
      each, partitions, [&](const Block& block) { return dealt.runs(block.index).records(); });
  Buffer<Key> keys(offsets.back());
  parallel_for(each, partitions, [&](const Block& block) {
    Key* const first = keys.data() + offsets[block.index];
    Key* next = first;
    dealt.runs(block.index)([&](Key key) { *next++ = key; });
    hwy::VQSort(first, static_cast<std::size_t>(next - first), hwy::SortAscending());
  });

  // Only a run of keys that are at most one apart can be out of order. It belongs to the block
  // where it starts.
  const auto is_close = [&](std::size_t i) {
    return i > 0 && i < keys.size() && are_close(keys[i] >> place_bits, keys[i - 1] >> place_bits);
  };
  const auto is_nearer = [&](Row one, Row other) {
    return pairing.is_nearer(pairs[one], pairs[other]);
  };
  Buffer<Row> ordered(keys.size());
  parallel_for(pairing.tuning, keys.size(), [&](const Block& block) {
    std::size_t begin = block.begin;
    while (begin < block.end && is_close(begin)) ++begin;
    for (std::size_t end = begin; begin < block.end; begin = end) {
      do {
        ordered[end] = static_cast<Row>(keys[end] & place_mask);
      } while (is_close(++end));
      const std::span run(&ordered[begin], end - begin);
      if (run.size() > 1 && !std::ranges::is_sorted(run, is_nearer))
        std::ranges::sort(run, is_nearer);
    }
  });
  return ordered;
}

}  // namespace skytune
