#include "io/text/parse.h"

#include <arrow/array/array_base.h>
#include <arrow/json/from_string.h>
#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "io/cells.h"

namespace skytune::text {
namespace {

using Cells = std::span<const std::string_view>;
enum class Parsed { value, null, bad, out_of_range };

constexpr std::uint64_t exact_in_double = std::uint64_t{1} << 53;
constexpr std::string_view typographic_minus = "\u2212";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word(std::string_view cell, std::string_view lower) {
  return std::ranges::equal(cell, lower, [](char a, char b) { return (a | ' ') == b; });
}

bool is_null_word(std::string_view cell) {
  return cell.empty() || is_word(cell, "null") || is_word(cell, "nan") || is_word(cell, "n/a") ||
         cell == "NA" || cell == "--" || cell == "None" || cell == "#N/A";
}

/// Removes a sign, and tells whether it was a minus.
bool take_sign(std::string_view& cell) {
  const bool is_typographic = cell.starts_with(typographic_minus);
  const bool is_minus = is_typographic || cell.starts_with('-');
  if (is_minus || cell.starts_with('+'))
    cell.remove_prefix(is_typographic ? typographic_minus.size() : 1);
  return is_minus;
}

template <class T>
std::errc read_whole(std::string_view cell, T& value, int base = 10) {
  const char* const end = std::to_address(cell.end());
  const auto [stop, failure] =
      fast_float::from_chars(std::to_address(cell.begin()), end, value, base);
  return stop == end ? failure : std::errc::invalid_argument;
}

template <class T>
std::errc read_real(std::string_view cell, T& value, const Rules& rules) {
  const char* const end = std::to_address(cell.end());
  const fast_float::parse_options options(rules.fortran_exponents
                                              ? fast_float::chars_format::fortran
                                              : fast_float::chars_format::general,
                                          rules.decimal_mark);
  const auto [stop, failure] =
      fast_float::from_chars_advanced(std::to_address(cell.begin()), end, value, options);
  return stop == end ? failure : std::errc::invalid_argument;
}

/// Whether the digits begin with a zero that a number would not have, or are "-0".
bool has_idle_zero(std::string_view cell) {
  if (cell[0] == '-') return cell[1] == '0' && (cell.size() == 2 || is_digit(cell[2]));
  return cell[0] == '0' && cell.size() > 1 && is_digit(cell[1]);
}

/// For whatever is not a plain number.
template <class T>
Parsed parse_with_care(std::string_view cell, T& value, const Rules& rules) {
  cell = stripped(cell);
  if (is_null_word(cell)) return Parsed::null;
  if (rules.is_guessed) {
    constexpr unsigned whole = std::is_signed_v<T> ? negative : huge;
    constexpr unsigned own = std::is_integral_v<T> ? whole : unsigned{real};
    if (type_for_kinds(own | kind_of(cell, rules.decimal_mark))->id() !=
        arrow::CTypeTraits<T>::ArrowType::type_id)
      return Parsed::bad;
  }
  const bool is_minus = take_sign(cell);
  if (cell.empty() || cell[0] == '-') return Parsed::bad;
  if constexpr (std::is_floating_point_v<T>) {
    // Out of range, it has been rounded to zero or infinity.
    if (read_real(cell, value, rules) == std::errc::invalid_argument) return Parsed::bad;
    if (is_minus) value = -value;
    return std::isnan(value) ? Parsed::null : Parsed::value;
  } else {
    // In VOTable, hexadecimal digits give the bits.
    const bool is_hex = cell.starts_with("0x") && !is_minus;
    std::make_unsigned_t<T> size = 0;
    const std::errc failure = read_whole(cell.substr(is_hex ? 2 : 0), size, is_hex ? 16 : 10);
    if (failure == std::errc::invalid_argument) return Parsed::bad;
    value = static_cast<T>(is_minus ? 0U - size : size);
    const bool keeps_sign = is_hex || size == 0 || std::cmp_less(value, 0) == is_minus;
    return failure == std::errc{} && keeps_sign ? Parsed::value : Parsed::out_of_range;
  }
}

template <class T>
bool parse_plain(std::string_view cell, T& value, const Rules& rules) {
  if constexpr (std::is_floating_point_v<T>) {
    if (read_real(cell, value, rules) != std::errc{}) return false;
    if (!(std::abs(value) < static_cast<T>(exact_in_double))) return false;
  } else {
    if (read_whole(cell, value) != std::errc{}) return false;
  }
  return !rules.is_guessed || !has_idle_zero(cell);
}

[[noreturn]] void refuse(const arrow::Field& field, std::size_t row, std::string_view cell,
                         Parsed fault) {
  const std::string type = element_type(field.type())->ToString();
  if (fault == Parsed::out_of_range)
    throw OutOfRange(row, field.name(), "{} is out of the range of {}", cell.substr(0, 40), type);
  throw RowError(row, field.name(), "{:?} is not a value of type {}", cell.substr(0, 40), type);
}

template <class T>
Column parse_numbers(const arrow::Field& field, Cells cells, const Rules& rules) {
  const SharedBytes bytes = allocate_bytes(cells.size() * sizeof(T));
  T* const values = writable<T>(bytes);
  Column column = make_column(element_type(field.type()), cells.size(), {bytes});
  std::vector<char> is_null;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (!cells[row].empty() && parse_plain(cells[row], values[row], rules)) continue;
    const Parsed parsed = parse_with_care(cells[row], values[row], rules);
    if (parsed == Parsed::value) continue;
    if (parsed != Parsed::null) refuse(field, row, cells[row], parsed);
    is_null.resize(cells.size());
    is_null[row] = 1;
    values[row] = std::numeric_limits<T>::quiet_NaN();
  }
  if (!is_null.empty()) mark_nulls(*column, [&](std::size_t row) { return is_null[row] != 0; });

