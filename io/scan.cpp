#include <array>
#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <numeric>
#include <thread>

#include "core/caller.h"
#include "core/channel.h"
#include "core/progress.h"
#include "core/stages.h"
#include "core/text.h"
#include "io/source.h"

namespace skytune {
namespace {

enum Step : std::size_t { reading, transforming, writing, step_count };

/// Waking a thread takes as long as a batch's turn does, so a short wait is spent awake.
template <class Condition>
bool spin_until(const Condition& condition) {
  constexpr double longest_s = 500e-6;
  const Stopwatch watch;
  while (!condition()) {
    if (watch.seconds() > longest_s) return false;
    std::this_thread::yield();
  }
  return true;
}

}  // namespace

/// One pass over a source. Pieces are drawn in order and each step takes them in order, so the
/// batch whose turn it is always belongs to a running worker, and waiting for it cannot deadlock.
class Scan {
 public:
  using Consume = std::function<void(const Batch&)>;

  /// A batch on its way through the steps.
  struct Work {
    std::size_t index = 0;
    Rows rows;
    std::vector<Transform> transforms;
  };

  Scan(TableSource& source, const Columns& columns, const IoTuning& tuning, Consume consume,
       std::span<char* const> homes)
      : source_(source),
        tuning_(tuning),
        consume_(std::move(consume)),
        homes_(homes),
        cursor_(source.start(columns, tuning)),
        decoded_(tuning.channel_capacity),
        transformed_(tuning.channel_capacity) {}

  /// Each of `workers` takes a batch through every step, while it is in cache.
  void run_fused(const Execution& workers, std::size_t most_batches = SIZE_MAX) {
    most_batches_ = most_batches;
    meters_.assign(workers.workers(), StepMeter(step_count));
    parallel_for(workers.with_blocks_of(1), workers.workers(), [&](const Block& block) {
      StepMeter& meter = meters_[block.worker];
      meter.start();
      Workspace workspace{.homes = homes_};
      std::optional<Work> work;
      while ((work = read(workspace, meter)) && transform(*work, meter) &&
             write(*work, block.worker))
        work.reset();
    });
  }

  /// Each step has threads of its own. As tasks of a runtime they could starve each other.
  void run_staged() {
    const std::size_t writers = std::min(tuning_.write_workers, tuning_.workers());
    meters_.assign(writers + tuning_.transform_workers + tuning_.read_workers,
                   StepMeter(step_count));
    std::vector<std::jthread> threads;
    try {
      for (std::size_t worker = 1; worker < meters_.size(); ++worker) {
        const Step other = worker < writers + tuning_.transform_workers ? transforming : reading;
        threads.emplace_back(&Scan::run_step, this, worker < writers ? writing : other, worker);
      }
    } catch (const std::system_error&) {
      fail(0);
    }
    // A Caller may be able to look for a signal only on its own thread.
    run_step(writing, 0);
  }

  void take_turn(std::size_t gate, const Batch& batch, const std::function<void()>& action) {
    const std::size_t index = batch.index;
    std::atomic<std::size_t>& turn = turns_.at(gate);
    const auto can_go_on = [&] { return turn == index || failed_index_ < index; };
    meters_[batch.worker].worked_on(writing);
    if (!spin_until(can_go_on)) {
      std::unique_lock lock(state_);
      changed_.wait(lock, can_go_on);
    }
    meters_[batch.worker].waited_for(writing);
    if (failed_index_ < index) throw Error("an earlier batch failed");
    action();
    while (const std::function<void()> left = pass_turn(gate)) left();
    changed_.notify_all();
  }

  /// Returns false if it is the batch's turn, or if too many are waiting already.
  bool leave_for_later(std::size_t gate, std::size_t index,
                       const std::function<std::function<void()>()>& keep) {
    const std::size_t ahead = index - turns_.at(gate);
    if (ahead == 0 || ahead > 4 * meters_.size()) return false;
    std::function<void()> action = keep();
    const std::scoped_lock lock(state_);
    if (turns_[gate] == index) return false;
    left_.emplace(std::pair(gate, index), std::move(action));
    return true;
  }

