#include "io/cells.h"

namespace skytune {

SharedBytes allocate_bytes(std::size_t count) {
  return unwrap(arrow::AllocateBuffer(static_cast<std::int64_t>(count)));
}

Column make_column(Type type, std::size_t rows, arrow::BufferVector values,
                   std::vector<Column> children) {
  values.insert(values.begin(), nullptr);
  return arrow::ArrayData::Make(std::move(type), static_cast<std::int64_t>(rows), std::move(values),
                                std::move(children), 0);
}

Column make_array_column(const Type& type, std::size_t rows, SharedBytes offsets, Column elements) {
  arrow::BufferVector values;
  if (type->id() == arrow::Type::LARGE_LIST) values.push_back(std::move(offsets));
  return make_column(type, rows, std::move(values), {std::move(elements)});
}

ArrayCells::ArrayCells(const arrow::ArrayData& column) : valid_(Bits::validity(column)) {
  std::int64_t first = 0;
  if (column.type->id() == arrow::Type::FIXED_SIZE_LIST) {
    const std::int32_t size =
        static_cast<const arrow::FixedSizeListType&>(*column.type).list_size();
    fixed_size_ = static_cast<std::size_t>(size);
    first = column.offset * size;
  } else if (column.length > 0) {
    offsets_ = column.GetValues<std::int64_t>(1);
    first = offsets_[0];
  }
  elements_ = column.child_data[0]->Slice(first, static_cast<std::int64_t>(start(rows_of(column))));
}

std::size_t ArrayCells::row_of(std::size_t element) const {
  std::size_t row = 0;
  while (start(row + 1) <= element) ++row;
  return row;
}

TextBuilder::TextBuilder(std::size_t rows, std::size_t most_bytes)
    : offsets_(allocate_bytes((rows + 1) * sizeof(std::int64_t))),
      text_(unwrap(arrow::AllocateResizableBuffer(static_cast<std::int64_t>(most_bytes)))),
      last_offset_(writable<std::int64_t>(offsets_)),
      start_(writable<char>(text_)) {
  *last_offset_ = 0;
}

Column TextBuilder::finish() {
  const std::int64_t* const offsets = writable<std::int64_t>(offsets_);
  require(text_->Resize(*last_offset_, *last_offset_ < text_->size() / 2));
  Column column = make_column(arrow::large_utf8(), static_cast<std::size_t>(last_offset_ - offsets),
                              {offsets_, text_});
  if (has_empty_)
    mark_nulls(*column, [&](std::size_t row) { return offsets[row] == offsets[row + 1]; });
  return column;
}

}  // namespace skytune
