#include "jobs/reduce/runs.h"

#include <numeric>

#include "kernels/reduce/ranking.h"

namespace skytune {

using reduce::Groups;
using reduce::Key;

Schema group_schema(std::size_t width) {
  return arrow::schema(
      {arrow::field("key", arrow::uint64()),
       arrow::field("words", arrow::fixed_size_binary(static_cast<int>(8 * width)))});
}

void put_groups(Shelf& shelf, const Groups& groups, std::size_t batch_rows) {
  for (std::size_t begin = 0; begin < groups.size(); begin += batch_rows) {
    const std::size_t rows = std::min(batch_rows, groups.size() - begin);
    const auto column = [&](int index, const auto* values, std::size_t count) {
      return arrow::ArrayData::Make(shelf.schema()->field(index)->type(),
                                    static_cast<std::int64_t>(rows),
                                    {nullptr, arrow::Buffer::Wrap(values, count)}, 0);
    };
    shelf.put(groups.keys()[begin], groups.keys()[begin + rows - 1],
              make_table(shelf.schema(), rows,
                         {column(0, groups.keys() + begin, rows),
                          column(1, groups.record(begin), rows * groups.width())}));
  }
}

KeyedRows::KeyedRows(Table whole, reduce::KeyRange range) : batch(std::move(whole)) {
  const std::span all(batch->column_data(0)->GetValues<Key>(1), rows_of(batch));
  keys = {std::ranges::lower_bound(all, range.first), std::ranges::upper_bound(all, range.last)};
  const auto width = static_cast<std::size_t>(batch->column_data(1)->type->byte_width()) / 8;
  words = {batch->column_data(1)->GetValues<double>(1, 0) +
               static_cast<std::size_t>(keys.data() - all.data()) * width,
           keys.size() * width};
}

Runs::Runs(const reduce::Problem& problem, const reduce::Tuning& tuning, LongRun& run, double share)
    : problem_(problem),
      tuning_(tuning),
      execution_(tuning),
      layout_(problem.columns),
      // Half, since threads keep the scratch space of sorting until the end.
      worker_bytes_(share * static_cast<double>(run.work_bytes()) / 2 /
                    static_cast<double>(run.team().combined(Team::Combine::max, tuning.workers()))),
      run_rows_(run.most_partition_rows()),
      batch_rows_(std::min(static_cast<std::size_t>(std::clamp(worker_bytes_ / 256, 16e3, 256e3)) /
                               (8 * width() + 8),
                           run_rows_ / 4) +
                  1),
      shelf_(run.cache(), group_schema(width())),
      pending_(tuning) {
  tuning_.runtime = Runtime::serial;
  tuning_.merge = reduce::Merge::partitioned;
  const double record_bytes = 8 * static_cast<double>(layout_.width());
  const double table_bytes = (static_cast<double>(problem.last_key) + 1) * record_bytes;
  const bool may_hash = tuning.accumulator == reduce::tree_accumulator ||
                        tuning.accumulator == reduce::hash_accumulator;
  const double key_bytes = may_hash ? 96 + record_bytes : 0;
  if (holds_records() && table_bytes * (1 + key_bytes / record_bytes) <= 1.5 * worker_bytes_)
    return;

  // A row as it waits, as it is sorted, and as a record.
  const double row_bytes =
      16 * static_cast<double>(layout_.lanes()) + 32 + record_bytes + key_bytes;
  run_rows_ = std::min(
      {run_rows_, static_cast<std::size_t>(worker_bytes_ / row_bytes), std::size_t{1} << 24});
  problem_.expected_rows = std::min(problem.expected_rows, static_cast<double>(run_rows_));
  if (tuning.accumulator == reduce::dense_accumulator) tuning_.accumulator = nullptr;
}

void Runs::add(std::size_t worker, const reduce::Rows& rows) {
  Pending& own = pending_[worker];
  if (holds_records()) {
    if (!own.reduction) own.reduction = std::make_unique<reduce::Reduction>(problem_, tuning_);
    own.reduction->add(0, rows);
  } else {
    const std::size_t lanes = layout_.lanes();
    if (own.rows == 0) own.unsorted.reset(run_rows_ + reduce::strip_rows, lanes);
    for (std::size_t row = 0; row < rows.size; ++row)
      own.unsorted.keys()[own.rows + row] = problem_.last_key == 0 ? 0 : rows.keys[row];
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      double* const first = own.unsorted.record(own.rows) + lane;
      for (std::size_t row = 0; row < rows.size; ++row) first[row * lanes] = rows.lanes[lane][row];
    }
  }
  own.rows += rows.size;
  if (own.rows >= run_rows_) flush(own);
}

void Runs::flush() {
  parallel_for(execution_.with_blocks_of(1), pending_.size(), [&](const Block& block) {
    flush(pending_[block.index]);
    pending_[block.index] = {};
  });
}

void Runs::flush(Pending& pending) {
  const std::size_t rows = std::exchange(pending.rows, 0);
  if (rows == 0) return;
  ++count_;
  if (!holds_records()) {
    pending.unsorted.shorten(rows);
    put_sorted(pending.unsorted);
    return;
  }
  const std::unique_ptr<reduce::Reduction> reduction = std::move(pending.reduction);
  reduction->finish();
  Groups groups;
  for (const reduce::KeyRange part : reduction->parts()) {
    reduction->read(part, groups);
    put_groups(shelf_, groups, batch_rows_);
  }
}

void Runs::put_sorted(const Groups& rows) {
  const std::span keys(rows.keys(), rows.size());
  if (std::ranges::is_sorted(keys)) {
    put_groups(shelf_, rows, batch_rows_);
    return;
  }
  const auto [least, most] = std::ranges::minmax(keys);
  Groups sorted;
  sorted.reset(rows.size(), rows.width());
  Buffer<std::uint32_t> ranks(rows.size());
  std::vector<std::uint32_t> next(
      1 + reduce::rank_keys(keys, {.first = least, .last = most}, sorted.keys(), ranks.data()));
  for (const std::uint32_t rank : ranks) ++next[rank + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (std::uint32_t& rank : ranks) rank = next[rank]++;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    sorted.keys()[ranks[row]] = keys[row];
    reduce::copy_record(rows.record(row), rows.width(), sorted.record(ranks[row]));
  }
  put_groups(shelf_, sorted, batch_rows_);
}

}  // namespace skytune
