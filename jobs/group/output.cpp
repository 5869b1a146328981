#include "jobs/group/output.h"

#include "kernels/select.h"

namespace skytune {

using Kind = OutputColumn::Kind;

GroupOutput::GroupOutput(MatchInput& input, GroupAction action, const std::string& list)
    : input_(input), action_(action), columns_(input_columns(input.schema(), 0)) {
  if (action == GroupAction::identify)
    columns_.insert(columns_.end(), {{"GroupID", Kind::group_id}, {"GroupSize", Kind::group_size}});
  make_names_unique(columns_, "_old");
  columns_ = choose_output_columns(columns_, list);
  for (const OutputColumn& column : columns_) {
    if (column.kind == Kind::input) input.want(column.index);
  }
}

TableView GroupOutput::view(const Excerpt& excerpt, Friends friends,
                            const Execution& execution) const {
  const std::size_t rows = friends.leads.size();
  if (action_ == GroupAction::keep0)
    friends.leads = tabulate(execution, rows, [&](std::size_t row) {
      return static_cast<std::uint8_t>(friends.groups.ids[row] == 0);
    });
  Column picks;
  if (action_ != GroupAction::identify)
    picks = to_column(select_marked(execution, friends.leads,
                                    [](std::size_t row) { return static_cast<Row>(row); }));
  const GroupColumns added(std::move(friends.groups), execution);
  TableView view{.rows = picks ? rows_of(*picks) : rows};
  for (const OutputColumn& column : columns_) {
    TableView::Source source = column.kind == Kind::group_id ? added.id : added.size;
    if (column.kind == Kind::input)
      source = {.field = input_.field(column.index), .values = excerpt.column(column.index)};
    view.columns.push_back(
        {.field = source.field->WithName(column.name), .values = source.values, .picks = picks});
  }
  return view;
}

}  // namespace skytune
