#pragma once

#include <vector>

#include "io/binary/layout.h"

namespace skytune::votable {

/// How a row of a binary stream corresponds to a row of fixed size, in which each cell of variable
/// size is a descriptor. In the stream it is a 4-byte count and then the elements.
struct StreamLayout {
  /// Bytes that are the same in both, and then perhaps a variable cell.
  struct Run {
    std::size_t bytes = 0;
    const binary::StoredColumn* variable = nullptr;
  };

  StreamLayout(std::vector<binary::StoredColumn> fields, bool has_null_flags)
      : columns(std::move(fields)),
        flag_bytes(has_null_flags ? (columns.size() + 7) / 8 : 0),
        row_bytes(flag_bytes),
        runs{{.bytes = flag_bytes}} {
    for (binary::StoredColumn& column : columns) {
      column.offset = row_bytes;
      row_bytes += column.width();
      if (column.is_variable()) {
        runs.back().variable = &column;
        runs.emplace_back();
      } else {
        runs.back().bytes += column.width();
      }
    }
  }
  StreamLayout(const StreamLayout&) = delete;
  StreamLayout& operator=(const StreamLayout&) = delete;

  bool is_fixed() const { return runs.size() == 1; }
  /// BINARY2 starts each row with a bit for each column, set where the cell is null.
  static char flag_of(std::size_t column) { return static_cast<char>(0x80 >> column % 8); }

  std::vector<binary::StoredColumn> columns;
  std::size_t flag_bytes;
  std::size_t row_bytes;
  std::vector<Run> runs;
};

}  // namespace skytune::votable
