#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "core/resources.h"

namespace skytune {

enum class Runtime { serial, openmp, tbb };

/// How work is spread over threads. A job's Tuning derives from this.
struct Execution {
  Runtime runtime = Runtime::openmp;
  std::size_t threads = available_cores();
  std::size_t block_rows = 16384;

  std::size_t workers() const { return runtime == Runtime::serial ? 1 : threads; }

  /// The same threads, for work whose size of block follows from its data structure.
  Execution with_blocks_of(std::size_t rows) const {
    return {.runtime = runtime, .threads = threads, .block_rows = rows};
  }
};

/// For work that is itself one block of many.
inline constexpr Execution one_thread{.runtime = Runtime::serial, .threads = 1};

/// Rows [begin, end). `index` counts blocks from 0. `worker` is below Execution::workers(), and
/// no two blocks that run at the same time share it.
struct Block {
  std::size_t begin;
  std::size_t end;
  std::size_t index;
  std::size_t worker;

  std::size_t size() const { return end - begin; }
};

inline std::size_t block_count(const Execution& execution, std::size_t rows) {
  return (rows + execution.block_rows - 1) / execution.block_rows;
}

/// Calls `body` once for each block of [0, rows), in any order. After a call throws, the blocks
/// not yet started are skipped and the first exception is rethrown. A call from within a block
/// runs on that thread alone, as worker 0.
void parallel_for(const Execution& execution, std::size_t rows,
                  const std::function<void(const Block&)>& body);

/// Whether this thread is running a block.
bool is_in_parallel_for();

/// A T for each worker, each on cache lines of its own.
template <class T>
class PerWorker {
 public:
  template <class... Args>
  explicit PerWorker(const Execution& execution, Args&... args) {
    slots_.reserve(execution.workers());
    for (std::size_t i = 0; i < execution.workers(); ++i) slots_.push_back({T(args...)});
  }

  std::size_t size() const { return slots_.size(); }
  T& operator[](std::size_t worker) { return slots_[worker].value; }
  const T& operator[](std::size_t worker) const { return slots_[worker].value; }

 private:
  struct alignas(128) Slot {
    T value;
  };
  std::vector<Slot> slots_;
};

/// For two-pass filters. Calls `count` on each block, and returns the running totals: the place
/// of each block's first output, then the grand total.
std::vector<std::size_t> block_offsets(const Execution& execution, std::size_t rows,
                                       const std::function<std::size_t(const Block&)>& count);

}  // namespace skytune