  T marker = 0;
  if (!rules.null_marker.empty() && parse_with_care(rules.null_marker, marker, {}) == Parsed::value)
    mark_nulls(*column, [&](std::size_t row) { return values[row] == marker; });
  return column;
}

Column parse_booleans(const arrow::Field& field, Cells cells, const Rules& rules) {
  std::vector<char> is_null(cells.size());
  const auto is_true = [&](std::size_t row) {
    const std::string_view cell = stripped(cells[row]);
    const bool takes_letters = !rules.is_guessed;
    if (is_word(cell, "true") || (takes_letters && (cell == "1" || is_word(cell, "t"))))
      return true;
    if (is_word(cell, "false") || (takes_letters && (cell == "0" || is_word(cell, "f"))))
      return false;
    if (!is_null_word(cell) && !(takes_letters && cell == "?"))
      refuse(field, row, cell, Parsed::bad);
    is_null[row] = 1;
    return false;
  };
  Column column = make_column(arrow::boolean(), cells.size(), {make_bitmap(cells.size(), is_true)});
  mark_nulls(*column, [&](std::size_t row) { return is_null[row] != 0; });
  return column;
}

Column parse_elements(const arrow::Field& field, Cells cells, const Rules& rules) {
  const arrow::DataType& type = *element_type(field.type());
  if (type.id() == arrow::Type::BOOL) return parse_booleans(field, cells, rules);
  if (!is_text(type))
    return with_number_type(type,
                            [&]<class T>(T) { return parse_numbers<T>(field, cells, rules); });
  std::size_t bytes = 0;
  for (const std::string_view cell : cells) bytes += cell.size();
  TextBuilder texts(cells.size(), bytes);
  for (const std::string_view cell : cells) texts.add(cell);
  return texts.finish();
}

/// Cuts array cells into their elements.
class ArraySplitter {
 public:
  ArraySplitter(const arrow::Field& field, const Rules& rules)
      : field_(field),
        rules_(rules),
        holds_text_(is_text(*element_type(field.type()))),
        holds_bits_(!rules.json_arrays && metadata_of(field, meta::element) == "bit") {}

  std::vector<std::string_view> elements;

  void add(std::size_t row, std::string_view cell) {
    if (!holds_text_) {
      add_words(cell);
    } else if (rules_.json_arrays) {
      add_json_strings(row, cell);
    } else {
      for (std::size_t at = 0; at < cell.size(); at += rules_.string_width)
        elements.push_back(stripped(cell.substr(at, rules_.string_width)));
    }
  }

 private:
  void add_words(std::string_view cell) {
    const auto is_gap = [](char letter) {
      return is_blank(letter) || letter == ',' || letter == '[' || letter == ']' || letter == '"';
    };
    for (std::size_t end = 0; end < cell.size();) {
      const std::size_t start = end++;
      if (is_gap(cell[start])) continue;
      while (!holds_bits_ && end < cell.size() && !is_gap(cell[end])) ++end;
      elements.push_back(cell.substr(start, end - start));
    }
  }

