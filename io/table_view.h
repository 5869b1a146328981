#pragma once

#include <cstddef>
#include <vector>

#include "io/table.h"

namespace skytune {

/// A table to be written, whose columns may pick their rows from other tables. Writers gather a
/// cache-sized batch at a time, so a joined table never exists whole in memory.
struct TableView {
  struct Source {
    Field field;
    Column values;
    /// uint32 row numbers in `values`, one for each row of the view. With none, its rows in order.
    Column picks;
  };

  std::size_t rows = 0;
  std::vector<Source> columns;

  static TableView of(const Table& table);

  /// Rows [begin, end) of one column, and of all. Any thread may call these.
  Column gather(std::size_t column, std::size_t begin, std::size_t end) const;
  Table gather(std::size_t begin, std::size_t end) const;
};

}  // namespace skytune
