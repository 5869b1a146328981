#pragma once

#include "jobs/match/input.h"
#include "jobs/match/output_columns.h"

namespace skytune {

enum class GroupAction { identify, keep0, keep1 };

struct GroupTally {
  std::size_t rows = 0;
  std::size_t groups = 0;
  std::size_t alone = 0;
  Gaps gaps;
};

/// The rows and columns that `group` writes.
class GroupOutput {
 public:
  /// `list` is the text of --columns. Tells `input` which columns it wants.
  GroupOutput(MatchInput& input, GroupAction action, const std::string& list);

  /// For some of the table's rows, or all.
  TableView view(const Excerpt& excerpt, Friends friends, const Execution& execution) const;

 private:
  const MatchInput& input_;
  GroupAction action_;
  std::vector<OutputColumn> columns_;
};

}  // namespace skytune
