#include "io/cache/chunk_cache.h"

#include <algorithm>

namespace skytune {

ChunkCache::ChunkCache(std::size_t budget_bytes, const CacheTuning& tuning)
    : budget_bytes_(budget_bytes), tuning_(tuning) {}

ChunkCache::~ChunkCache() {
  {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
  }
  has_work_.notify_all();
  writers_.clear();
}

std::size_t ChunkCache::resident_bytes() const {
  const std::scoped_lock lock(mutex_);
  return queued_bytes_ + writing_bytes_;
}

/// Writing starts before the budget is reached, so that put() seldom waits.
bool ChunkCache::must_write() const {
  return !failure_ && !queue_.empty() && queued_bytes_ + waiting_bytes_ > budget_bytes_ / 4 * 3;
}

void ChunkCache::write_chunks(std::size_t writer) {
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [&] { return is_ending_ || must_write(); });
    if (is_ending_) return;
    const auto large = std::ranges::find_if(queue_, [&](const Chunk* chunk) {
      return chunk->table->total_bytes_ > tuning_.small_table_bytes;
    });
    Chunk& chunk = *(large == queue_.end() ? queue_.front() : *large);
    Chunks& table = *chunk.table;
    Bytes bytes = chunk.bytes;
    const std::size_t size = bytes.size();
    table.unqueue(chunk);
    writing_bytes_ += size;
    ++table.being_written_;

    lock.unlock();
    try {
      if (table.pack_) bytes = table.pack_(bytes);
      std::optional<AppendFile>& file = table.files_[writer];
      if (!file) file.emplace();
      const std::size_t offset = file->append(bytes.view());
      lock.lock();
      chunk = {.table = &table, .writer = writer, .offset = offset, .written_bytes = bytes.size()};
    } catch (...) {
      lock.lock();
      failure_ = std::current_exception();
    }
    writing_bytes_ -= size;
    --table.being_written_;
    has_written_.notify_all();
  }
}

ChunkCache::Chunks::Chunks(ChunkCache& cache, std::function<Bytes(const Bytes&)> pack)
    : cache_(cache), pack_(std::move(pack)), files_(cache.tuning_.spill_writers) {
  const std::scoped_lock lock(cache.mutex_);
  while (cache.writers_.size() < files_.size())
    cache.writers_.emplace_back(&ChunkCache::write_chunks, &cache, cache.writers_.size());
}

ChunkCache::Chunks::~Chunks() {
  std::unique_lock lock(cache_.mutex_);
  for (Chunk& chunk : chunks_) unqueue(chunk);
  cache_.has_written_.notify_all();
  cache_.has_written_.wait(lock, [&] { return being_written_ == 0; });
}

void ChunkCache::Chunks::unqueue(Chunk& chunk) {
  if (!chunk.in_queue) return;
  cache_.queue_.erase(*std::exchange(chunk.in_queue, std::nullopt));
  cache_.queued_bytes_ -= chunk.bytes.size();
}

std::size_t ChunkCache::Chunks::put(Bytes bytes) {
  const std::size_t size = bytes.size();
  std::unique_lock lock(cache_.mutex_);
  const auto can_go_on = [&] {
    const std::size_t resident = cache_.queued_bytes_ + cache_.writing_bytes_;
    return cache_.failure_ || resident == 0 || resident + size <= cache_.budget_bytes_;
  };
  if (!can_go_on()) {
    cache_.waiting_bytes_ += size;
    cache_.has_work_.notify_all();
    cache_.has_written_.wait(lock, can_go_on);
    cache_.waiting_bytes_ -= size;
  }
  if (cache_.failure_) std::rethrow_exception(cache_.failure_);

  Chunk& chunk = chunks_.emplace_back(this, std::move(bytes));
  chunk.in_queue = cache_.queue_.insert(cache_.queue_.end(), &chunk);
  cache_.queued_bytes_ += size;
  total_bytes_ += size;
  if (cache_.must_write()) cache_.has_work_.notify_one();
  return chunks_.size() - 1;
}

Bytes ChunkCache::Chunks::get(std::size_t number) {
  std::unique_lock lock(cache_.mutex_);
  const Chunk chunk = chunks_[number];
  if (chunk.in_queue) cache_.queue_.splice(cache_.queue_.end(), cache_.queue_, *chunk.in_queue);
  lock.unlock();
  if (chunk.bytes) return chunk.bytes;
  Bytes bytes(chunk.written_bytes);
  files_[chunk.writer]->read(chunk.offset, {bytes.data(), bytes.size()});
  return bytes;
}

void ChunkCache::Chunks::drop(std::size_t number) {
  const std::scoped_lock lock(cache_.mutex_);
  unqueue(chunks_[number]);
  chunks_[number].bytes = {};
  cache_.has_written_.notify_all();
}

}  // namespace skytune
