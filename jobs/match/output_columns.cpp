#include "jobs/match/output_columns.h"

#include <map>

#include "core/text.h"
#include "io/adapters.h"
#include "jobs/match/join.h"

namespace skytune {

void make_names_unique(std::vector<OutputColumn>& columns, const std::string& suffix) {
  std::map<std::string, int> uses;
  for (const OutputColumn& column : columns) ++uses[lower_case(column.name)];
  const std::map<std::string, int> original_uses = uses;
  for (OutputColumn& column : columns) {
    if (column.kind != OutputColumn::Kind::input || original_uses.at(lower_case(column.name)) == 1)
      continue;
    while (uses[lower_case(column.name)]++ != 0)
      column.name += suffix.empty() ? fmt::format("_{}", column.table + 1) : suffix;
  }
}

std::vector<OutputColumn> choose_output_columns(const std::vector<OutputColumn>& columns,
                                                const std::string& list) {
  if (list.empty()) return columns;
  arrow::FieldVector fields;
  for (const OutputColumn& column : columns)
    fields.push_back(arrow::field(column.name, arrow::null()));
  std::vector<OutputColumn> chosen;
  for (const int index :
       at_place("columns", [&] { return find_columns(*arrow::schema(fields), list); }))
    chosen.push_back(columns[static_cast<std::size_t>(index)]);
  return chosen;
}

std::vector<OutputColumn> input_columns(const arrow::Schema& schema, std::size_t table) {
  std::vector<OutputColumn> columns;
  for (const Field& field : schema.fields())
    columns.push_back(
        {.name = field->name(), .table = table, .index = static_cast<int>(columns.size())});
  return columns;
}

GroupColumns::GroupColumns(Groups groups, const Execution& execution) {
  const auto in_a_group = validity_of(groups.ids.size(), execution,
                                      [&](std::size_t item) { return groups.ids[item] != 0; });
  id = {.field = make_field(
            "GroupID", arrow::int32(),
            {{meta::description, "Shared by the rows of one group"}, {meta::null_marker, "0"}}),
        .values = to_column(std::move(groups.ids), in_a_group)};
  size = {.field = make_field(
              "GroupSize", arrow::int64(),
              {{meta::description, "Number of rows with this GroupID"}, {meta::null_marker, "0"}}),
          .values = to_column(std::move(groups.sizes), in_a_group)};
}

}  // namespace skytune
