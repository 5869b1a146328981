#pragma once

#include <cstddef>
#include <vector>

#include "io/source.h"

namespace skytune {

/// A table to be written, whose columns may pick their rows from other tables. Writers gather a
/// cache-sized batch at a time, so a joined table never exists whole in memory.
struct TableView {
  struct Source {
    Field field;
    Column values;
    /// Unsigned row numbers in `values`, one for each row of the view. With none, its rows in
    /// order.
    Column picks;
  };

  std::size_t rows = 0;
  std::vector<Source> columns;

  static TableView of(const Table& table);
};

/// The view's rows as a stream. Columns that nothing else holds may be released early.
std::unique_ptr<TableSource> stream_of(TableView view, const Execution& execution = {});

/// As one batch, made on this thread.
Table gather_whole(TableView view, const Columns& columns);

/// Cuts `rows` into pieces of `batch_rows`, for a source that can decode any range of its rows.
Cursor cursor_over_rows(
    std::size_t rows, std::size_t batch_rows,
    std::function<Table(std::size_t begin, std::size_t end, Workspace&)> decode);

}  // namespace skytune
