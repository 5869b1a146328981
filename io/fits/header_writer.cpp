#include <algorithm>

#include "core/text.h"
#include "io/astropy_header.h"
#include "io/fits/header.h"
#include "io/keywords.h"
#include "io/text/print.h"

namespace skytune::fits {
namespace {

using binary::Element;
using binary::StoredColumn;

constexpr std::size_t card_bytes = 80;
/// What one card can hold between its quotes.
constexpr std::size_t longest_short_string = 68;

bool is_printable(std::string_view text) {
  return text::is_within(text, text::Alphabet::printable_ascii);
}

/// Cards in the standard's fixed format.
class Cards {
 public:
  void add(std::string_view card) { text_ += fmt::format("{:<80}", card); }

  template <class T>
  void number(std::string_view name, const T& value) {
    add(fmt::format("{:<8}= {:>20}", name, value));
  }

  /// A long text goes on over CONTINUE cards. One that a header cannot hold is left out.
  void text(std::string_view name, std::string_view value) {
    if (!is_printable(value)) return;
    std::string lead = fmt::format("{:<8}= ", name);
    std::string part;
    const bool is_long = !fits_one_card(value);
    for (const char letter : value) {
      // Room must be left for a doubled quote and the ampersand.
      if (is_long && part.size() + 3 > longest_short_string) {
        add(fmt::format("{}'{}&'", std::exchange(lead, "CONTINUE  "), std::exchange(part, "")));
      }
      part.append(letter == '\'' ? 2 : 1, letter);
    }
    add(fmt::format("{}'{:<8}'", lead, part));
    has_long_text_ |= is_long;
  }

  static bool fits_one_card(std::string_view value) {
    return value.size() + static_cast<std::size_t>(std::ranges::count(value, '\'')) <=
           longest_short_string;
  }

  /// `spare` cards could be added without changing the size.
  std::string finish(std::size_t spare = 0) {
    if (has_long_text_) text("LONGSTRN", "OGIP 1.0");
    const std::size_t records = (text_.size() + spare * card_bytes) / record_bytes + 1;
    text_.resize(std::max(text_.size(), (records - 1) * record_bytes), ' ');
    add("END");
    text_.resize(records * record_bytes, ' ');
    return text_;
  }

