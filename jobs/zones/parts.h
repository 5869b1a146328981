#pragma once

#include <functional>
#include <vector>

#include "jobs/positions/catalogue.h"
#include "jobs/zones/bins.h"

namespace skytune {

/// Ranges of a stored catalogue in which a worker can hold the wanted columns, and a few more.
RowRanges output_ranges(const Catalogue& catalogue, LongRun& run);

/// A table that a team makes a part at a time.
struct TableInParts {
  /// Appends a part for each range.
  void add(const RowRanges& ranges);

  /// A view of no rows, for its columns.
  TableView none;
  /// For each part, the member that makes it.
  std::vector<std::size_t> makers;
  /// Any threads may call it, and more than once.
  std::function<TableView(std::size_t part)> make;
  /// Differs between two runs of one problem if their parts do.
  std::string layout;
};

/// The whole team calls it. The leader, which alone has an `output`, makes its own parts as it
/// writes them. The others set theirs aside until it asks for them.
void write_parts(const TableInParts& table, TableOutput* output, LongRun& run);

}  // namespace skytune
