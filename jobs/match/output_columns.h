#pragma once

#include <string>
#include <vector>

#include "io/table_view.h"
#include "kernels/match/groups.h"

namespace skytune {

inline constexpr const char* separation_column = "Separation";

/// A column of a match's output, before anything has been read.
struct OutputColumn {
  enum class Kind { input, row_number, group_id, group_size, separation };

  std::string name;
  Kind kind = Kind::input;
  /// From 0. An added column is of the pairs between this table and the first.
  std::size_t table = 0;
  /// Its place in that table, if it is an input.
  int index = 0;
};

/// Adds `suffix` to the name of each input column that clashes with another, ignoring case, as
/// often as it takes. If `suffix` is empty it is "_1", "_2" and so on, by table.
void make_names_unique(std::vector<OutputColumn>& columns, const std::string& suffix = "");

/// Those that "A,B" names, in that order, or all if `list` is empty.
std::vector<OutputColumn> choose_output_columns(const std::vector<OutputColumn>& columns,
                                                const std::string& list);

std::vector<OutputColumn> input_columns(const arrow::Schema& schema, std::size_t table);

/// GroupID and GroupSize, null for an item that is alone.
struct GroupColumns {
  GroupColumns(Groups groups, const Execution& execution);
  TableView::Source id;
  TableView::Source size;
};

}  // namespace skytune
