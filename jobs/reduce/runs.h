#pragma once

#include <atomic>
#include <optional>

#include "io/cache/shelf.h"
#include "jobs/long_run.h"
#include "kernels/reduce/reduction.h"

namespace skytune {

/// Of batches whose keys rise, with `width` doubles for each. They are labelled with their first
/// key and their last.
Schema group_schema(std::size_t width);
/// Puts `groups` on such a shelf, at most `batch_rows` to a batch.
void put_groups(Shelf& shelf, const reduce::Groups& groups, std::size_t batch_rows);

/// The rows of such a batch that are in a range of keys.
struct KeyedRows {
  KeyedRows(Table whole, reduce::KeyRange range);

  Table batch;
  std::span<const reduce::Key> keys;
  std::span<const double> words;
};

/// Takes the rows of a reduction, and each time that a worker's memory is full puts them on a shelf
/// in the order of their keys. They go as records, or for quantiles as they came, lane by lane.
class Runs {
 public:
  /// `share` is its part of the run's memory.
  Runs(const reduce::Problem& problem, const reduce::Tuning& tuning, LongRun& run, double share);

  const reduce::Layout& layout() const { return layout_; }
  bool holds_records() const { return !layout_.has_quantiles(); }
  std::size_t width() const { return holds_records() ? layout_.width() : layout_.lanes(); }
  Shelf& shelf() { return shelf_; }
  /// What a worker may hold.
  double worker_bytes() const { return worker_bytes_; }
  /// Roughly how many rows lie in the batches that span any one key.
  std::size_t overlap_rows() const { return count_ * batch_rows_; }

  /// As Reduction::add().
  void add(std::size_t worker, const reduce::Rows& rows);
  /// Ends every worker's run.
  void flush();

 private:
  struct Pending {
    std::size_t rows = 0;
    std::unique_ptr<reduce::Reduction> reduction;
    reduce::Groups unsorted;
  };

  void flush(Pending& pending);
  void put_sorted(const reduce::Groups& rows);

  reduce::Problem problem_;
  reduce::Tuning tuning_;
  Execution execution_;
  reduce::Layout layout_;
  double worker_bytes_;
  std::size_t run_rows_;
  std::size_t batch_rows_;
  Shelf shelf_;
  PerWorker<Pending> pending_;
  std::atomic<std::size_t> count_ = 0;
};

}  // namespace skytune