  /// Throws the failure of the earliest batch that had one.
  void finish() const {
    StepMeter::record(meters_, {"read", "transform", "write"}, tuning_.workers());
    if (!failure_) return;
    try {
      std::rethrow_exception(failure_);
    } catch (const RowError& error) {
      const std::size_t file = pieces_[failed_index_].file;
      std::size_t row = pieces_[failed_index_].rows_before + error.row + 1;
      for (std::size_t i = 0; i < failed_index_; ++i)
        row += pieces_[i].file == file ? pieces_[i].rows : 0;
      const std::string name = source_.name(file);
      throw Error("{}{}row {}{}: {}", name, name.empty() ? "" : ": ", with_commas(row),
                  error.column.empty() ? "" : fmt::format(", column '{}'", error.column),
                  error.what());
    }
  }

 private:
  static constexpr std::size_t progress_steps = 1000;

  /// Returns the next batch's action, if it has left one.
  std::function<void()> pass_turn(std::size_t gate) {
    const std::scoped_lock lock(state_);
    const auto next = left_.extract({gate, ++turns_[gate]});
    return next ? std::move(next.mapped()) : nullptr;
  }

  void run_step(Step step, std::size_t worker) {
    const WorkingFor same_job(caller_);
    StepMeter& meter = meters_[worker];
    meter.start();
    Workspace workspace{.homes = homes_};
    Channel<Work>& input = step == transforming ? decoded_ : transformed_;
    Channel<Work>& output = step == reading ? decoded_ : transformed_;
    while (std::optional<Work> work = step == reading ? read(workspace, meter) : input.pop()) {
      meter.waited_for(step);
      if (step == writing) {
        write(*work, worker);
      } else if (step == reading || transform(*work, meter)) {
        const std::size_t index = work->index;
        output.push(index, std::move(*work));
      }
    }
    meter.waited_for(step);
  }

  /// Runs `action`, and returns whether it worked.
  template <class Action>
  bool attempt(Work& work, const Action& action) {
    try {
      action();
      return true;
    } catch (RowError& error) {
      if (work.rows.is_filtered && error.row < work.rows.kept.size())
        error.row = work.rows.kept[error.row];
      fail(work.index);
    } catch (...) {
      fail(work.index);
    }
    return false;
  }

  std::optional<Work> read(Workspace& workspace, StepMeter& meter) {
    Work work;
    attempt(work, [&] {
      std::optional<Piece> piece = draw(workspace, work.index, meter);
      if (!piece) return;
      work.rows.table = piece->decode();
      work.transforms = std::move(piece->transforms);
      const std::scoped_lock lock(state_);
      pieces_[work.index].rows = rows_of(work.rows.table);
    });
    meter.worked_on(reading);
    return work.rows.table ? std::optional(std::move(work)) : std::nullopt;
  }

  bool transform(Work& work, StepMeter& meter) {
    const bool worked = attempt(work, [&] {
      for (const Transform& change : work.transforms) change(work.rows);
    });
    meter.worked_on(transforming);
    return worked;
  }

  bool write(Work& work, std::size_t worker) {
    const bool worked = attempt(work, [&] {
      if (caller_ != nullptr) caller_->check_in();
      consume_({.table = work.rows.table, .index = work.index, .worker = worker, .scan = this});
    });
    meters_[worker].worked_on(writing);
    return worked;
  }

