#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/table.h"
#include "kernels/match/crossmatch.h"
#include "kernels/select.h"

namespace skytune {

/// Which rows a match writes.
struct Join {
  /// Rows of table 1 that have a partner in every other table.
  bool pairs = true;
  /// Rows of table 1 with no partner at all. With `pairs` too, those with only some.
  bool only1 = false;
  /// Rows of the other tables with no partner.
  bool only2 = false;

  bool operator==(const Join&) const = default;
};

/// Row numbers for a TableView to pick by, null where an output row has no such row.
struct JoinedRows {
  std::size_t rows = 0;
  /// In each table.
  std::vector<Column> in_table;
  /// In each of the Matches. Null where the output is those pairs as they stand.
  std::vector<Column> in_matches;
};

/// `matches` are of table 1 with each other table, and give up their row numbers. If there are
/// several, a row of table 1 has at most one pair in each. The output is in the order of table 1,
/// then has the rows that are only in table 2, and so on.
JoinedRows join_rows(std::span<Matches> matches, std::span<const std::size_t> table_rows, Join join,
                     const Execution& execution);

/// 1 for each of `count` rows that is in no pair.
Buffer<std::uint8_t> mark_unmatched(std::span<const Row> matched, std::size_t count,
                                    const Execution& execution);

/// A bit a row, set where `is_valid(row)`.
template <class IsValid>
std::shared_ptr<arrow::Buffer> validity_of(std::size_t rows, const Execution& execution,
                                           const IsValid& is_valid) {
  return to_arrow(tabulate(execution, (rows + 7) / 8, [&](std::size_t byte) {
    unsigned bits = 0;
    for (std::size_t bit = 0; bit < 8 && 8 * byte + bit < rows; ++bit)
      bits |= static_cast<unsigned>(is_valid(8 * byte + bit)) << bit;
    return static_cast<std::uint8_t>(bits);
  }));
}

}  // namespace skytune
