#pragma once

#include <cstddef>
#include <cstdint>

#include "core/buffer.h"
#include "kernels/match/search.h"

namespace skytune {

/// The sorted index's cells: zones of declination, each cut into columns of RA that are at least
/// as wide as the zone is tall. A cell is 256 by 256 steps.
///
/// Cells are found by hash, so partitions are of even size on any sky. An indexed row is listed in
/// each cell within its reach (four at most), and a probing row in its own cell alone.
struct Grid {
  Grid(double reach, double density);

  /// Of an indexed row, on average.
  double listings_per_row() const { return (1 + window / 128.0) * (1 + window / 128.0); }
  int tag_window() const { return (window + 1) / 2; }

  /// Degrees.
  double step;
  /// Two points within reach differ by no more than this many steps on either axis. At most 64.
  int window;
};

/// A batch of rows as they are listed in cells.
struct Listings {
  /// 16 bits of the cell's hash, then half the row's steps across and up, modulo 256. Listings
  /// within reach of each other have equal hashes, and halves within tag_window(). Halves span two
  /// cells, so a row from beyond one edge is not taken for a row by the opposite edge.
  Buffer<std::uint32_t> tags;
  /// The other 16 bits of the hash, for choosing a partition.
  Buffer<std::uint32_t> spare_hashes;
  Buffer<Row> rows;
  std::size_t size = 0;
};

enum class ListIn { own_cell, cells_in_reach };

/// Lists the wanted rows of a block. No two listings of one row share their tag's 16 bits of hash
/// and their `spare_hashes`, which are masked by `spare_mask`; so no pair can be met twice.
void list_rows(const Grid& grid, const Side& side, const Block& block, ListIn cells,
               std::uint32_t spare_mask, Listings& listings);

}  // namespace skytune
