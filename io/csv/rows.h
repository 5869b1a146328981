#pragma once

// Where the rows and cells of delimited text begin and end.

#include <string>
#include <string_view>
#include <vector>

#include "core/buffer.h"

namespace skytune::csv {

struct Dialect {
  /// A space stands for any run of spaces and tabs.
  char delimiter = ',';
  char line_end = '\n';
  bool has_quotes = true;
  /// Whether a line that starts with '#' is a comment even if it has the cells of a row.
  bool has_comments = false;
  /// Whether a line of nothing but delimiters is a row of nulls, or is to be skipped.
  bool keeps_empty_rows = false;
};

/// Takes the first row off `text`. Its cells keep their quotes, and lose the blanks around them.
void take_row(std::string_view& text, const Dialect& dialect, std::vector<std::string_view>& cells);

/// A cell from take_row() as the text that it stands for.
std::string unquoted(std::string_view cell);

/// The length of the whole rows that `text` starts with. If it `is_last`, a final row needs no line
/// end, and a quote left open is a RowError.
std::size_t whole_rows(std::string_view text, const Dialect& dialect, bool is_last);

/// Whether the rows can go to a strict parser as they are. If it then fails, they need tidying too.
bool look_tidy(std::string_view rows, const Dialect& dialect);

/// The rows without comments, blank lines or padding. A ragged row is a RowError.
std::string_view tidied(std::string_view rows, const Dialect& dialect,
                        const std::vector<std::string>& names, Buffer<char>& room);

}  // namespace skytune::csv