  std::optional<Piece> draw(Workspace& workspace, std::size_t& index, StepMeter& meter) {
    std::unique_lock drawing(drawing_, std::defer_lock);
    if (!spin_until([&] { return drawing.try_lock(); })) drawing.lock();
    meter.waited_for(reading);
    index = pieces_.size();
    if (ended_ || index == most_batches_ || failed_index_ < index) return std::nullopt;
    if (index == 0 && !is_nested_) progress::expect(progress_steps);
    {
      const std::scoped_lock lock(state_);
      pieces_.emplace_back();
    }
    ended_ = true;  // Stays so if the cursor throws.
    std::optional<Piece> piece = cursor_(workspace);
    if (!piece) {
      end_at(index);
      return std::nullopt;
    }
    ended_ = false;
    pieces_[index].file = piece->file;
    pieces_[index].rows_before = piece->rows_before;
    if (is_nested_) return piece;
    for (; steps_shown_ < piece->progress * progress_steps; ++steps_shown_) progress::advance();
    return piece;
  }

  void end_at(std::size_t index) {
    decoded_.end_at(index);
    transformed_.end_at(index);
  }

  void fail(std::size_t index) {
    const std::scoped_lock lock(state_);
    if (index >= failed_index_) return;
    failed_index_ = index;
    failure_ = std::current_exception();
    end_at(index);
    changed_.notify_all();
  }

  struct Drawn {
    std::size_t file = 0;
    std::size_t rows_before = 0;
    std::size_t rows = 0;
  };

  TableSource& source_;
  IoTuning tuning_;
  Consume consume_;
  std::span<char* const> homes_;
  Caller* caller_ = Caller::current();
  bool is_nested_ = is_in_parallel_for();
  /// One for each thread. Those that write come first.
  std::vector<StepMeter> meters_;

  std::mutex drawing_;  // Guards the four below.
  Cursor cursor_;
  std::size_t most_batches_ = SIZE_MAX;
  bool ended_ = false;
  double steps_shown_ = 0;

  Channel<Work> decoded_;
  Channel<Work> transformed_;

  std::mutex state_;  // Held to change any of those below.
  std::condition_variable changed_;
  std::vector<Drawn> pieces_;
  std::array<std::atomic<std::size_t>, 2> turns_{};
  /// By gate and batch.
  std::map<std::pair<std::size_t, std::size_t>, std::function<void()>> left_;
  std::atomic<std::size_t> failed_index_ = SIZE_MAX;
  std::exception_ptr failure_;
};

void Batch::in_turn(std::size_t gate, const std::function<void()>& action) const {
  scan->take_turn(gate, *this, action);
}

void Batch::in_turn_or_later(std::size_t gate, const std::function<void()>& action,
                             const std::function<std::function<void()>()>& keep) const {
  if (!scan->leave_for_later(gate, index, keep)) in_turn(gate, action);
}

void scan(TableSource& source, const Columns& columns, const IoTuning& tuning,
          const std::function<void(const Batch&)>& consume, std::span<char* const> homes) {
  Scan pass(source, columns, tuning, consume, homes);
  if (tuning.pipeline == Pipeline::staged) {
    pass.run_staged();
  } else {
    pass.run_fused(tuning.pipeline == Pipeline::fused ? Execution(tuning)
                                                      : Execution{.runtime = Runtime::serial});
  }
  pass.finish();
}

Table first_batch(TableSource& source, const IoTuning& tuning) {
  Table first;
  Scan pass(source, all_columns(source), tuning, [&](const Batch& batch) { first = batch.table; },
            {});
  pass.run_fused({.runtime = Runtime::serial}, 1);
  pass.finish();
  return first;
}

std::size_t count_rows(TableSource& source, const IoTuning& tuning) {
  if (const std::optional<std::size_t> known = source.rows()) return *known;
  std::atomic<std::size_t> rows = 0;
  scan(source, {}, tuning, [&](const Batch& batch) { rows += rows_of(batch.table); });
  return rows;
}

Columns all_columns(const TableSource& source) {
  Columns columns(static_cast<std::size_t>(source.schema()->num_fields()));
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

Schema select_fields(const Schema& schema, const Columns& columns) {
  arrow::FieldVector fields;
  fields.reserve(columns.size());
  for (const int column : columns) fields.push_back(schema->field(column));
  return arrow::schema(std::move(fields), schema->metadata());
}

}  // namespace skytune
