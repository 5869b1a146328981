#include "io/table_view.h"

#include <arrow/compute/api_vector.h>
#include <arrow/datum.h>

namespace skytune {

TableView TableView::of(const Table& table) {
  TableView view{.rows = static_cast<std::size_t>(table->num_rows())};
  for (int i = 0; i < table->num_columns(); ++i) {
    view.columns.push_back({.field = table->schema()->field(i), .values = table->column_data(i)});
  }
  return view;
}

Column TableView::gather(std::size_t column, std::size_t begin, std::size_t end) const {
  const Source& source = columns[column];
  const auto slice = [&](const Column& whole) {
    return whole->Slice(static_cast<std::int64_t>(begin), static_cast<std::int64_t>(end - begin));
  };
  if (!source.picks) return slice(source.values);
  return unwrap(arrow::compute::Take(source.values, slice(source.picks),
                                     arrow::compute::TakeOptions::NoBoundsCheck()))
      .array();
}

Table TableView::gather(std::size_t begin, std::size_t end) const {
  arrow::FieldVector fields;
  std::vector<Column> gathered;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    fields.push_back(columns[column].field);
    gathered.push_back(gather(column, begin, end));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), static_cast<std::int64_t>(end - begin),
                                  gathered);
}

}  // namespace skytune
