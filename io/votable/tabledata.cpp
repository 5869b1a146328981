#include <simdutf.h>

#include <algorithm>
#include <cstring>

#include "core/text.h"
#include "io/binary/codec.h"
#include "io/text/parse.h"
#include "io/votable/rows.h"
#include "io/votable/xml.h"

namespace skytune::votable {
namespace {

constexpr std::size_t none = std::string_view::npos;

/// Finds where the rows in some text end, looking past comments, CDATA and processing instructions.
class RowEnds {
 public:
  explicit RowEnds(const TableDescription& table) : data_end_("</" + table.open_elements.back()) {
    const std::string& element = table.open_elements.back();
    row_end_ = "</" + element.substr(0, element.size() - local_name(element).size()) + "TR";
  }

  /// The length up to </TABLEDATA>, or else of the whole rows, if there are any.
  std::optional<std::size_t> operator()(std::string_view text, bool is_last) const {
    std::optional<std::size_t> end;
    for (std::size_t at = 0; at != none;) {
      const auto [markup, after] = next_markup(text, at);
      const std::string_view plain = text.substr(at, markup - at);
      if (const void* found =
              memmem(plain.data(), plain.size(), data_end_.data(), data_end_.size()))
        return static_cast<const char*>(found) - text.data();
      if (const std::size_t row_end = last_row_end(plain); row_end != 0) end = at + row_end;
      at = after;
    }
    if (!end && is_last) throw RowError(0, "", "truncated: the file ends before </TABLEDATA>");
    return end;
  }

 private:
  /// Where the next "<!" or "<?" starts, and where what it opens ends.
  static std::pair<std::size_t, std::size_t> next_markup(std::string_view text, std::size_t at) {
    // Looking a stretch at a time keeps the search for one mark from running far past the other.
    constexpr std::size_t stretch = 4096;
    for (std::size_t from = at + 1; from < text.size();) {
      const std::string_view near = text.substr(from, stretch);
      const std::size_t bang = near.find('!');
      const std::size_t mark = std::min(bang, near.substr(0, bang).find('?'));
      from += mark == none ? stretch : mark + 1;
      if (mark == none || text[from - 2] != '<') continue;
      std::string_view closing = text.substr(from).starts_with('[') ? "]]>" : "-->";
      if (text[from - 1] == '?') closing = "?>";
      const std::size_t close = text.find(closing, from);
      return {from - 2, close == none ? none : close + closing.size()};
    }
    return {text.size(), none};
  }

  std::size_t last_row_end(std::string_view text) const {
    const std::size_t last_tag_end = text.rfind('>');
    if (last_tag_end == none) return 0;
    const std::size_t tag = text.substr(0, last_tag_end).rfind(row_end_);
    return tag == none ? 0 : text.find('>', tag) + 1;
  }

  std::string data_end_;
  std::string row_end_;
};

/// The text of every cell of some rows, row by row.
using Cells = std::vector<std::string_view>;

/// Most rows are bare <TR> and <TD> tags around ASCII that needs no decoding, and this reads them
/// several times faster than expat. It returns false at anything else, and then expat decides.
bool read_plain_rows(std::string_view text, std::size_t width, Cells& cells) {
  unsigned char special = 0;
  for (const char letter : text) {
    const bool is_plain = (letter >= ' ' && letter != '&') || letter == '\n' || letter == '\t';
    special |= is_plain && static_cast<unsigned char>(letter) < 0x80 ? 0 : 1;
  }
  if (special != 0) return false;
  const auto take = [&](std::string_view tag) {
    while (!text.empty() && text::is_blank(text.front())) text.remove_prefix(1);
    if (!text.starts_with(tag)) return false;
    text.remove_prefix(tag.size());
    return true;
  };
  while (take("<TR>")) {
    for (std::size_t column = 0; column < width; ++column) {
      if (take("<TD>")) {
        cells.push_back(text::stripped(text.substr(0, text.find('<'))));
        text.remove_prefix(
            static_cast<std::size_t>(std::to_address(cells.back().end()) - text.data()));
        if (!take("</TD>")) return false;
      } else if (take("<TD/>")) {
        cells.emplace_back();
      } else {
        return false;
      }
    }
    if (!take("</TR>")) return false;
  }
  return text.empty();
}

class RowParser : public XmlParser {
 public:
  explicit RowParser(const TableDescription& table) : XmlParser(table.encoding), table_(table) {}

