#pragma once

// Reading and making the buffers of a column directly, for the loops that run once a cell.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "io/table.h"

namespace skytune {

using SharedBytes = std::shared_ptr<arrow::Buffer>;

/// From Arrow's pool, which reuses the memory of earlier batches.
SharedBytes allocate_bytes(std::size_t count);

template <class T>
T* writable(const SharedBytes& bytes) {
  return reinterpret_cast<T*>(bytes->mutable_data());
}

/// A bit for each row, from is_set(row), which is called in order.
template <class IsSet>
SharedBytes make_bitmap(std::size_t rows, const IsSet& is_set) {
  SharedBytes bitmap = allocate_bytes((rows + 7) / 8);
  auto* const bytes = writable<std::uint8_t>(bitmap);
  for (std::size_t row = 0; row < rows; row += 8) {
    unsigned byte = 0;
    const std::size_t count = std::min<std::size_t>(rows - row, 8);
    for (std::size_t bit = 0; bit < count; ++bit) byte |= unsigned{is_set(row + bit)} << bit;
    bytes[row / 8] = static_cast<std::uint8_t>(byte);
  }
  return bitmap;
}

/// `values` are the buffers that follow the validity bitmap.
Column make_column(Type type, std::size_t rows, arrow::BufferVector values,
                   std::vector<Column> children = {});

/// Cells of arrays. `offsets` holds rows + 1 int64s, and is ignored for a fixed size.
Column make_array_column(const Type& type, std::size_t rows, SharedBytes offsets, Column elements);

/// One of a column's bitmaps. Where there is none, every bit reads as set.
class Bits {
 public:
  static Bits validity(const arrow::ArrayData& column) {
    return {column.MayHaveNulls() ? column.buffers[0]->data() : nullptr, column.offset};
  }
  static Bits booleans(const arrow::ArrayData& column) {
    return {column.GetValues<std::uint8_t>(1, 0), column.offset};
  }

  bool all_set() const { return bytes_ == nullptr; }
  bool operator[](std::size_t row) const {
    return bytes_ == nullptr || ((bytes_[(first_ + row) / 8] >> ((first_ + row) % 8)) & 1) != 0;
  }

 private:
  Bits(const std::uint8_t* bytes, std::int64_t first)
      : bytes_(bytes), first_(static_cast<std::size_t>(first)) {}
  const std::uint8_t* bytes_;
  std::size_t first_;
};

/// Makes null the rows of a new column for which is_null(row), as well as those that are already.
template <class IsNull>
void mark_nulls(arrow::ArrayData& column, const IsNull& is_null) {
  const Bits valid = Bits::validity(column);
  column.buffers[0] =
      make_bitmap(rows_of(column), [&](std::size_t row) { return valid[row] && !is_null(row); });
  column.null_count = arrow::kUnknownNullCount;
}

/// The cells of a text column. A null one reads as empty.
class TextCells {
 public:
  explicit TextCells(const arrow::ArrayData& column)
      : valid_(Bits::validity(column)),
        offsets_(column.GetValues<std::int64_t>(1)),
        text_(column.GetValues<char>(2, 0)),
        rows_(rows_of(column)) {}

  std::string_view operator[](std::size_t row) const {
    return valid_[row] ? between(row, row + 1) : std::string_view("");
  }
  /// Every cell, end to end.
  std::string_view all() const { return rows_ == 0 ? "" : between(0, rows_); }

 private:
  std::string_view between(std::size_t begin, std::size_t end) const {
    return {text_ + offsets_[begin], text_ + offsets_[end]};
  }
  Bits valid_;
  const std::int64_t* offsets_;
  const char* text_;
  std::size_t rows_;
};

/// The cells of a column of arrays: row r holds elements [start(r), start(r + 1)).
class ArrayCells {
 public:
  explicit ArrayCells(const arrow::ArrayData& column);

  const Column& elements() const { return elements_; }
  bool is_null(std::size_t row) const { return !valid_[row]; }
  std::size_t start(std::size_t row) const {
    return offsets_ != nullptr ? static_cast<std::size_t>(offsets_[row] - offsets_[0])
                               : row * fixed_size_;
  }
  /// Zero for a null cell.
  std::size_t size(std::size_t row) const { return valid_[row] ? start(row + 1) - start(row) : 0; }
  std::size_t row_of(std::size_t element) const;

 private:
  Bits valid_;
  const std::int64_t* offsets_ = nullptr;
  std::size_t fixed_size_ = 0;
  Column elements_;
};

/// Makes a text column of a known number of rows. Empty text is null.
class TextBuilder {
 public:
  TextBuilder(std::size_t rows, std::size_t most_bytes);

  void add(std::string_view text) {
    if (!text.empty()) std::memcpy(next(), text.data(), text.size());
    added(text.size());
  }
  /// For text that is written in place.
  char* next() const { return start_ + *last_offset_; }
  void added(std::size_t bytes) {
    last_offset_[1] = last_offset_[0] + static_cast<std::int64_t>(bytes);
    ++last_offset_;
    has_empty_ |= bytes == 0;
  }
  Column finish();

 private:
  SharedBytes offsets_;
  std::shared_ptr<arrow::ResizableBuffer> text_;
  std::int64_t* last_offset_;
  char* start_;
  bool has_empty_ = false;
};

}  // namespace skytune
