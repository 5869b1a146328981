#include <algorithm>
#include <map>
#include <set>

#include "core/progress.h"
#include "core/text.h"
#include "io/csv/head.h"
#include "io/text/parse.h"
#include "io/text/print.h"

namespace skytune::csv {
namespace {

constexpr std::size_t most_sampled_rows = 200;
/// How far down the line of names may be, among lines with the right number of cells.
constexpr std::size_t most_title_rows = 20;
constexpr std::size_t most_columns = 100'000;

/// Figures are numbers, and also dates and sexagesimal angles.
enum class Look { null, figure, label };

Look look_of(std::string_view cell) {
  const unsigned kind = text::kind_of(cell, '.');
  if (kind == 0) return Look::null;
  const bool has_only_figures =
      cell.find_first_not_of("0123456789+-.,: eE") == std::string_view::npos &&
      cell.find_first_of("0123456789") < 3;
  return kind != text::other || has_only_figures ? Look::figure : Look::label;
}

struct Row {
  std::vector<std::string> cells;
  /// In the sample, in bytes.
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// The first rows, as one delimiter would part them.
struct Reading {
  Dialect dialect;
  std::vector<Row> rows;
  /// The most usual number of cells, and the rows that have it.
  std::size_t width = 0;
  std::vector<std::size_t> full_rows;
  /// For each column, whether most of its cells are figures.
  std::vector<bool> holds_figures;
  std::size_t numbers = 0;

  Reading(std::string_view sample, const Dialect& assumed) : dialect(assumed) {
    std::map<std::size_t, std::size_t> widths;
    std::vector<std::string_view> cells;
    for (std::string_view rest = sample; !rest.empty() && rows.size() < most_sampled_rows;) {
      Row row{.begin = sample.size() - rest.size()};
      take_row(rest, dialect, cells);
      row.end = sample.size() - rest.size();
      if (std::ranges::all_of(cells, &std::string_view::empty) || cells.front().starts_with('#'))
        continue;
      for (const std::string_view cell : cells) row.cells.emplace_back(trim(unquoted(cell)));
      rows.push_back(std::move(row));
      ++widths[cells.size()];
    }
    for (const Row& row : rows) {
      const std::size_t own = row.cells.size();
      if (widths[own] > widths[width] || (widths[own] == widths[width] && width == 1)) width = own;
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].cells.size() == width) full_rows.push_back(i);
    }
    weigh_columns();
  }

  /// The cells of a row that have a given look, among the columns of figures.
  std::size_t count(const Row& row, Look look) const {
    std::size_t found = 0;
    for (std::size_t i = 0; i < width; ++i)
      found += holds_figures[i] && look_of(row.cells[i]) == look ? 1 : 0;
    return found;
  }

