#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "core/append_file.h"
#include "core/bytes.h"

namespace skytune {

enum class Compression { none, lz4, zstd };

struct CacheTuning {
  /// A table up to this size is the last to leave memory.
  std::size_t small_table_bytes = std::size_t{4} << 20;
  std::size_t spill_writers = 1;
  Compression spill_compression = Compression::none;
};

/// Holds chunks of bytes within a budget. As it fills, threads of its own write the least recently
/// used chunks to temporary files, and only then let go of them.
class ChunkCache {
 public:
  ChunkCache(std::size_t budget_bytes, const CacheTuning& tuning);
  ChunkCache(const ChunkCache&) = delete;
  ChunkCache& operator=(const ChunkCache&) = delete;
  /// Its tables must have ended.
  ~ChunkCache();

  const CacheTuning& tuning() const { return tuning_; }
  /// Over the budget only while it holds a single chunk.
  std::size_t resident_bytes() const;

  class Chunks;

 private:
  struct Chunk {
    Chunks* table = nullptr;
    /// Empty once it has been written.
    Bytes bytes;
    std::size_t writer = 0;
    std::size_t offset = 0;
    std::size_t written_bytes = 0;
    /// Unless a writer has taken it.
    std::optional<std::list<Chunk*>::iterator> in_queue;
  };

  bool must_write() const;
  void write_chunks(std::size_t writer);

  std::size_t budget_bytes_;
  CacheTuning tuning_;

  mutable std::mutex mutex_;  // Guards all below, and the tables.
  std::condition_variable has_work_;
  std::condition_variable has_written_;
  /// Least recently used first.
  std::list<Chunk*> queue_;
  std::size_t queued_bytes_ = 0;
  std::size_t writing_bytes_ = 0;
  /// Of the chunks that wait for room.
  std::size_t waiting_bytes_ = 0;
  std::exception_ptr failure_;
  bool is_ending_ = false;
  std::vector<std::jthread> writers_;
};

/// The chunks of one table, numbered from 0. Any threads may use it.
class ChunkCache::Chunks {
 public:
  /// `pack`, if set, makes what is written from what was put. get() may then return either.
  explicit Chunks(ChunkCache& cache, std::function<Bytes(const Bytes&)> pack = {});
  Chunks(const Chunks&) = delete;
  Chunks& operator=(const Chunks&) = delete;
  ~Chunks();

  /// Waits for room. Throws the failure of any earlier write.
  std::size_t put(Bytes bytes);
  Bytes get(std::size_t number);
  /// It will not be asked for again.
  void drop(std::size_t number);

 private:
  friend class ChunkCache;
  void unqueue(Chunk& chunk);

  ChunkCache& cache_;
  std::function<Bytes(const Bytes&)> pack_;
  std::deque<Chunk> chunks_;
  std::size_t total_bytes_ = 0;
  std::size_t being_written_ = 0;
  /// One for each writer, made when it is first needed.
  std::vector<std::optional<AppendFile>> files_;
};

}  // namespace skytune
