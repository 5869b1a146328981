#include "io/csv/rows.h"

#include <algorithm>
#include <cstring>

#include "core/text.h"
#include "io/source.h"

namespace skytune::csv {
namespace {

constexpr std::size_t none = std::string_view::npos;

bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

bool is_padding(char letter, const Dialect& dialect) {
  return letter == ' ' || (letter == '\t' && dialect.delimiter != '\t');
}

/// Just past the quote that closes the one at `opening`.
std::size_t after_quotes(std::string_view text, std::size_t opening) {
  for (std::size_t at = opening + 1; (at = text.find('"', at)) != none; at += 2) {
    if (at + 1 == text.size() || text[at + 1] != '"') return at + 1;
  }
  return none;
}

std::size_t last_of(std::string_view text, char letter) {
  const void* const found = text.empty() ? nullptr : memrchr(text.data(), letter, text.size());
  return found == nullptr ? none
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

/// A quote elsewhere, as in 12°34'56", is an ordinary character.
bool starts_cell(std::string_view text, std::size_t at, const Dialect& dialect) {
  while (dialect.delimiter != ' ' && at > 0 && is_padding(text[at - 1], dialect)) --at;
  return at == 0 || text[at - 1] == dialect.delimiter || is_line_end(text[at - 1]) ||
         is_padding(text[at - 1], dialect);
}

bool is_idle(std::string_view line, const Dialect& dialect) {
  for (const char letter : line) {
    if (letter == '#') return true;
    if (letter != dialect.delimiter && !is_padding(letter, dialect) && !is_line_end(letter))
      return false;
  }
  return true;
}

}  // namespace

void take_row(std::string_view& text, const Dialect& dialect,
              std::vector<std::string_view>& cells) {
  cells.clear();
  const char delimiter = dialect.delimiter;
  const char other_delimiter = delimiter == ' ' ? '\t' : delimiter;
  std::size_t at = 0;
  const auto at_row_end = [&] { return at == text.size() || is_line_end(text[at]); };
  for (;; ++at) {
    while (at < text.size() && is_padding(text[at], dialect)) ++at;
    if (delimiter == ' ' && at_row_end()) break;
    const std::size_t start = at;
    if (dialect.has_quotes && !at_row_end() && text[at] == '"')
      at = std::min(after_quotes(text, at), text.size());
    while (!at_row_end() && text[at] != delimiter && text[at] != other_delimiter) ++at;
    std::size_t end = at;
    while (end > start && is_padding(text[end - 1], dialect)) --end;
    cells.push_back(text.substr(start, end - start));
    if (at_row_end()) break;
  }
  text.remove_prefix(std::min(text.size(), at + (text.substr(at).starts_with("\r\n") ? 2 : 1)));
}

std::string unquoted(std::string_view cell) {
  if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return std::string(cell);
  std::string text;
  for (std::size_t at = 1; at + 1 < cell.size(); at += cell[at] == '"' ? 2 : 1) text += cell[at];
  return text;
}

std::size_t whole_rows(std::string_view text, const Dialect& dialect, bool is_last) {
  std::size_t line_start = 0;
  for (std::size_t at = 0;;) {
    const std::size_t quote = dialect.has_quotes ? text.find('"', at) : none;
    const std::size_t line_end = last_of(text.substr(at, quote - at), dialect.line_end);
    if (line_end != none) line_start = at + line_end + 1;
    if (quote == none) return is_last ? text.size() : line_start;
    const bool in_comment = dialect.has_comments && text[line_start] == '#';
    at = !in_comment && starts_cell(text, quote, dialect) ? after_quotes(text, quote) : quote + 1;
    if (at != none) continue;
    if (is_last && line_start == 0)
      throw RowError(0, "", "a quote is never closed; is the file truncated?");
    return line_start;
  }
}

bool look_tidy(std::string_view rows, const Dialect& dialect) {
  if (dialect.delimiter == ' ') return false;
  for (std::size_t at = 0; dialect.has_quotes && (at = rows.find('"', at)) != none; ++at) {
    if ((at > 0 && is_padding(rows[at - 1], dialect)) ||
        (at + 1 < rows.size() && is_padding(rows[at + 1], dialect)))
      return false;
  }
  while (!rows.empty()) {
    const std::string_view line = rows.substr(0, rows.find(dialect.line_end));
    if (is_idle(line, dialect)) return false;
    rows.remove_prefix(std::min(rows.size(), line.size() + 1));
  }
  return true;
}

std::string_view tidied(std::string_view rows, const Dialect& dialect,
                        const std::vector<std::string>& names, Buffer<char>& room) {
  room.make_room(rows.size() + 1);
  char* out = room.data();
  std::vector<std::string_view> cells;
  for (std::size_t row = 0; !rows.empty();) {
    const std::size_t first = rows.find_first_not_of(' ');
    if (dialect.has_comments && first != none && rows[first] == '#') {
      rows.remove_prefix(std::min(rows.size(), rows.find(dialect.line_end)));
      continue;
    }
    take_row(rows, dialect, cells);
    const bool is_whole = cells.size() == names.size();
    if (std::ranges::all_of(cells, &std::string_view::empty)) {
      if (!dialect.keeps_empty_rows || cells.size() < 2) continue;
    } else if (!is_whole && cells.front().starts_with('#')) {
      continue;
    }
    if (!is_whole) {
      throw RowError(row, cells.size() < names.size() ? names[cells.size()] : "",
                     "the row that starts {:?} has {}, but the table has {}",
                     cells.front().substr(0, 30), counted(cells.size(), "cell"),
                     counted(names.size(), "column"));
    }
    for (const std::string_view cell : cells) {
      out = std::ranges::copy(cell, out).out;
      *out++ = dialect.delimiter;
    }
    out[-1] = '\n';
    ++row;
  }
  return {room.data(), out};
}

}  // namespace skytune::csv
