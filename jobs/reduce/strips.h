#pragma once

// Tables as strips of doubles, which is how the reductions take them.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/long_run.h"
#include "jobs/positions/locator.h"
#include "kernels/reduce/reduction.h"
#include "kernels/sky/positions.h"

namespace skytune {

/// A column to be read as one lane, or as two if it is wide.
struct LaneSource {
  int column = 0;
  bool is_wide = false;
};

/// Room for a strip's lanes, or for some of their rows.
class LaneRoom {
 public:
  double* lane(std::size_t number) { return values_.data() + number * lane_stride; }
  void make_room(std::size_t lanes) {
    values_.make_room(lanes * lane_stride);
    pointers.resize(lanes);
  }
  /// Copies the rows `picks`, which rise, from each of `from`. It may be this room's own lanes.
  void pick(std::span<const double* const> from, std::span<const std::uint32_t> picks);

  /// Each lane, whether it is here or in a table.
  std::vector<const double*> pointers;

 private:
  /// Lanes that were a multiple of 4 kB apart would evict each other.
  static constexpr std::size_t lane_stride = reduce::strip_rows + 8;
  Buffer<double> values_;
};

/// At most strip_rows rows, on the thread that decoded them.
struct Strip {
  std::size_t size;
  std::size_t worker;
  std::span<const double* const> lanes;
  /// If they were asked for. They are clean: rows without a valid one have been left out.
  Positions positions;
  /// Without positions, the strip is the rows from `begin` of this column, if one was asked for.
  const arrow::ArrayData* raw;
  std::size_t begin;
};

/// The inputs of a job, end to end and through --where.
class StripSource {
 public:
  /// The job must take where_options(). In a `run`, it is this member's share, and can be resumed.
  explicit StripSource(const Arguments& arguments, LongRun* run = nullptr);

  TableSource& table() const { return *table_; }
  /// For messages: "a.fits", or "a.fits and 2 more".
  const std::string& name() const { return name_; }
  /// Before any filter. From the size of the files, if their headers do not say.
  double expected_rows() const { return expected_rows_; }
  Field field(int column) const { return table_->schema()->field(column); }
  int find_column(const std::string& column) const;
  /// The same, and an Error unless it holds numbers.
  int find_numbers(const std::string& column) const;
  /// Has strips carry positions.
  const Locator& find_positions();

  /// Runs `job`, which scans. If a text file's types prove too narrow, runs it once more, so it
  /// must look at the columns afresh and start from nothing.
  void with_final_types(const IoTuning& tuning, const std::function<void()>& job);
  /// Calls `consume` from many threads at once, and in no set order. `state` is all that it
  /// changes.
  void scan(const std::vector<LaneSource>& sources, const IoTuning& tuning,
            const std::function<void(const Strip&)>& consume, std::optional<int> raw = {},
            const std::vector<Journalled*>& state = {});

  // These are of the last scan, by the whole team.
  /// With those that have no valid position.
  std::size_t rows() const { return rows_; }
  /// "a.fits: 4,876 rows, positions from ra and dec (icrs)"
  std::string summary() const;
  /// A notice for rows without a valid position, or an Error if no row has one.
  void report_invalid() const;

 private:
  PositionRequest request_;
  std::unique_ptr<TableSource> table_;
  ResumablePass* pass_ = nullptr;
  std::string name_;
  double expected_rows_ = 0;
  std::optional<Locator> locator_;
  Columns scanned_;
  std::size_t rows_ = 0;
  std::size_t invalid_rows_ = 0;
};

}  // namespace skytune