  /// The cells last as long as the parser.
  void read(std::string_view rows, Cells& cells) {
    try {
      feed("<rows>", false);
      feed(rows, false);
      feed("</rows>", true);
    } catch (const Error& error) {
      const arrow::FieldVector& fields = table_.schema->fields();
      const bool has_column = is_in_row_ && column_ < fields.size();
      throw RowError(row_, has_column ? fields[column_]->name() : "", "{}", error.what());
    }
    std::size_t start = 0;
    for (const std::size_t end : ends_)
      cells.push_back(
          text::stripped({text_.data() + std::exchange(start, end), text_.data() + end}));
  }

 private:
  void start(std::string_view name, const Attributes& attributes) override {
    const std::string_view tag = local_name(name);
    if (tag == "TR" && !is_in_row_) {
      is_in_row_ = true;
      column_ = 0;
    } else if (tag == "TD" && is_in_row_ && !is_in_cell_) {
      is_in_cell_ = true;
      is_base64_ = attributes["encoding"] == "base64";
      if (column_ == table_.columns.size())
        throw Error("the row has more cells than the table's {}", counted(column_, "column"));
    } else if (std::exchange(has_started_, true)) {
      throw Error("<{}> is out of place among the rows", name);
    }
  }

  void end(std::string_view /*name*/) override {
    if (std::exchange(is_in_cell_, false)) {
      if (is_base64_) decode_cell();
      ends_.push_back(text_.size());
      ++column_;
    } else if (is_in_row_) {
      if (column_ != table_.columns.size()) {
        throw Error("the row has {}, but the table has {}", counted(column_, "cell"),
                    counted(table_.columns.size(), "column"));
      }
      is_in_row_ = false;
      ++row_;
    }
  }

  void characters(std::string_view text) override {
    if (is_in_cell_) text_ += text;
  }

  /// Replaces the base64 of one number by its digits.
  void decode_cell() {
    const std::size_t start = ends_.empty() ? 0 : ends_.back();
    const binary::StoredColumn& column = table_.columns[column_];
    std::string bytes(text_.size() - start, '\0');
    const simdutf::result decoded =
        simdutf::base64_to_binary(&text_[start], bytes.size(), bytes.data());
    if (!is_number(*column.field->type()) || decoded.is_err() || decoded.count != column.width())
      throw Error("a cell in base64 must hold one number");
    text_.resize(start);
    with_number_type(*column.number_type, [&]<class T>(T) {
      text_ += fmt::to_string(std::bit_cast<T>(binary::load<binary::BitsOf<T>>(bytes.data())));
    });
  }

  const TableDescription& table_;
  std::string text_;
  std::vector<std::size_t> ends_;
  std::size_t row_ = 0;
  std::size_t column_ = 0;
  bool has_started_ = false;
  bool is_in_row_ = false;
  bool is_in_cell_ = false;
  bool is_base64_ = false;
};

Table decode_rows(std::string_view text, const Selection& selection) {
  const TableDescription& table = *selection.table;
  const std::size_t width = table.columns.size();
  // Kept from batch to batch, since fresh memory is slow.
  thread_local Cells cells;
  thread_local Cells own;
  cells.clear();
  std::optional<RowParser> parser;
  if (!read_plain_rows(text, width, cells)) {
    cells.clear();
    parser.emplace(table).read(text, cells);
  }
  const std::size_t rows = cells.size() / width;
  own.resize(rows);
  std::vector<Column> decoded;
  for (const int index : selection.columns) {
    const auto column = static_cast<std::size_t>(index);
    for (std::size_t row = 0; row < rows; ++row) own[row] = cells[row * width + column];
    decoded.push_back(text::parse_cells(*selection.wanted->fields()[decoded.size()], own,
                                        {.string_width = table.columns[column].text_width,
                                         .null_marker = table.null_values[column]}));
  }
  return make_table(selection.wanted, rows, std::move(decoded));
}

}  // namespace

Cursor tabledata_cursor(std::shared_ptr<ByteReader> bytes, Selection selection) {
  const auto shared = std::make_shared<const Selection>(std::move(selection));
  return [bytes = std::move(bytes), row_ends = RowEnds(*shared->table),
          shared](Workspace& workspace) -> std::optional<Piece> {
    const std::span<char> rows =
        bytes->read_rows(workspace.bytes, shared->tuning.batch_bytes(), row_ends);
    if (rows.empty()) return std::nullopt;
    return Piece{
        .decode = [shared, rows] { return decode_rows({rows.data(), rows.size()}, *shared); },
        .progress = bytes->progress()};
  };
}

}  // namespace skytune::votable
