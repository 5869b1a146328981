#include "jobs/long_run.h"

#include <arrow/memory_pool.h>
#include <malloc.h>

#include <cmath>
#include <cstdlib>
#include <set>

#include "core/caller.h"
#include "core/memory_cap.h"
#include "core/progress.h"
#include "core/units.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::size_t least_limit = 128 * mebibyte;
/// Resident whatever the job: code, libraries and stacks.
constexpr std::size_t program_bytes = 56 * mebibyte;
/// A worker's batches on their way in and out, and what its allocators hold back.
constexpr std::size_t worker_bytes = 12 * mebibyte;

std::size_t parse_limit(const std::string& text) {
  const std::size_t bytes = parse_size(text);
  if (bytes < least_limit) throw Error("'{}' is under the least that a job needs, 128M", text);
  return bytes;
}

/// Freed memory then goes back to the system. Large blocks in the heap would leave holes among the
/// cache's chunks, and Arrow's own pool keeps what it has had; either can double what is resident.
/// Arrow chooses its pool at its first use, which in a Caller's process is long past.
void keep_heap_compact() {
  mallopt(M_MMAP_THRESHOLD, mebibyte);
  if (Caller::current() == nullptr) setenv("ARROW_DEFAULT_MEMORY_POOL", "system", 0);
}

/// Lowers the threads until they take at most a quarter of the limit.
std::size_t memory_for(const Arguments& arguments, Team& team, Execution& execution) {
  std::size_t limit = arguments.given("memory-limit").empty()
                          ? std::max(available_memory() / 10 * 9 / team.neighbours(), least_limit)
                          : arguments.parse("memory-limit", parse_limit);
  execution.threads = std::min(execution.threads, limit / 4 / worker_bytes);
  limit -= program_bytes + execution.workers() * worker_bytes;
  // A tenth is for what is too small to be counted. All members must plan alike.
  return ~team.combined(Team::Combine::max, ~(limit / 10 * 9));
}

Checkpoint::Notes settings_of(const std::string& job, const Arguments& arguments,
                              const Destination& destination) {
  const std::set<std::string> no_part_of_answer{"checkpoint", "explain",   "memory-limit",
                                                "output",     "overwrite", "tuned"};
  Checkpoint::Notes settings{{"the command", job}, {"--format", destination.format}};
  for (const auto& [name, value] : arguments.options) {
    if (!value.empty() && !no_part_of_answer.contains(name)) settings["--" + name] = value;
  }
  return settings;
}

}  // namespace

std::vector<Option> long_run_options() {
  return {{.name = "memory-limit",
           .value_name = "SIZE",
           .help = "Such as 4G; what does not fit goes to TMPDIR. By default 90% of what the "
                   "machine or its cgroup allows",
           .check = parse_limit},
          {.name = "checkpoint",
           .value_name = "DIR",
           .help = "Records progress there, so that the same command goes on after a stop"}};
}

LongRun::LongRun(const std::string& job, const Arguments& arguments, Destination destination,
                 const LongTuning& tuning, Execution& execution)
    : destination_(std::move(destination)),
      memory_bytes_(memory_for(arguments, team_, execution)),
      execution_(execution),
      tuning_(tuning) {
  if (!arguments.given("memory-limit").empty()) keep_heap_compact();
  const std::string folder = arguments.given("checkpoint");
  if (folder.empty()) return;
  if (team_.size() > 1) throw Error("--checkpoint is for a job of one process");
  checkpoint_ = std::make_unique<Checkpoint>(folder, settings_of(job, arguments, destination_),
                                             arguments.inputs, destination_.path);
  destination_.checkpoint = checkpoint_.get();
  if (is_finished()) notice(destination_.path.string() + ": was finished by an earlier run");
}

void LongRun::allow_for_formats(std::size_t bytes) {
  constexpr std::size_t least_bytes = 12 * mebibyte;
  format_bytes_ = std::max(format_bytes_, bytes);
  if (format_bytes_ + least_bytes <= memory_bytes_) return;
  throw Error(
      "Parquet with so many columns needs about {} more than --memory-limit allows; raise it, or "
      "choose fewer columns",
      format_bytes(static_cast<double>(format_bytes_ + least_bytes - memory_bytes_) / 0.9));
}

ChunkCache& LongRun::cache() {
  if (!cache_) cache_.emplace(memory_bytes() - work_bytes(), tuning_);
  return *cache_;
}

ResumablePass* LongRun::track(std::unique_ptr<TableSource>& source, const std::string& name) {
  if (!checkpoint_) return nullptr;
  auto pass = std::make_unique<ResumablePass>(std::move(source), *checkpoint_, name,
                                              tuning_.checkpoint_batch);
  ResumablePass* const tracked = pass.get();
  source = std::move(pass);
  return tracked;
}

void LongRun::write(TableOutput& output, std::unique_ptr<TableSource> table,
                    const std::string& layout) {
  if (checkpoint_) {
    checkpoint_->require_same_inputs();
    if (checkpoint_->note("pieces") != layout)
      checkpoint_->record({{"pieces", layout}, {"pass output", ""}});
  }
  ResumablePass* const pass = track(table, "output");
  output.write(*table, {execution_}, pass);
  output.commit();
}

bool LongRun::in_memory(const std::function<void()>& job, double share) {
  if (team_.size() > 1 || tuning_.partition_rows != 0) return false;
  try {
    const MemoryCap cap(static_cast<std::size_t>(share * static_cast<double>(memory_bytes())));
    job();
    return true;
  } catch (const MemoryOutgrown& outgrown) {
    require_disk_for(outgrown.error, outgrown.wanted_bytes);
  }
  keep_heap_compact();
  end_stage();
  return false;
}

double LongRun::block_bytes(double total_bytes) const {
  // A block gives each bin one chunk, which is best not much smaller than this.
  constexpr double good_chunk_bytes = 128 << 10;
  constexpr double index_bytes_per_chunk = 200;
  const auto work = static_cast<double>(work_bytes());
  const auto workers =
      static_cast<double>(team_.combined(Team::Combine::max, execution_.workers()));
  const double bytes =
      std::min({std::max(std::sqrt(total_bytes * good_chunk_bytes), 2e6), work / 6 / workers, 5e8});
  const double chunks = std::pow(total_bytes / bytes, 2) / static_cast<double>(team_.size());
  if (chunks * index_bytes_per_chunk > work / 3) {
    throw Error(
        "{} of rows cannot be sorted in {} of memory; raise --memory-limit, or use fewer threads",
        format_bytes(total_bytes), format_bytes(work));
  }
  return bytes;
}

void LongRun::end_stage() {
  arrow::default_memory_pool()->ReleaseUnused();
  malloc_trim(0);
}

void LongRun::require_disk_for(const Error& error, double bytes) {
  if (bytes > static_cast<double>(fs::space(fs::temp_directory_path()).available)) throw error;
}

}  // namespace skytune
