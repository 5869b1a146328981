#pragma once

// Dealing the rows of a block into numbered bins on a shelf.

#include <functional>
#include <numeric>
#include <vector>

#include "io/cache/shelf.h"
#include "kernels/match/search.h"

namespace skytune {

/// Row numbers in a block, ordered by bin and then rising.
struct Dealt {
  /// The bins from `first` up to `end`, which may be none.
  struct Bins {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };

  /// Each row goes to bins_of(row).
  template <class BinsOf>
  Dealt(std::size_t rows, std::size_t bin_count, const BinsOf bins_of) : starts(bin_count + 1) {
    Buffer<Bins> found(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      const Bins bins = found[row] = bins_of(row);
      for (std::uint32_t bin = bins.first; bin < bins.end; ++bin) ++starts[bin + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    Buffer<Row> numbers(starts.back());
    std::vector<std::size_t> next = starts;
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::uint32_t bin = found[row].first; bin < found[row].end; ++bin)
        numbers[next[bin]++] = static_cast<Row>(row);
    }
    picks = to_column(std::move(numbers));
  }

  Column picks;
  /// Of each bin among the picks, and then their count.
  std::vector<std::size_t> starts;
};

/// Some columns, and the row of them to take for each pick of a Dealt.
struct Picked {
  std::vector<Column> columns;
  Column picks;
};

/// Puts a batch for each bin that has rows, with the columns of `parts` side by side. It is
/// labelled with its bin and `order`.
void put_in_bins(Shelf& shelf, const Dealt& dealt, const std::vector<Picked>& parts,
                 std::size_t order);

/// Has the team move each bin to the member that is to work on it.
void send_bins(Shelf& shelf, Team& team, std::size_t work_bytes,
               const std::function<std::size_t(std::size_t bin)>& member_for);

/// The batches of a shelf, as one table.
Table read_batches(Shelf& shelf, std::span<const Shelf::Entry> entries, const Execution& execution);

/// The rows of a table in ranges, each within one member's share.
class RowRanges {
 public:
  /// Rows are weighed in granules of 2^shift.
  static int granule_shift(std::size_t rows);

  /// `shares` has each member's first row, and then the count of rows. A range ends before its
  /// granules' weight passes `most_weight`.
  RowRanges(std::span<const std::size_t> shares, double most_weight, std::size_t most_rows,
            const std::function<double(std::size_t granule)>& weight_of);
  /// For rows of equal weight.
  RowRanges(std::span<const std::size_t> shares, double most_weight, std::size_t most_rows,
            double row_weight);

  std::size_t count() const { return members_.size(); }
  std::size_t begin(std::size_t range) const { return starts_[range]; }
  std::size_t end(std::size_t range) const { return starts_[range + 1]; }
  std::size_t member_for(std::size_t range) const { return members_[range]; }
  /// Calls visit(range, worker) in parallel for each of this member's.
  void for_each_own(const Execution& execution,
                    const std::function<void(std::size_t, std::size_t)>& visit) const;

  Dealt::Bins bin_of(Row row) const {
    std::uint32_t range = first_ranges_[row >> shift_];
    while (row >= starts_[range + 1]) ++range;
    return {.first = range, .end = range + 1};
  }

 private:
  int shift_;
  std::vector<std::size_t> starts_{0};
  std::vector<std::size_t> members_;
  /// The range of each granule's first row.
  std::vector<std::uint32_t> first_ranges_;
};

}  // namespace skytune
