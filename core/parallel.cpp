#include "core/parallel.h"

#include <omp.h>
#include <sched.h>
#include <tbb/blocked_range.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <numeric>

#include "core/caller.h"
#include "core/progress.h"
#include "core/stages.h"

namespace skytune {
namespace {

/// Whether this thread is running a block of a parallel_for.
thread_local bool is_in_block = false;

using Task = std::function<void(std::size_t index, std::size_t worker)>;

void run_with_openmp(std::size_t tasks, int threads, const Task& task) {
#pragma omp parallel for schedule(dynamic) num_threads(threads) default(none) shared(tasks, task)
  for (std::size_t i = 0; i < tasks; ++i) task(i, static_cast<std::size_t>(omp_get_thread_num()));
}

/// Under OMP_PROC_BIND, OpenMP pins the main thread at start-up, and TBB would inherit one CPU.
void undo_openmp_pinning() {
  if (omp_get_num_places() == 0) return;
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) CPU_SET(id, &cpus);
  }
  sched_setaffinity(0, sizeof cpus, &cpus);
}

/// Exactly `threads` slots, even where that is more than the cores.
struct TbbPool {
  explicit TbbPool(int threads)
      : limit(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(threads)),
        arena(threads) {}
  tbb::global_control limit;
  tbb::task_arena arena;
};

void run_with_tbb(std::size_t tasks, int threads, const Task& task) {
  thread_local std::unique_ptr<TbbPool> pool;
  if (!pool || pool->arena.max_concurrency() != threads) {
    undo_openmp_pinning();
    pool.reset();
    pool = std::make_unique<TbbPool>(threads);
  }
  pool->arena.execute([&] {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, tasks), [&](const auto& range) {
      const auto worker = static_cast<std::size_t>(tbb::this_task_arena::current_thread_index());
      for (std::size_t i = range.begin(); i < range.end(); ++i) task(i, worker);
    });
  });
}

}  // namespace

bool is_in_parallel_for() { return is_in_block; }

void parallel_for(const Execution& execution, std::size_t rows,
                  const std::function<void(const Block&)>& body) {
  const std::size_t blocks = block_count(execution, rows);
  const bool is_nested = is_in_block;
  Caller* const caller = Caller::current();
  const auto run_block = [&](std::size_t index, std::size_t worker) {
    const WorkingFor same_job(caller);
    if (caller != nullptr) caller->check_in();
    const auto restore = [=](bool* flag) { *flag = is_nested; };
    const std::unique_ptr<bool, decltype(restore)> scope(&(is_in_block = true), restore);
    const std::size_t begin = index * execution.block_rows;
    body({.begin = begin,
          .end = std::min(rows, begin + execution.block_rows),
          .index = index,
          .worker = worker});
    if (!is_nested) progress::advance();
  };
  if (!is_nested) progress::expect(blocks);
  if (is_nested || execution.workers() == 1 || blocks <= 1) {
    for (std::size_t i = 0; i < blocks; ++i) run_block(i, 0);
    return;
  }

  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  PerWorker<double> busy_s(execution);
  PerWorker<double> settled_s(execution);
  const bool is_recording_stages = StageRecorder::is_active();
  const Task task = [&](std::size_t index, std::size_t worker) {
    if (failed.load(std::memory_order_relaxed)) return;
    const Stopwatch watch;
    try {
      run_block(index, worker);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
    busy_s[worker] += watch.seconds();
    if (is_recording_stages && busy_s[worker] > settled_s[worker] + 50e-6) {
      settled_s[worker] = busy_s[worker];
      settle_thread_cpu_time();
    }
  };
  const Stopwatch region;
  const auto run = execution.runtime == Runtime::tbb ? run_with_tbb : run_with_openmp;
  run(blocks, static_cast<int>(execution.threads), task);
  if (failure) std::rethrow_exception(failure);

  double total_busy_s = 0;
  for (std::size_t worker = 0; worker < busy_s.size(); ++worker) total_busy_s += busy_s[worker];
  record_parallel_region(region.seconds(), total_busy_s);
}

std::vector<std::size_t> block_offsets(const Execution& execution, std::size_t rows,
                                       const std::function<std::size_t(const Block&)>& count) {
  std::vector<std::size_t> offsets(block_count(execution, rows) + 1);
  parallel_for(execution, rows,
               [&](const Block& block) { offsets[block.index + 1] = count(block); });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

}  // namespace skytune
