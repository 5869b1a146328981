// VizieR's own exports: comments that describe the columns, lines of names, units and dashes, rows
// up to an empty line, and then perhaps another table.

#include <algorithm>
#include <array>

#include "core/progress.h"
#include "core/text.h"
#include "io/csv/head.h"
#include "io/keywords.h"
#include "io/source.h"

namespace skytune::csv {
namespace {

std::string after(const std::string& line, std::string_view prefix) {
  return line.starts_with(prefix) ? std::string(trim(std::string_view(line).substr(prefix.size())))
                                  : "";
}

/// From "#Coosys <tab> J2000: <tab> eq_FK5 J2000".
Metadata read_frame(const std::string& line) {
  const std::vector<std::string> words = split(split(line, '\t').back(), ' ');
  return {{meta::frame, frame_of_coosys(words.front())},
          {meta::equinox, words.size() > 1 ? year_of(words[1]) : ""}};
}

/// From "#Column <tab> Size <tab> (F4.1) <tab> Long dimension <tab> [ucd=phys.angSize]".
Field read_field(const std::string& line, std::string unit, const std::vector<Metadata>& frames) {
  std::vector<std::string> parts = split(line, '\t');
  parts.resize(5);
  const std::string& name = parts[1];
  const std::size_t at = parts[2].find_first_not_of("(+0");
  const char letter = at == std::string::npos ? 'A' : upper_case(parts[2])[at];
  Type type = arrow::large_utf8();
  if (letter == 'I') type = arrow::int64();
  if (letter == 'F' || letter == 'E' || letter == 'D') type = arrow::float64();

  std::string ucd = after(parts[4], "[ucd=");
  if (ucd.ends_with(']')) ucd.pop_back();
  Metadata metadata{{meta::unit, std::move(unit)}, {meta::ucd, ucd}, {meta::description, parts[3]}};
  for (const Metadata& frame : frames) {
    const std::string year = frame.at(meta::equinox).substr(0, 4);
    if (ucd.starts_with("pos.eq") && !year.empty() && name.find(year) != std::string::npos)
      metadata.insert(frame.begin(), frame.end());
  }
  return make_field(name, type, metadata);
}

/// Reads past the rows of one table, and returns the comments above the next, if there is one.
std::vector<std::string> next_comments(LineReader& lines) {
  std::vector<std::string> comments;
  bool describes_columns = false;
  while (const std::optional<std::string> line = lines.next()) {
    if (line->starts_with('#')) {
      comments.push_back(*line);
      describes_columns |= line->starts_with("#Column\t");
    } else if (describes_columns) {
      lines.put_back();
      return comments;
    }
  }
  return {};
}

/// The lines of names, units and dashes.
std::array<std::string, 3> read_titles(LineReader& lines) {
  std::vector<std::string> titles;
  while (const std::optional<std::string> line = lines.next()) {
    if (trim(*line).empty()) continue;
    if (line->starts_with('-') && !titles.empty())
      return {titles[0], titles.size() == 2 ? titles[1] : "", *line};
    if (titles.size() == 2) break;
    titles.push_back(*line);
  }
  throw Error("VizieR's comments are not followed by lines of names, units and dashes");
}

std::string table_name(const std::vector<std::string>& comments, std::string_view prefix) {
  std::string last;
  for (const std::string& line : comments) {
    if (line.starts_with(prefix)) last = after(line, prefix);
  }
  return last;
}

}  // namespace

Head read_vizier_head(LineReader& lines, std::vector<std::string> comments,
                      const std::string& part) {
  std::vector<Metadata> frames;
  std::vector<std::string> known;
  for (std::size_t number = 1;; ++number) {
    for (const std::string& line : comments) {
      if (line.starts_with("#Coosys\t") && std::ranges::count(frames, read_frame(line)) == 0)
        frames.push_back(read_frame(line));
    }
    const std::string name = table_name(comments, "#Name:");
    if (part.empty() || part == std::to_string(number) || lower_case(part) == lower_case(name))
      break;
    known.insert(known.end(), {std::to_string(number), name});
    comments = next_comments(lines);
    if (comments.empty()) throw unknown_name("table", part, known);
  }

  Head head{.flavour = Flavour::vizier, .dialect = {.has_quotes = false, .has_comments = true}};
  const auto [names, units, rule] = read_titles(lines);
  const std::size_t delimiter = rule.find_first_not_of("- ");
  head.dialect.delimiter = delimiter == std::string::npos ? '\t' : rule[delimiter];
  head.dialect.has_quotes = head.dialect.delimiter == ';' || head.dialect.delimiter == ',';

  const std::vector<std::string> unit_cells = split(units, head.dialect.delimiter);
  arrow::FieldVector fields;
  for (const std::string& line : comments) {
    if (!line.starts_with("#Column\t")) continue;
    const std::size_t i = fields.size();
    fields.push_back(read_field(line, i < unit_cells.size() ? unit_cells[i] : "", frames));
  }
  check_names(names, head.dialect, fields, "the comments");
  Metadata metadata = frame_of_table(frames);
  metadata[meta::name] = table_name(comments, "#Name:");
  metadata[meta::description] = table_name(comments, "#Title:");
  head.schema = make_schema(fields, metadata);
  head.data_offset = lines.bytes().offset();
  return head;
}

std::optional<std::size_t> vizier_table_end(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n' || text[at] == '\r' || text[at] == '#') return at;
    at = text.find('\n', at);
    if (at == std::string_view::npos) break;
  }
  return std::nullopt;
}

void check_vizier_ending(ByteReader& bytes, bool mentions_other_tables, const std::string& name) {
  LineReader lines(bytes);
  while (const std::optional<std::string> line = lines.next()) {
    if (line->starts_with("#Table\t") || line->starts_with("#Column\t")) {
      if (mentions_other_tables)
        notice(fmt::format("{0}: reading the first of several tables; {0}#2 picks the next", name));
      return;
    }
    if (!line->starts_with('#') && !trim(*line).empty())
      throw RowError(0, "", "follows an empty line or a comment, which ends a VizieR table");
    const auto says = [&](const char* words) { return line->find(words) != std::string::npos; };
    if (says("QUERY_STATUS=ERROR") || line->starts_with("#INFO\tError="))
      throw RowError(0, "", "the rows are incomplete, since VizieR reports {:?}", *line);
    if (says("OVERFLOW") || says("truncated"))
      notice(fmt::format("{}: VizieR left rows out (OVERFLOW): {:?}", name, *line));
  }
}

}  // namespace skytune::csv