 private:
  void weigh_columns() {
    for (std::size_t column = 0; column < width; ++column) {
      std::map<Look, std::size_t> looks;
      for (std::size_t i = 0; i < full_rows.size(); ++i) {
        const std::string& cell = rows[full_rows[i]].cells[column];
        const Look look = look_of(cell);
        // The names above say nothing of what a column holds.
        if (look != Look::label || (i > 0 && looks[Look::figure] > 0)) ++looks[look];
        const unsigned kind = text::kind_of(cell, '.') & text::kind_of(cell, ',');
        numbers += look == Look::figure && kind != text::other ? 1 : 0;
      }
      holds_figures.push_back(looks[Look::figure] > looks[Look::label]);
    }
  }
};

/// The row of names, as an index into `rows`. It has labels where the rows below have figures, and
/// of several such it is the one with the most labels.
std::optional<std::size_t> find_names(const Reading& reading) {
  const bool has_figures = std::ranges::count(reading.holds_figures, true) != 0;
  std::optional<std::size_t> best;
  std::size_t most_labels = 0;
  for (std::size_t i = 0; i < std::min(reading.full_rows.size(), most_title_rows); ++i) {
    const Row& row = reading.rows[reading.full_rows[i]];
    const std::size_t labels = reading.count(row, Look::label);
    const std::size_t figures = reading.count(row, Look::figure);
    std::set<std::string_view> distinct;
    for (const std::string& cell : row.cells) {
      if (look_of(cell) == Look::label) distinct.insert(cell);
    }
    // With nothing but text to go by, the first line holds the names, unless it is a lone title.
    if (!has_figures && (distinct.size() > 1 || reading.width <= 2)) return reading.full_rows[i];
    const bool is_data = figures > 0 && (best || 2 * (figures + distinct.size()) > reading.width);
    if (labels > (i == 0 ? 0 : figures) && distinct.size() > most_labels) {
      best = reading.full_rows[i];
      most_labels = distinct.size();
    } else if (is_data) {
      break;
    }
  }
  return has_figures ? best : reading.full_rows.front();
}

Reading choose_delimiter(std::string_view sample, Dialect dialect) {
  std::optional<Reading> best;
  for (const char delimiter : {'\t', ';', '|', ','}) {
    dialect.delimiter = delimiter;
    Reading reading(sample, dialect);
    if (reading.width < 2) continue;
    // A decimal comma in every row can part them as evenly as the true delimiter does.
    const auto merit = [](const Reading& one) {
      return std::pair(one.full_rows.size(), one.numbers);
    };
    if (!best || merit(reading) > merit(*best)) best = std::move(reading);
  }
  if (!best) best.emplace(sample, dialect);
  dialect.delimiter = ' ';
  dialect.has_comments = true;
  Reading spaced(sample, dialect);
  if (spaced.width < 2 || spaced.numbers < best->numbers) return *best;
  if (best->width > 1) return spaced.full_rows.size() > best->full_rows.size() ? spaced : *best;
  // One column of text with spaces in it is no table of several.
  const bool is_even = spaced.full_rows.size() == spaced.rows.size();
  return is_even || (spaced.numbers > 0 && find_names(spaced)) ? spaced : *best;
}

bool is_rule(const Row& row) {
  const auto is_dashes = [](const std::string& cell) {
    return cell.find_first_not_of("-=:+") == std::string::npos;
  };
  return std::ranges::all_of(row.cells, is_dashes) &&
         std::ranges::any_of(row.cells, [](const std::string& cell) { return cell.size() >= 3; });
}

/// Skips the lines under the names that are a rule of dashes or units, and returns the units.
std::vector<std::string> take_units(const Reading& reading, std::size_t& next) {
  std::vector<std::string> units(reading.width);
  const std::vector<Row>& rows = reading.rows;
  if (next + 1 < rows.size() && rows[next].cells.size() == reading.width && !is_rule(rows[next])) {
    const bool has_no_figure = std::ranges::none_of(
        rows[next].cells, [](const std::string& cell) { return look_of(cell) == Look::figure; });
    if (is_rule(rows[next + 1]) || (has_no_figure && reading.count(rows[next], Look::label) >= 2))
      units = rows[next++].cells;
  }
  if (next < rows.size() && is_rule(rows[next])) ++next;
  for (std::string& unit : units) {
    if (unit.size() > 2 && ((unit.front() == '(' && unit.back() == ')') ||
                            (unit.front() == '[' && unit.back() == ']')))
      unit = unit.substr(1, unit.size() - 2);
  }
  return units;
}

/// A comma, if numbers have one and none has a point. "1,234" alone could be either, so it takes
/// semicolons between the cells to decide.
char find_decimal_mark(const Reading& reading, std::size_t first_row) {
  bool has_comma = false;
  for (std::size_t i = first_row; i < reading.rows.size(); ++i) {
    for (const std::string& cell : reading.rows[i].cells) {
      const std::size_t comma = cell.find(',');
      if (cell.find('.') != std::string::npos && text::kind_of(cell, '.') == text::real) return '.';
      has_comma |= comma != std::string::npos && text::kind_of(cell, ',') == text::real &&
                   (reading.dialect.delimiter == ';' || cell.size() - comma != 4);
    }
  }
  return has_comma ? ',' : '.';
}

/// "# ra dec" above rows of numbers.
std::vector<std::string> names_in(const std::string& comment, const Reading& reading) {
  std::string_view line = trim(std::string_view(comment).substr(comment.empty() ? 0 : 1));
  std::vector<std::string_view> cells;
  take_row(line, reading.dialect, cells);
  std::vector<std::string> names;
  names.reserve(cells.size());
  for (const std::string_view cell : cells) names.push_back(unquoted(cell));
  const bool fits =
      names.size() == reading.width && !comment.empty() &&
      std::ranges::none_of(names, [](const auto& name) { return look_of(name) == Look::figure; });
  return fits ? names : std::vector<std::string>{};
}

std::string sample_of(ByteReader& bytes) {
  std::string sample;
  for (std::size_t step = 65536;; step *= 2) {
    const std::string more = bytes.text(step);
    sample += more;
    if (more.size() < step) return sample;
    const auto lines = std::ranges::count_if(sample, [](char c) { return c == '\n' || c == '\r'; });
    if (lines >= 60 || (lines >= 4 && step >= std::size_t{1} << 22))
      return sample.substr(0, sample.find_last_of("\r\n") + 1);
    ByteReader::check_row_size(step);
  }
}

}  // namespace

