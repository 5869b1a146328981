#include "io/table_view.h"

#include "io/picked_columns.h"

namespace skytune {
namespace {

/// The mean bytes of a cell, roughly.
std::size_t bytes_per_row(const arrow::ArrayData& column) {
  return bytes_in(column) / std::max<std::size_t>(rows_of(column), 1);
}

class ViewSource : public TableSource {
 public:
  ViewSource(TableView view, const Execution& execution) : rows_(view.rows) {
    arrow::FieldVector fields;
    std::vector<Column> picks;
    std::vector<std::vector<Column>> members;
    for (TableView::Source& column : view.columns) {
      fields.push_back(column.field);
      const auto group =
          static_cast<std::size_t>(std::ranges::find(picks, column.picks) - picks.begin());
      if (group == picks.size()) picks.push_back(column.picks);
      members.resize(picks.size());
      places_.push_back({.group = group,
                         .member = members[group].size(),
                         .cell_bytes = bytes_per_row(*column.values)});
      members[group].push_back(std::move(column.values));
    }
    schema_ = make_schema(std::move(fields));
    for (std::size_t i = 0; i < picks.size(); ++i)
      groups_.emplace_back(std::move(members[i]), picks[i]).arrange(execution);
  }

  std::string name(std::size_t /*file*/) const override { return ""; }
  std::string format() const override { return "table in memory"; }
  Schema schema() const override { return schema_; }
  std::optional<std::size_t> rows() const override { return rows_; }

  Cursor start(const Columns& columns, const IoTuning& tuning) override {
    const Pass pass = pass_for(columns);
    return cursor_over_rows(rows_, tuning.batch_rows(2 * pass.row_bytes),
                            [this, pass](std::size_t begin, std::size_t end, Workspace&) {
                              return gather(pass, begin, end);
                            });
  }

  Table whole(const Columns& columns) const { return gather(pass_for(columns), 0, rows_); }

 private:
  struct Place {
    std::size_t group;
    std::size_t member;
    std::size_t cell_bytes = 0;
  };
  struct Pass {
    Schema schema;
    /// The members of each group.
    std::vector<std::vector<std::size_t>> wanted;
    /// Where each column comes among those gathered.
    std::vector<Place> order;
    std::size_t row_bytes = 0;
  };

  Pass pass_for(const Columns& columns) const {
    Pass pass{.schema = select_fields(schema_, columns)};
    pass.wanted.resize(groups_.size());
    for (const int column : columns) {
      const Place& place = places_[static_cast<std::size_t>(column)];
      pass.row_bytes += place.cell_bytes;
      pass.order.push_back({.group = place.group, .member = pass.wanted[place.group].size()});
      pass.wanted[place.group].push_back(place.member);
    }
    return pass;
  }

  Table gather(const Pass& pass, std::size_t begin, std::size_t end) const {
    std::vector<std::vector<Column>> gathered(groups_.size());
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      if (!pass.wanted[i].empty()) gathered[i] = groups_[i].gather(pass.wanted[i], begin, end);
    }
    std::vector<Column> cells;
    cells.reserve(pass.order.size());
    for (const Place& place : pass.order) cells.push_back(gathered[place.group][place.member]);
    return make_table(pass.schema, end - begin, std::move(cells));
  }

  std::size_t rows_;
  Schema schema_;
  /// One for each set of picks.
  std::vector<PickedColumns> groups_;
  std::vector<Place> places_;
};

}  // namespace

TableView TableView::of(const Table& table) {
  TableView view{.rows = static_cast<std::size_t>(table->num_rows())};
  for (int i = 0; i < table->num_columns(); ++i) {
    view.columns.push_back({.field = table->schema()->field(i), .values = table->column_data(i)});
  }
  return view;
}

std::unique_ptr<TableSource> stream_of(TableView view, const Execution& execution) {
  return std::make_unique<ViewSource>(std::move(view), execution);
}

Table gather_whole(TableView view, const Columns& columns) {
  return ViewSource(std::move(view), one_thread).whole(columns);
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
