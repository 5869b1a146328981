#include "kernels/match/contenders.h"

#include <algorithm>

#include "kernels/match/nearest_first.h"
#include "kernels/select.h"

namespace skytune {
namespace {

/// Pairs are sifted about this many at a time, while they are in cache.
constexpr std::size_t batch_pairs = 2048;
/// 8 MB. A worker's chunks start small, and double up to this.
constexpr std::size_t longest_chunk = std::size_t{1} << 19;

}  // namespace

Contenders::Contenders(std::size_t rows1, const Execution& execution, std::size_t limit)
    : execution_(execution.with_blocks_of(1)),
      limit_(limit),
      bounds_(tabulate(execution, rows1, [](std::size_t) { return UINT32_MAX; })),
      chunks_(execution) {}

std::size_t Contenders::sift(std::span<Pair> pairs) {
  std::uint32_t* const bounds = bounds_.data();
  std::size_t kept = 0;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    __builtin_prefetch(bounds + pairs[std::min(i + 32, pairs.size() - 1)].row1, 1);
    const Pair pair = pairs[i];
    const std::atomic_ref bound(bounds[pair.row1]);
    const std::uint64_t own = rough_score(pair.score);
    const std::uint64_t least = std::min<std::uint64_t>(bound.load(std::memory_order_relaxed), own);
    bound.store(static_cast<std::uint32_t>(least), std::memory_order_relaxed);
    pairs[kept] = pair;
    kept += static_cast<std::size_t>(are_close(own, least));
  }
  return kept;
}

void Contenders::add(std::size_t worker, std::span<const Pair> pairs) {
  std::vector<Chunk>& chunks = chunks_[worker];
  if (chunks.empty() || chunks.back().count + pairs.size() > chunks.back().pairs.size()) {
    const std::size_t doubled = chunks.empty() ? 4 * batch_pairs : 2 * chunks.back().pairs.size();
    chunks.emplace_back(Buffer<Pair>(std::max(std::min(doubled, longest_chunk), pairs.size())));
  }
  Chunk& chunk = chunks.back();
  std::ranges::copy(pairs, chunk.pairs.data() + chunk.count);
  chunk.count += pairs.size();
  const std::span fresh(chunk.pairs.data() + chunk.fresh, chunk.count - chunk.fresh);
  if (fresh.size() < batch_pairs) return;
  if (count_.fetch_add(fresh.size()) + fresh.size() > limit_) throw PairStore::Overflow{};
  chunk.count = chunk.fresh += sift(fresh);
}

void Contenders::move_to(PairStore& store) {
  std::vector<std::span<Pair>> pieces;
  for (std::size_t worker = 0; worker < chunks_.size(); ++worker) {
    for (Chunk& chunk : chunks_[worker]) {
      for (std::size_t begin = 0; begin < chunk.count; begin += 8 * batch_pairs)
        pieces.emplace_back(&chunk.pairs[begin], std::min(8 * batch_pairs, chunk.count - begin));
    }
  }
  parallel_for(execution_, pieces.size(), [&](const Block& block) {
    const std::span<Pair> piece = pieces[block.index];
    store.add(block.worker, piece.first(sift(piece)));
  });
}

}  // namespace skytune
