#pragma once

#include "io/table_view.h"
#include "kernels/match/crossmatch.h"

namespace skytune {

inline constexpr const char* separation_column = "Separation";

/// The inner join: every column of both tables, then GroupID and GroupSize if `find` lets a row
/// appear twice, then Separation. No two names are equal, even ignoring case.
TableView join_matches(const Table& table1, const Table& table2, Matches matches, Find find,
                       const Execution& execution);

}  // namespace skytune
