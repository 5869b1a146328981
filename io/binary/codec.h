#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "io/binary/layout.h"
#include "io/cells.h"
#include "io/tuning.h"

namespace skytune::binary {

/// A block of stored rows.
struct StoredRows {
  const char* first = nullptr;
  std::size_t stride = 0;
  std::size_t count = 0;
  std::size_t heap_bytes = 0;
  /// A range within the heap's bytes. It lasts until the next call.
  std::function<const char*(std::size_t offset, std::size_t bytes)> heap;
};

Column decode_column(const StoredColumn& column, const StoredRows& rows, ByteSwap method);

/// Decodes a column of single numbers some rows at a time, so that all columns can take their turn
/// while those rows are in cache.
class NumberDecoder {
 public:
  static bool can_decode(const StoredColumn& column) {
    return column.element == Element::number && !is_array(*column.field->type());
  }
  /// For `count` rows in all. `home`, if not null, is where the column is to keep them.
  NumberDecoder(const StoredColumn& column, std::size_t count, ByteSwap method,
                char* home = nullptr);

  void add(const char* rows, std::size_t stride, std::size_t count);
  Column finish() const;

 private:
  const StoredColumn* column_;
  ByteSwap method_;
  std::size_t width_;
  SharedBytes values_;
  std::size_t count_ = 0;
  bool has_nan_ = false;
};

/// The rest of decoding, for `count` stored numbers that are already in native byte order: the
/// sign, nulls and scaling. NaN is null.
Column finish_numbers(const StoredColumn& column, std::size_t count, const SharedBytes& values,
                      bool may_have_nan = true);

/// The plainest way to store a field, in cells of fixed size, with strings `text_width` long.
StoredColumn column_for(const Field& field, std::size_t text_width);

/// Writes `values` to its place in each row. Cells of variable size go to the end of `heap`.
void encode_column(const StoredColumn& column, const arrow::ArrayData& values, char* rows,
                   std::size_t stride, std::string& heap);

}  // namespace skytune::binary
