#include "io/text/print.h"

#include <simdutf.h>

#include <algorithm>

#include "io/cells.h"
#include "io/source.h"
#include "io/text/numbers.h"
#include "io/text/parse.h"

namespace skytune::text {
namespace {

/// The most that one byte of text grows to: "\u001f" in JSON, and "&quot;" in XML.
constexpr std::size_t most_growth = 6;

char* put(std::string_view text, char* out) { return std::ranges::copy(text, out).out; }

bool is_control(char letter) { return static_cast<unsigned char>(letter) < ' '; }

char* put_quoted(std::string_view text, char* out) {
  for (const char letter : text) {
    *out++ = letter;
    if (letter == '"') *out++ = '"';
  }
  return out;
}

char* put_csv(std::string_view text, const Style& style, char* out) {
  if (text.empty()) return out;
  const bool is_formula = style.syntax == Syntax::csv && looks_like_formula(text);
  unsigned char special = 0;
  for (const char letter : text) {
    // Readers that guess the delimiter would take any of these for one.
    special |=
        letter == ',' || letter == ';' || letter == '|' || letter == '"' || is_control(letter) ? 1
                                                                                               : 0;
  }
  const bool needs_quotes = special != 0 || is_formula || text.front() == ' ' ||
                            text.back() == ' ' || text.front() == '#' || text == "null" ||
                            (style.is_only_column && text.find(' ') != std::string_view::npos);
  if (!needs_quotes) return put(text, out);
  return put("\"", put_quoted(text, put(is_formula ? "\"'" : "\"", out)));
}

char* put_xml(std::string_view text, char* out) {
  for (const char letter : text) {
    if (letter == '&' || letter == '<' || letter == '>' || letter == '"' || is_control(letter)) {
      out = fmt::format_to(out, "&#{};", static_cast<int>(letter));
    } else {
      *out++ = letter;
    }
  }
  return out;
}

char* put_json(std::string_view text, char* out) {
  *out++ = '"';
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || is_control(letter)) {
      out = fmt::format_to(out, "\\u{:04x}", static_cast<int>(letter));
    } else {
      *out++ = letter;
    }
  }
  return put("\"", out);
}

/// How the values that are not numbers are spelt, in a cell or in an array.
struct Words {
  std::string null;
  std::string_view nan;
  std::string_view infinity;
  std::string_view minus_infinity;
  std::string_view yes;
  std::string_view no;
};

Words words_for(const Style& style, const arrow::DataType& type, bool in_array) {
  if (style.syntax == Syntax::xml) {
    Words words{"", "NaN", "+Inf", "-Inf", "T", "F"};
    if (in_array) words.null = arrow::is_integer(type.id()) ? style.null_marker : "NaN";
    if (in_array && type.id() == arrow::Type::BOOL) words.null = "?";
    return words;
  }
  if (in_array) return {"null", "NaN", "Infinity", "-Infinity", "true", "false"};
  if (style.syntax == Syntax::ecsv) return {"", "nan", "inf", "-inf", "True", "False"};
  return {"", "NaN", "Infinity", "-Infinity", "true", "false"};
}

template <class T>
class NumberPrinter final : public CellPrinter {
 public:
  NumberPrinter(const arrow::ArrayData& cells, Words words)
      : values_(cells.GetValues<T>(1), rows_of(cells)),
        valid_(Bits::validity(cells)),
        words_(std::move(words)) {}

  std::size_t most_bytes() const override { return 25 * values_.size() + number_room; }
  char* print(std::size_t row, char* out) override {
    if (!valid_[row]) return put(words_.null, out);
    const T value = values_[row];
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(value)) return put(words_.nan, out);
      if (std::isinf(value)) return put(value < 0 ? words_.minus_infinity : words_.infinity, out);
    }
    return put_number(value, out);
  }

 private:
  std::span<const T> values_;
  Bits valid_;
  Words words_;
};

class BooleanPrinter final : public CellPrinter {
 public:
  BooleanPrinter(const arrow::ArrayData& cells, Words words)
      : rows_(rows_of(cells)),
        values_(Bits::booleans(cells)),
        valid_(Bits::validity(cells)),
        words_(std::move(words)) {}

  std::size_t most_bytes() const override { return 5 * rows_; }
  char* print(std::size_t row, char* out) override {
    if (!valid_[row]) return put(words_.null, out);
    return put(values_[row] ? words_.yes : words_.no, out);
  }

 private:
  std::size_t rows_;
  Bits values_;
  Bits valid_;
  Words words_;
};

class TextPrinter final : public CellPrinter {
 public:
  TextPrinter(const arrow::ArrayData& cells, Style style, bool in_array)
      : rows_(rows_of(cells)), texts_(cells), style_(std::move(style)), in_array_(in_array) {}

  std::size_t most_bytes() const override {
    return most_growth * texts_.all().size() + (4 + style_.string_width) * rows_;
  }
  char* print(std::size_t row, char* out) override {
    const std::string_view text = texts_[row];
    if (style_.syntax != Syntax::xml)
      return in_array_ ? put_json(text, out) : put_csv(text, style_, out);
    out = put_xml(text, out);
    return in_array_ ? std::fill_n(out, style_.string_width - text.size(), ' ') : out;
  }

 private:
  std::size_t rows_;
  TextCells texts_;
  Style style_;
  bool in_array_;
};