 private:
  std::string text_;
  bool has_long_text_ = false;
};

char letter_of(const StoredColumn& column) {
  if (column.element == Element::text) return 'A';
  if (column.element != Element::number) return column.element == Element::bit ? 'X' : 'L';
  if (column.per_count == 2) return column.bytes_of(1) == 4 ? 'C' : 'M';
  return std::ranges::find_if(number_forms(),
                              [&](const NumberForm& form) {
                                return form.type->Equals(column.number_type) ||
                                       form.offset_type->Equals(column.number_type);
                              })
      ->letter;
}

void describe_form(Cards& cards, const StoredColumn& column, const ColumnFacts& facts,
                   std::size_t number) {
  const std::string key = fmt::format("TFORM{}", number);
  const char letter = letter_of(column);
  if (column.is_variable()) {
    cards.text(key, fmt::format("1{}{}({})", column.descriptor_bytes == 8 ? 'P' : 'Q', letter,
                                facts.longest_array / column.per_count));
    return;
  }
  const std::size_t repeat = column.repeat / column.per_count;
  cards.text(key, repeat == 1 && letter != 'A' ? std::string(1, letter)
                                               : fmt::format("{}{}", repeat, letter));
  Shape shape = shape_of(*column.field);
  if (column.per_count == 2) shape.pop_back();
  if (column.text_width != 0) shape.push_back(column.text_width);
  std::ranges::reverse(shape);
  if (repeat != 0 && (shape.size() > 1 || shape == Shape{1}))
    cards.text(fmt::format("TDIM{}", number), "(" + shape_text(shape, ",") + ")");
}

/// Whether TDISP is legal for the type that the column now has.
bool suits_display(const StoredColumn& column, const std::string& display) {
  std::string_view letters = column.element == Element::text ? "A" : "L";
  if (column.element == Element::number)
    letters = arrow::is_integer(column.number_type->id()) ? "IBOZFEGD" : "FEGD";
  return column.element != Element::bit && letters.find(display.front()) != std::string_view::npos;
}

void describe_column(Cards& cards, const StoredColumn& column, const ColumnFacts& facts,
                     std::size_t number) {
  const auto key = [&](std::string_view stem) { return fmt::format("{}{}", stem, number); };
  const std::string& name = column.field->name();
  if (!is_printable(name) || !Cards::fits_one_card(name)) {
    throw Error("FITS limits a column's name to {} characters of ASCII, and cannot hold '{}'; {}",
                longest_short_string, name, how_to_leave_out(name));
  }
  cards.text(key("TTYPE"), name);
  describe_form(cards, column, facts, number);
  if (!facts.is_ascii) cards.number(key("TESC"), 'T');
  if (column.null_marker) {
    with_number_type(*column.number_type, [&]<class T>(T) {
      using Word = binary::BitsOf<T>;
      using Stored = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::make_signed_t<Word>>;
      const Word flip = column.flips_sign ? binary::top_bit<Word> : 0;
      if (facts.has_null)
        cards.number(key("TNULL"), static_cast<Stored>(*column.null_marker ^ flip));
      if (flip != 0)
        cards.number(key("TZERO"), fmt::format("{}{}", sizeof(T) == 1 ? "-" : "", flip));
    });
  }
  Metadata metadata = metadata_of(*column.field);
  for (const auto& [meaning, stem] : metadata_keywords) {
    const std::string& value = metadata[meaning];
    const std::string_view kind = meaning;
    if (value.empty() || (kind == meta::display && !suits_display(column, value))) continue;
    if (kind != meta::equinox) {
      cards.text(key(stem), value);
    } else if (!year_of(value).empty()) {
      cards.number(key(stem), year_of(value));
    }
  }
}

void describe_table(Cards& cards, const arrow::Schema& schema) {
  Metadata metadata = metadata_of(schema);
  if (!metadata[meta::name].empty())
    cards.text("EXTNAME", metadata[meta::name].substr(0, longest_short_string / 2));
  if (!metadata[meta::frame].empty()) cards.text("RADESYS", metadata[meta::frame]);
  if (const std::string year = year_of(metadata[meta::equinox]); !year.empty())
    cards.number("EQUINOX", year);
  for (const Keyword& keyword : keywords_of(schema)) {
    if (!is_portable_keyword(keyword.name)) continue;
    if (keyword.is_text || keyword.value.size() > longest_short_string) {
      cards.text(keyword.name, keyword.value);
    } else {
      cards.number(keyword.name, upper_case(keyword.value));
    }
  }
}

/// astropy looks for descriptions and UCDs only here. It also holds text that is not ASCII.
void add_astropy_notes(Cards& cards, const arrow::Schema& schema) {
  const auto has_notes = [](const Field& field) {
    Metadata metadata = metadata_of(*field);
    return !(metadata[meta::description] + metadata[meta::ucd] + metadata[meta::epoch]).empty() ||
           !is_printable(metadata[meta::unit]);
  };
  if (std::ranges::none_of(schema.fields(), has_notes) &&
      metadata_of(schema)[meta::description].empty())
    return;
  const auto comment = [&](std::string_view line) { cards.add(fmt::format("COMMENT {}", line)); };
  comment(astropy_notes_begin);
  for (const std::string& line : astropy_header_lines(schema, false)) {
    for (std::size_t at = 0; at < line.size(); at += astropy_notes_width) {
      comment(line.substr(at, astropy_notes_width) +
              (line.size() - at > astropy_notes_width ? "\\" : ""));
    }
  }
  comment(astropy_notes_end);
}

}  // namespace

std::string encode_headers(const TableHeader& table, const TableFacts& facts) {
  constexpr std::size_t most_columns = 999;
  if (table.columns.size() > most_columns) {
    throw Error(
        "a FITS table holds at most {} columns, and this one has {}; write Parquet, or choose "
        "some with skytune convert --columns",
        most_columns, table.columns.size());
  }
  Cards primary;
  primary.number("SIMPLE", 'T');
  primary.number("BITPIX", 8);
  primary.number("NAXIS", 0);
  primary.number("EXTEND", 'T');

  Cards cards;
  cards.text("XTENSION", "BINTABLE");
  cards.number("BITPIX", 8);
  cards.number("NAXIS", 2);
  cards.number("NAXIS1", table.row_bytes);
  cards.number("NAXIS2", facts.rows);
  cards.number("PCOUNT", table.heap_bytes);
  cards.number("GCOUNT", 1);
  cards.number("TFIELDS", table.columns.size());
  std::size_t spare = 0;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    describe_column(cards, table.columns[i], facts.columns[i], i + 1);
    spare += table.columns[i].null_marker && !facts.columns[i].has_null ? 1 : 0;
  }
  describe_table(cards, *facts.schema);
  add_astropy_notes(cards, *facts.schema);
  return primary.finish() + cards.finish(spare);
}

}  // namespace skytune::fits