Head guess_head(ByteReader& bytes, const std::string& comment, const std::string& name) {
  const std::size_t sample_offset = bytes.offset();
  const std::string sample = sample_of(bytes);
  const Reading reading = choose_delimiter(sample, {.has_comments = !comment.empty()});
  if (reading.rows.empty()) throw Error("holds no table, only comments or blank lines");
  if (reading.width > most_columns) throw Error("has over {} columns", with_commas(most_columns));

  const std::optional<std::size_t> names_row = find_names(reading);
  const std::size_t top = names_row.value_or(reading.full_rows.front());
  std::vector<std::string> names = names_row ? reading.rows[top].cells : names_in(comment, reading);
  const std::size_t above = top == 0 ? 0 : reading.rows[top - 1].cells.size();
  if (!names_row && above > 1 && 2 * above >= reading.width) {
    throw Error("row 1 has {}, but the line above it has {}", counted(reading.width, "cell"),
                above);
  }
  if (top > 0) notice(fmt::format("{}: skipping {} above the table", name, counted(top, "line")));
  if (names.empty())
    notice(
        fmt::format("{}: found no line of names, so the columns are col1, col2 and so on", name));
  names.resize(reading.width);

  std::size_t first_row = top + (names_row ? 1 : 0);
  const std::vector<std::string> units =
      names_row ? take_units(reading, first_row) : std::vector<std::string>(reading.width);
  if (std::ranges::any_of(units, [](const std::string& unit) { return !unit.empty(); }))
    notice(fmt::format("{}: reading the line below the names as units", name));
  Head head{.dialect = reading.dialect,
            .decimal_mark = find_decimal_mark(reading, first_row),
            .data_offset = sample_offset + (names_row ? reading.rows[first_row - 1].end
                                                      : reading.rows[first_row].begin)};
  head.has_idle_last_cell = reading.width > 1 && names_row &&
                            std::ranges::all_of(reading.full_rows, [&](std::size_t row) {
                              return row < top || reading.rows[row].cells.back().empty();
                            });
  arrow::FieldVector fields;
  for (std::size_t i = 0; i < reading.width - (head.has_idle_last_cell ? 1 : 0); ++i) {
    if (!text::is_within(names[i] + units[i], text::Alphabet::utf8))
      throw Error("the name of column {} is not UTF-8; save the file as UTF-8", i + 1);
    if (names[i].starts_with('\'') && text::looks_like_formula(names[i])) names[i].erase(0, 1);
    fields.push_back(make_field(names[i], arrow::null(), {{meta::unit, units[i]}}));
  }
  head.schema = make_schema(fields);
  return head;
}

}  // namespace skytune::csv
