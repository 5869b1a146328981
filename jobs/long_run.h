#pragma once

// What the jobs that may run for hours share: a memory limit, a checkpoint and a team.

#include <functional>
#include <memory>
#include <optional>

#include "core/knob_table.h"
#include "core/team.h"
#include "core/workload.h"
#include "io/cache/chunk_cache.h"
#include "io/checkpoint/resumable_pass.h"
#include "io/formats.h"

namespace skytune {

struct LongTuning : CacheTuning {
  std::size_t checkpoint_batch = 0;
  std::size_t partition_rows = 0;
  std::size_t cache_percent = 20;
};

/// A job's own Tuning, and that of a long run.
template <class Own>
struct WithLongTuning : Own, LongTuning {};

template <class Tuning>
void declare_checkpoint_knob(KnobTable<Tuning>& knobs) {
  knobs.integer("checkpoint_batch", &LongTuning::checkpoint_batch,
                "Small files or blocks between two checkpoints; 0 goes by the time", {0, 1U << 30},
                {0, 1, 1000});
}

template <class Tuning>
void declare_long_knobs(KnobTable<Tuning>& knobs) {
  declare_checkpoint_knob(knobs);
  knobs.integer("partition_rows", &LongTuning::partition_rows,
                "Rows in a partition; 0 makes partitions only if memory is short", {0, 1U << 30},
                {0, 1'000'000, 4'000'000});
  knobs.integer("cache_percent", &LongTuning::cache_percent,
                "The chunk cache's share of the memory limit", {0, 80}, {5, 20, 50});
  knobs.integer("small_table_bytes", &CacheTuning::small_table_bytes,
                "A table up to this size is the last to be spilled", {0, std::size_t{1} << 40},
                {0, 4 << 20, 64 << 20});
  knobs.integer("spill_writers", &CacheTuning::spill_writers, "Threads that write spill files",
                {1, 16}, {1, 2});
  knobs.choice(
      "spill_compression", &CacheTuning::spill_compression, "How spill files are packed",
      {{"none", Compression::none}, {"lz4", Compression::lz4}, {"zstd", Compression::zstd}});
}

/// --memory-limit and --checkpoint.
std::vector<Option> long_run_options();

/// One run of a job that takes long_run_options().
class LongRun {
 public:
  /// Lowers the threads of `execution` to what the memory limit has room for.
  LongRun(const std::string& job, const Arguments& arguments, Destination destination,
          const LongTuning& tuning, Execution& execution);

  /// Whether the checkpoint shows that nothing is left to do. A notice has then said so.
  bool is_finished() const { return checkpoint_ && checkpoint_->is_finished(); }
  const Destination& destination() const { return destination_; }
  /// Null unless this member leads.
  std::unique_ptr<TableOutput> open_output() const {
    return team_.leads() ? std::make_unique<TableOutput>(destination_) : nullptr;
  }
  Team& team() const { return team_; }
  const Execution& execution() const { return execution_; }
  /// Keeps back what a reader or a writer holds, or the most of several that work in turn. It must
  /// come before the work.
  void allow_for_formats(std::size_t bytes);
  ChunkCache& cache();

  bool has_checkpoint() const { return checkpoint_ != nullptr; }
  /// Without a checkpoint, returns null. With one, puts `source` under a pass of that name.
  ResumablePass* track(std::unique_ptr<TableSource>& source, const std::string& name);
  /// Writes a table that was made from all of the inputs, and has it appear. Its pieces must follow
  /// from them, the options and `layout` alone.
  void write(TableOutput& output, std::unique_ptr<TableSource> table, const std::string& layout);

  /// Runs `job` with this `share` of the memory. Returns false if it did not fit, or was not tried
  /// because the run is to be in partitions anyway. `job` must then have left nothing behind.
  bool in_memory(const std::function<void()>& job, double share = 1);
  /// The limit, less what the program and its scans take.
  std::size_t memory_bytes() const { return memory_bytes_ - format_bytes_; }
  /// The same, less the cache.
  std::size_t work_bytes() const { return memory_bytes() / 100 * (100 - tuning_.cache_percent); }
  /// From the knob, or else SIZE_MAX.
  std::size_t most_partition_rows() const {
    return tuning_.partition_rows == 0 ? SIZE_MAX : tuning_.partition_rows;
  }
  /// What a worker should take at a time, when `total_bytes` are dealt into bins of that size too.
  /// It may hold four times as much.
  double block_bytes(double total_bytes) const;
  /// Hands free memory back to the system, so that the next stage can have it.
  static void end_stage();
  /// Throws `error` if this work would not fit on the disk either.
  static void require_disk_for(const Error& error, double bytes);

 private:
  Team& team_ = Team::current();
  Destination destination_;
  std::size_t memory_bytes_;
  Execution execution_;
  LongTuning tuning_;
  std::size_t format_bytes_ = 0;
  std::optional<ChunkCache> cache_;
  std::unique_ptr<Checkpoint> checkpoint_;
};

}  // namespace skytune
