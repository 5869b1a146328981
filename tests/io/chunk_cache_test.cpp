#include "io/cache/chunk_cache.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <stdexcept>

namespace skytune {
namespace {

constexpr std::size_t chunk_bytes = 1000;

/// Its words count up from `first`.
Bytes chunk_from(std::size_t first, std::size_t bytes = chunk_bytes) {
  std::vector<std::size_t> words(bytes / 8);
  std::iota(words.begin(), words.end(), first);
  return Bytes::of(std::span<const std::size_t>(words));
}

/// Notes the first word of each chunk that is written.
struct Writes {
  std::function<Bytes(const Bytes&)> watcher() {
    return [this](const Bytes& bytes) {
      const std::scoped_lock lock(mutex);
      firsts.push_back(bytes.as<std::size_t>().front());
      return bytes;
    };
  }
  std::vector<std::size_t> so_far() {
    const std::scoped_lock lock(mutex);
    return firsts;
  }

  std::mutex mutex;
  std::vector<std::size_t> firsts;
};

TEST(ChunkCache, GivesBackEveryChunkAndKeepsToItsBudgetUnderManyThreads) {
  for (const std::size_t writers : {1U, 3U}) {
    constexpr std::size_t budget = 20 * chunk_bytes;
    ChunkCache cache(budget, {.small_table_bytes = 0, .spill_writers = writers});
    ChunkCache::Chunks common(cache);
    const auto work = [&](std::size_t seed) {
      std::mt19937 random(seed);
      std::vector<std::pair<std::size_t, Bytes>> kept;
      for (std::size_t step = 0; step < 300; ++step) {
        const Bytes bytes = chunk_from(1000 * seed + step, 8 * (1 + random() % 400));
        kept.emplace_back(common.put(bytes), bytes);
        ASSERT_LE(cache.resident_bytes(), budget);
        const auto& [number, expected] = kept[random() % kept.size()];
        ASSERT_EQ(common.get(number).view(), expected.view());
        // Tables end, and chunks are dropped, while they may be being written.
        ChunkCache::Chunks brief(cache);
        brief.put(bytes);
        common.drop(common.put(bytes));
      }
    };
    std::vector<std::jthread> threads(4);
    for (std::size_t seed = 0; seed < threads.size(); ++seed)
      threads[seed] = std::jthread(work, seed);
  }
}

TEST(ChunkCache, WritesTheLeastRecentlyUsedChunkOfALargeTableFirst) {
  Writes writes;
  ChunkCache cache(12 * chunk_bytes, {.small_table_bytes = 2 * chunk_bytes});
  ChunkCache::Chunks small(cache, writes.watcher());
  ChunkCache::Chunks large(cache, writes.watcher());
  small.put(chunk_from(100));
  for (std::size_t i = 0; i < 6; ++i) large.put(chunk_from(i));
  large.get(0);
  EXPECT_TRUE(writes.so_far().empty());
  for (std::size_t i = 6; i < 30; ++i) large.put(chunk_from(i));

  const std::vector<std::size_t> written = writes.so_far();
  EXPECT_EQ(std::vector(written.begin(), written.begin() + 7),
            (std::vector<std::size_t>{1, 2, 3, 4, 5, 0, 6}));
  EXPECT_EQ(std::ranges::count(written, 100), 0);
}

TEST(ChunkCache, KeepsAChunkThatCouldNotBeWrittenAndTellsTheNextToPut) {
  ChunkCache cache(0, {});
  ChunkCache::Chunks table(cache, [](const Bytes&) -> Bytes { throw std::runtime_error("full"); });
  const std::size_t number = table.put(chunk_from(7));
  EXPECT_THROW(while (true) table.put(chunk_from(8)), std::runtime_error);
  EXPECT_EQ(table.get(number).view(), chunk_from(7).view());
}

}  // namespace
}  // namespace skytune
