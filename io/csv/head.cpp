#include "io/csv/head.h"

#include <algorithm>

#include "core/text.h"
#include "io/astropy_header.h"

namespace skytune::csv {
namespace {

Head read_ecsv_head(LineReader& lines, const std::vector<std::string>& comments) {
  std::string yaml;
  for (std::size_t i = 1; i < comments.size(); ++i) {
    const std::string& line = comments[i];
    if (!line.starts_with("##")) yaml += line.substr(line.starts_with("# ") ? 2 : 1) + '\n';
  }
  const AstropyHeader header = parse_astropy_header(yaml);
  Head head{
      .flavour = Flavour::ecsv,
      .dialect = {.delimiter = header.delimiter, .has_comments = true, .keeps_empty_rows = true},
      .schema = header.schema,
      .has_null_text = !header.names_its_schema};
  if (std::string_view(" ,;|\t").find(header.delimiter) == std::string_view::npos)
    throw Error("the ECSV header gives {:?} as the delimiter", header.delimiter);

  const std::optional<std::string> line = lines.next();
  if (!line) throw Error("truncated: the file ends in its ECSV header");
  check_names(*line, head.dialect, head.schema->fields(), "the ECSV header");
  head.data_offset = lines.bytes().offset();
  return head;
}

}  // namespace

void check_names(std::string_view line, const Dialect& dialect, const arrow::FieldVector& fields,
                 std::string_view described_in) {
  std::vector<std::string_view> names;
  take_row(line, dialect, names);
  if (names.size() != fields.size() || fields.empty()) {
    throw Error("the line of names has {}, but there are {} in {}", counted(names.size(), "column"),
                fields.size(), described_in);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (lower_case(trim(unquoted(names[i]))) == lower_case(trim(fields[i]->name()))) continue;
    throw Error("column {} is {:?} in {}, but {:?} in the line of names", i + 1, fields[i]->name(),
                described_in, unquoted(names[i]));
  }
}

std::optional<std::string> LineReader::next() {
  last_.clear();
  std::size_t end = std::string::npos;
  // One byte more is needed to tell CR from CRLF.
  for (std::size_t step = 256; end == std::string::npos || end + 1 == last_.size(); step *= 2) {
    const std::string more = bytes_.text(step);
    if (more.empty()) break;
    last_ += more;
    end = last_.find_first_of("\r\n");
    ByteReader::check_row_size(last_.size());
  }
  if (last_.empty()) return std::nullopt;
  if (end == std::string::npos) return last_;
  const std::size_t next_start = end + (last_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  bytes_.put_back(std::string_view(last_).substr(next_start));
  last_.resize(next_start);
  return last_.substr(0, end);
}

Head read_head(const SharedFile& file, const std::string& part) {
  ByteReader bytes(file);
  if (const std::string mark = bytes.text(3); mark != "\xef\xbb\xbf") bytes.put_back(mark);
  const std::string start = bytes.text(65536);
  bytes.put_back(start);
  const bool ends_in_cr =
      start.find('\n') == std::string::npos && start.find('\r') != std::string::npos;

  LineReader lines(bytes);
  std::vector<std::string> comments;
  while (const std::optional<std::string> line = lines.next()) {
    if (trim(*line).empty()) continue;
    if (!line->starts_with('#')) {
      lines.put_back();
      break;
    }
    comments.push_back(*line);
    if (bytes.offset() > ByteReader::most_row_bytes) throw Error("its comments take over 64 MB");
  }
  const bool is_vizier = std::ranges::any_of(
      comments, [](const std::string& line) { return line.starts_with("#Column\t"); });
  if (!is_vizier && !part.empty()) throw Error("holds one table, so '#{}' picks nothing", part);
  Head head;
  if (is_vizier) {
    head = read_vizier_head(lines, comments, part);
  } else if (!comments.empty() && comments.front().starts_with("# %ECSV")) {
    head = read_ecsv_head(lines, comments);
  } else {
    head = guess_head(bytes, comments.empty() ? "" : comments.back(), file->path().string());
  }
  if (ends_in_cr) head.dialect.line_end = '\r';
  return head;
}

}  // namespace skytune::csv