  void add_json_strings(std::size_t row, std::string_view cell) {
    Type type = arrow::large_utf8();
    for (std::size_t i = 1; i < shape_of(field_).size(); ++i) type = arrow::large_list(type);
    const auto parsed = arrow::json::ArrayFromJSONString(type, cell);
    if (!parsed.ok())
      throw RowError(row, field_.name(), "{:?} is not an array of strings", cell.substr(0, 40));
    Column strings = (*parsed)->data();
    while (is_array(*strings->type)) strings = ArrayCells(*strings).elements();
    const TextCells texts(*kept_.emplace_back(strings));
    for (std::size_t i = 0; i < rows_of(*strings); ++i) elements.push_back(texts[i]);
  }

  const arrow::Field& field_;
  const Rules& rules_;
  bool holds_text_;
  bool holds_bits_;
  std::vector<Column> kept_;
};

Column parse_arrays(const arrow::Field& field, Cells cells, const Rules& rules) {
  const bool is_fixed = field.type()->id() == arrow::Type::FIXED_SIZE_LIST;
  const std::size_t size = fixed_elements(shape_of(field));
  const bool is_padded_text = !rules.json_arrays && is_text(*element_type(field.type()));
  const auto is_null = [&](std::size_t row) {
    return cells[row].empty() || (rules.json_arrays && cells[row] == "null");
  };
  // A null cell of fixed size takes all its room, however few bytes the file gave it.
  constexpr std::size_t most_padding = std::size_t{1} << 24;
  std::size_t padding = 0;
  ArraySplitter splitter(field, rules);
  const SharedBytes offset_bytes = allocate_bytes((cells.size() + 1) * sizeof(std::size_t));
  const std::span starts(writable<std::size_t>(offset_bytes), cells.size() + 1);
  starts[0] = 0;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (!is_null(row)) splitter.add(row, cells[row]);
    const std::size_t found = splitter.elements.size() - starts[row];
    if (is_fixed && found != size) {
      if (!is_null(row) && (!is_padded_text || found > size))
        throw RowError(row, field.name(), "holds {}, not {}", counted(found, "element"), size);
      padding += size - found;
      if (padding > most_padding)
        throw RowError(row, field.name(),
                       "too many null arrays for one batch; set a lower block_rows");
      splitter.elements.resize(starts[row] + size);
    }
    starts[row + 1] = splitter.elements.size();
  }
  Column elements;
  try {
    elements = parse_elements(field, splitter.elements, rules);
  } catch (RowError& error) {
    error.row =
        static_cast<std::size_t>(std::ranges::upper_bound(starts, error.row) - starts.begin()) - 1;
    throw;
  }
  Column column = make_array_column(field.type(), cells.size(), offset_bytes, std::move(elements));
  mark_nulls(*column, is_null);
  return column;
}

unsigned kind_of_digits(std::string_view digits, bool is_minus) {
  std::uint64_t size = 0;
  if ((digits.size() > 1 && digits[0] == '0') || read_whole(digits, size) != std::errc{})
    return other;
  // Only a float keeps the sign of the "-0" degrees in a sexagesimal declination.
  if (is_minus && size == 0) return real;
  if (size <= exact_in_double) return is_minus ? negative : natural;
  if (is_minus) return size <= std::uint64_t{1} << 63 ? long_negative : other;
  return size <= INT64_MAX ? long_natural : huge;
}

}  // namespace

Column parse_cells(const arrow::Field& field, Cells cells, const Rules& rules) {
  return is_array(*field.type()) ? parse_arrays(field, cells, rules)
                                 : parse_elements(field, cells, rules);
}

unsigned kind_of(std::string_view cell, char decimal_mark) {
  cell = stripped(cell);
  if (is_null_word(cell)) return 0;
  if (is_word(cell, "true") || is_word(cell, "false")) return boolean;
  const bool is_minus = take_sign(cell);
  if (cell.empty() || cell[0] == '-') return other;
  if (std::ranges::all_of(cell, is_digit)) return kind_of_digits(cell, is_minus);
  double value = 0;
  if (read_real(cell, value, {.decimal_mark = decimal_mark}) != std::errc{}) return other;
  return std::isnan(value) ? 0U : real;
}

Type type_for_kinds(unsigned kinds) {
  const auto are_within = [kinds](unsigned allowed) { return (kinds & ~allowed) == 0; };
  if (kinds == 0) return arrow::float64();
  if (are_within(boolean)) return arrow::boolean();
  if (are_within(natural | negative | long_natural | long_negative)) return arrow::int64();
  if (are_within(natural | long_natural | huge)) return arrow::uint64();
  return are_within(natural | negative | real) ? arrow::float64() : arrow::large_utf8();
}

}  // namespace skytune::text