std::unique_ptr<CellPrinter> make_element_printer(const arrow::ArrayData& cells, const Style& style,
                                                  bool in_array) {
  if (is_text(*cells.type)) return std::make_unique<TextPrinter>(cells, style, in_array);
  const Words words = words_for(style, *cells.type, in_array);
  if (cells.type->id() == arrow::Type::BOOL) return std::make_unique<BooleanPrinter>(cells, words);
  return with_number_type(*cells.type, [&]<class T>(T) -> std::unique_ptr<CellPrinter> {
    return std::make_unique<NumberPrinter<T>>(cells, words);
  });
}

/// Nested JSON in CSV and ECSV, and elements one after another in XML.
class ArrayPrinter final : public CellPrinter {
 public:
  ArrayPrinter(const arrow::Field& field, const arrow::ArrayData& cells, const Style& style)
      : rows_(rows_of(cells)),
        arrays_(cells),
        elements_(make_element_printer(*arrays_.elements(), style, true)),
        shape_(shape_of(field)),
        is_xml_(style.syntax == Syntax::xml),
        holds_text_(is_text(*arrays_.elements()->type)) {
    if (!has_ecsv_form(shape_)) shape_ = {any_length};
  }

  std::size_t most_bytes() const override {
    const std::size_t punctuation = 2 * shape_.size() + 4;
    return elements_->most_bytes() + punctuation * (rows_ + rows_of(*arrays_.elements()));
  }

  char* print(std::size_t row, char* out) override {
    if (arrays_.is_null(row)) return out;
    const std::size_t first = arrays_.start(row);
    const std::size_t size = arrays_.size(row);
    if (!is_xml_) {
      const bool has_shape =
          size != 0 && size % std::max<std::size_t>(fixed_elements(shape_), 1) == 0;
      return put("\"", nest(first, size, has_shape ? 0 : shape_.size() - 1, put("\"", out)));
    }
    for (std::size_t i = 0; i < size; ++i)
      out = elements_->print(first + i, put(i == 0 || holds_text_ ? "" : " ", out));
    return out;
  }

 private:
  char* nest(std::size_t first, std::size_t size, std::size_t dimension, char* out) {
    const bool is_last = dimension + 1 == shape_.size();
    const std::size_t parts = is_last ? size : shape_[dimension];
    *out++ = '[';
    for (std::size_t i = 0; i < parts; ++i) {
      if (i > 0) *out++ = ',';
      if (!is_last) {
        out = nest(first + i * (size / parts), size / parts, dimension + 1, out);
      } else if (holds_text_) {
        // Inside a quoted cell, JSON's two quotes are doubled.
        out = put("\"", elements_->print(first + i, put("\"", out)));
      } else {
        out = elements_->print(first + i, out);
      }
    }
    return put("]", out);
  }

  std::size_t rows_;
  ArrayCells arrays_;
  std::unique_ptr<CellPrinter> elements_;
  Shape shape_;
  bool is_xml_;
  bool holds_text_;
};

}  // namespace

std::unique_ptr<CellPrinter> make_printer(const arrow::Field& field, const arrow::ArrayData& cells,
                                          const Style& style) {
  if (is_array(*cells.type)) return std::make_unique<ArrayPrinter>(field, cells, style);
  return make_element_printer(cells, style, false);
}

std::string escaped(std::string_view text, const Style& style) {
  if (style.syntax == Syntax::xml && !is_within(text, Alphabet::xml))
    throw Error("{:?} has a character that XML cannot hold", text.substr(0, 60));
  std::string result(most_growth * text.size() + 4, '\0');
  char* const out = result.data();
  const char* const end =
      style.syntax == Syntax::xml ? put_xml(text, out) : put_csv(text, style, out);
  result.resize(static_cast<std::size_t>(end - out));
  return result;
}

bool looks_like_formula(std::string_view text) {
  while (!text.empty() && (text.front() == '\'' || is_blank(text.front()))) text.remove_prefix(1);
  if (text.size() < 2) return false;
  if (text.front() == '=') return true;
  if (text.front() != '+' && text.front() != '-' && text.front() != '@') return false;
  // "-1.25(3)", a value with its error, names no function.
  const std::size_t letter = text.find_first_not_of("+-@0123456789.,:() ");
  return letter != std::string_view::npos &&
         text.find_first_of("(|!", letter) != std::string_view::npos;
}

bool is_within(std::string_view text, Alphabet alphabet) {
  if (alphabet == Alphabet::printable_ascii) {
    unsigned char bad = 0;
    for (const char letter : text)
      bad |= static_cast<unsigned char>(letter - ' ') > '~' - ' ' ? 1 : 0;
    return bad == 0;
  }
  if (!simdutf::validate_utf8(text)) return false;
  if (alphabet == Alphabet::utf8) return true;
  return std::ranges::none_of(
             text, [](char letter) { return is_control(letter) && !is_blank(letter); }) &&
         text.find("\xef\xbf\xbe") == std::string_view::npos &&
         text.find("\xef\xbf\xbf") == std::string_view::npos;
}

void check_characters(const arrow::Field& field, const arrow::ArrayData& cells, Alphabet alphabet,
                      std::string_view complaint) {
  if (!is_text(*element_type(cells.type))) return;
  const Column elements = is_array(*cells.type) ? ArrayCells(cells).elements() : nullptr;
  const arrow::ArrayData& strings = elements ? *elements : cells;
  const TextCells texts(strings);
  if (is_within(texts.all(), Alphabet::printable_ascii)) return;
  for (std::size_t i = 0; i < rows_of(strings); ++i) {
    if (is_within(texts[i], alphabet)) continue;
    throw RowError(elements ? ArrayCells(cells).row_of(i) : i, field.name(), "{:?} {}",
                   texts[i].substr(0, 60), complaint);
  }
}

}  // namespace skytune::text
