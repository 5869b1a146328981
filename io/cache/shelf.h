#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <vector>

#include "core/team.h"
#include "io/cache/chunk_cache.h"
#include "io/checkpoint/resumable_pass.h"

namespace skytune {

/// Batches of one schema that are set aside, as Arrow IPC messages in a ChunkCache or a journal.
class Shelf : public Journalled {
 public:
  /// `first` and `last` mean what the shelf's user likes.
  struct Label {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::uint64_t rows = 0;
    std::uint64_t bytes = 0;
  };
  struct Entry : Label {
    /// Its number in the cache, or its offset in the journal.
    std::size_t place = 0;
  };

  Shelf(ChunkCache& cache, Schema schema);
  const Schema& schema() const { return schema_; }

  /// Batches then go straight to the journal, and not to the cache.
  void keep_in(const std::filesystem::path& journal, std::size_t bytes) override;
  std::size_t make_durable() override;

  // Any threads may call these two.
  void put(std::uint64_t first, std::uint64_t last, const Table& batch);
  Table get(const Entry& entry);

  // The rest are for when no batch is being put.
  std::size_t size() const { return entries_.size(); }
  /// In the order of `first`, then of `last`.
  const std::vector<Entry>& entries();
  /// Those with this `first`. Any threads may call it after entries().
  std::span<const Entry> entries_at(std::uint64_t first) const;

  /// Members from `first` up to `end`.
  struct Members {
    std::size_t first = 0;
    std::size_t end = 0;
  };
  /// The whole team moves each batch to the members that `holders` names, in rounds that fit in
  /// `work_bytes`. It ends with entries().
  void redistribute(Team& team, std::size_t work_bytes,
                    const std::function<Members(const Label&)>& holders);

  /// Gets the one batch with that `first` from a member's shelf. Any threads may call it.
  using Fetch = std::function<Table(std::size_t member, std::uint64_t first)>;
  /// The leader runs `lead`, and until that ends the others hand it what it fetches.
  void serve_leader(Team& team, const std::function<void(const Fetch&)>& lead);

 private:
  void add(const Label& label, const Bytes& message);
  Bytes message_of(const Entry& entry);

  Schema schema_;
  ChunkCache::Chunks chunks_;
  std::mutex mutex_;  // Guards the three below.
  std::optional<AppendFile> journal_;
  std::vector<Entry> entries_;
  bool is_sorted_ = true;
};

}  // namespace skytune
