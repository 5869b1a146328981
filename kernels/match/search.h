#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "core/parallel.h"
#include "kernels/healpix/pixelizer.h"
#include "kernels/sky/positions.h"
#include "kernels/sky/rotation.h"

namespace skytune {

/// A row number. Counts of rows and of pairs are always 64-bit.
using Row = std::uint32_t;

/// Moves a batch of rows to where they were when their partners were seen. `ra` and `dec` come in
/// holding their positions in the table.
using Placement = std::function<void(std::span<const Row> rows, std::span<const Row> partners,
                                     double* ra, double* dec)>;

/// What a table may say of its rows beside their positions. A span is empty, or has every row.
struct RowTraits {
  /// Degrees, not negative.
  std::span<const double> errors;
  std::span<const std::uint64_t> keys;
  /// If set, pairs are measured after this has moved them, each by at most its drift in degrees.
  Placement place;
  std::span<const double> drifts;

  double error(std::size_t row) const { return errors.empty() ? 0 : errors[row]; }
  double drift(std::size_t row) const { return drifts.empty() ? 0 : drifts[row]; }
  std::uint64_t key(std::size_t row) const { return keys.empty() ? 0 : keys[row]; }
};

/// One table of a search, as CleanPositions leaves it. Rows whose `wanted` byte is 0 take no part.
struct Side {
  Positions positions;
  std::span<std::uint8_t> wanted;
  /// The number of wanted rows, or more.
  std::size_t count = 0;
  RowTraits traits;

  std::size_t size() const { return positions.size(); }
  Point point(std::size_t row) const {
    return {.ra = positions.ra[row], .dec = positions.dec[row]};
  }
};

/// What the coverage and index stages work on. The index is built on the side with fewer rows.
struct Search {
  Side indexed;
  Side probing;
  /// Degrees. A little over the user's radius, so that rounding cannot lose a pair.
  double reach = 0;
  /// Indexed rows to a square degree, around the average probing row. A hint, for speed alone.
  double density = 0;
  healpix::Pixelizer pixelize = nullptr;
  Execution execution;
};

class PairCollector;

/// Clears `wanted` for rows outside the overlap of the two tables, and never for a row that has a
/// partner within reach.
using Coverage = void (*)(const Search& search);

inline void no_coverage(const Search& /*search*/) {}
/// Ranges of RA and declination.
void box_coverage(const Search& search);
/// A coarse HEALPix mask.
void sphere_coverage(const Search& search);

/// Offers the collector every pair of wanted rows that is within reach and has equal keys, exactly
/// once. It may offer other pairs too, each at most once.
using Index = void (*)(const Search& search, PairCollector& collector);

/// std::map from HEALPix cell to rows.
void tree_index(const Search& search, PairCollector& collector);
/// std::unordered_map from HEALPix cell to rows.
void hash_index(const Search& search, PairCollector& collector);
/// Both tables counting-sorted by grid cell into cache-sized partitions.
void sorted_index(const Search& search, PairCollector& collector);

/// Calls visit(row, cell, worker) for each wanted row, in parallel, with its cell at `order`.
template <class Visit>
void for_each_cell(const Search& search, const Side& side, int order, const Visit& visit) {
  PerWorker<Buffer<healpix::Cell>> scratch(search.execution);
  parallel_for(search.execution, side.size(), [&](const Block& block) {
    Buffer<healpix::Cell>& cells = scratch[block.worker];
    cells.make_room(block.size());
    // Runs of wanted rows, so that what coverage has skipped costs no trigonometry.
    for (std::size_t begin = block.begin, end = begin; begin < block.end; begin = ++end) {
      while (end < block.end && side.wanted[end] != 0) ++end;
      if (end == begin) continue;
      search.pixelize(side.positions.slice(begin, end - begin), order, cells.data());
      for (std::size_t row = begin; row < end; ++row) {
        visit(static_cast<Row>(row), cells[row - begin], block.worker);
      }
    }
  });
}

}  // namespace skytune
