#include "io/table_view.h"

#include <arrow/compute/api_vector.h>
#include <arrow/datum.h>

#include "io/cells.h"

namespace skytune {
namespace {

/// The mean bytes of a cell, roughly.
std::size_t bytes_per_row(const arrow::ArrayData& column) {
  const auto bytes_of = [](const arrow::ArrayData& data) {
    std::size_t bytes = 0;
    for (const auto& buffer : data.buffers)
      bytes += buffer ? static_cast<std::size_t>(buffer->size()) : 0;
    return bytes;
  };
  std::size_t bytes = bytes_of(column);
  for (const Column& child : column.child_data) bytes += bytes_of(*child);
  return bytes / std::max<std::size_t>(rows_of(column), 1);
}

/// As Arrow's Take, without its dispatch for each batch or the milliseconds that setting up its
/// functions takes. Neither column has nulls.
template <class T>
Column gather_numbers(const arrow::ArrayData& values, std::span<const std::uint32_t> rows) {
  const SharedBytes bytes = allocate_bytes(rows.size() * sizeof(T));
  std::ranges::transform(
      rows, writable<T>(bytes),
      [numbers = values.GetValues<T>(1)](std::uint32_t row) { return numbers[row]; });
  return make_column(values.type, rows.size(), {bytes});
}

class ViewSource : public TableSource {
 public:
  explicit ViewSource(const TableView& view) : view_(view) {
    arrow::FieldVector fields;
    for (const TableView::Source& column : view.columns) fields.push_back(column.field);
    schema_ = make_schema(std::move(fields));
  }

  std::string name(std::size_t /*file*/) const override { return ""; }
  std::string format() const override { return "table in memory"; }
  Schema schema() const override { return schema_; }
  std::optional<std::size_t> rows() const override { return view_.rows; }

  Cursor start(const Columns& columns, const IoTuning& tuning) override {
    std::size_t row_bytes = 0;
    for (const int column : columns)
      row_bytes += bytes_per_row(*view_.columns[static_cast<std::size_t>(column)].values);
    return cursor_over_rows(
        view_.rows, tuning.batch_rows(2 * row_bytes),
        [this, columns, wanted = select_fields(schema_, columns)](std::size_t begin,
                                                                  std::size_t end, Workspace&) {
          std::vector<Column> gathered;
          gathered.reserve(columns.size());
          for (const int column : columns)
            gathered.push_back(view_.gather(static_cast<std::size_t>(column), begin, end));
          return make_table(wanted, end - begin, std::move(gathered));
        });
  }

 private:
  const TableView& view_;
  Schema schema_;
};

}  // namespace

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
  if (is_number(*source.values->type) && source.values->GetNullCount() == 0 &&
      source.picks->type->id() == arrow::Type::UINT32 && source.picks->GetNullCount() == 0) {
    const std::span picked(source.picks->GetValues<std::uint32_t>(1) + begin, end - begin);
    return with_number_type(*source.values->type,
                            [&]<class T>(T) { return gather_numbers<T>(*source.values, picked); });
  }
  return unwrap(arrow::compute::Take(source.values, slice(source.picks),
                                     arrow::compute::TakeOptions::NoBoundsCheck()))
      .array();
}

std::unique_ptr<TableSource> stream_of(const TableView& view) {
  return std::make_unique<ViewSource>(view);
}

Cursor cursor_over_rows(
    std::size_t rows, std::size_t batch_rows,
    std::function<Table(std::size_t begin, std::size_t end, Workspace&)> decode) {
  const auto shared = std::make_shared<const decltype(decode)>(std::move(decode));
  return [=, end = std::size_t{0}](Workspace& workspace) mutable -> std::optional<Piece> {
    if (end == rows) return std::nullopt;
    const std::size_t begin = std::exchange(end, std::min(rows, end + batch_rows));
    return Piece{.decode = [=, &workspace] { return (*shared)(begin, end, workspace); },
                 .progress = static_cast<double>(end) / static_cast<double>(rows)};
  };
}

}  // namespace skytune
