#include "jobs/match/join.h"

#include <arrow/util/bitmap_generate.h>

#include <map>

#include "core/text.h"
#include "kernels/match/pair_groups.h"

namespace skytune {
namespace {

std::vector<TableView::Source> group_columns(PairGroups groups) {
  Buffer<std::uint8_t> bits((groups.ids.size() + 7) / 8);
  const std::int32_t* id = groups.ids.data();
  arrow::internal::GenerateBitsUnrolled(
      bits.data(), 0, static_cast<std::int64_t>(groups.ids.size()), [&] { return *id++ != 0; });
  const auto in_a_group = to_arrow(std::move(bits));
  const auto field = [](const char* name, std::shared_ptr<arrow::DataType> type,
                        const char* description) {
    return make_field(name, std::move(type),
                      {{meta::description, description}, {meta::null_marker, "0"}});
  };
  return {{.field = field("GroupID", arrow::int32(),
                          "Shared by the rows that a repeated input row links"),
           .values = to_column(std::move(groups.ids), in_a_group)},
          {.field = field("GroupSize", arrow::int64(), "Number of rows with this GroupID"),
           .values = to_column(std::move(groups.sizes), in_a_group)}};
}

/// Adds `suffixes[i]` to column i if its name clashes, as often as it takes to make it unique.
/// A column with an empty suffix keeps its name.
void make_names_unique(std::vector<TableView::Source>& columns,
                       const std::vector<std::string>& suffixes) {
  std::map<std::string, int> uses;
  for (const auto& column : columns) ++uses[lower_case(column.field->name())];
  const std::map<std::string, int> original_uses = uses;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    std::string name = columns[i].field->name();
    if (suffixes[i].empty() || original_uses.at(lower_case(name)) == 1) continue;
    while (uses[lower_case(name)]++ != 0) name += suffixes[i];
    columns[i].field = columns[i].field->WithName(name);
  }
}

}  // namespace

TableView join_matches(const Table& table1, const Table& table2, Matches matches, Find find,
                       const Execution& execution) {
  std::vector<TableView::Source> added;
  if (find != Find::best && find != Find::mutual) {
    added = group_columns(
        group_pairs(matches, static_cast<std::size_t>(table2->num_rows()), execution));
  }
  added.push_back({.field = make_field(
                       separation_column, arrow::float64(),
                       {{meta::unit, "arcsec"},
                        {meta::ucd, "pos.angDistance"},
                        {meta::description, "Great-circle distance between the two positions"}}),
                   .values = to_column(std::move(matches.separations))});

  TableView joined{.rows = matches.size()};
  std::vector<std::string> suffixes;
  const auto add_table = [&](const Table& table, const Column& picks, const char* suffix) {
    for (const TableView::Source& column : TableView::of(table).columns) {
      joined.columns.push_back({.field = column.field, .values = column.values, .picks = picks});
      suffixes.emplace_back(suffix);
    }
  };
  add_table(table1, to_column(std::move(matches.rows1)), "_1");
  add_table(table2, to_column(std::move(matches.rows2)), "_2");
  joined.columns.insert(joined.columns.end(), added.begin(), added.end());
  suffixes.resize(joined.columns.size());
  make_names_unique(joined.columns, suffixes);
  return joined;
}

}  // namespace skytune
