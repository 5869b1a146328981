#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>

#include "io/table.h"

namespace skytune::text {

enum class Syntax { csv, ecsv, xml };

struct Style {
  Syntax syntax = Syntax::csv;
  /// Spaces in a table's only column could be taken for delimiters, and so need quotes.
  bool is_only_column = false;
  /// Characters in each string of an array, in XML.
  std::size_t string_width = 1;
  /// What XML has in place of a null integer in an array.
  std::string null_marker;
};

/// Prints the cells of one column of one batch, quoted or escaped as the syntax needs.
class CellPrinter {
 public:
  virtual ~CellPrinter() = default;
  /// Room enough for all of the cells.
  virtual std::size_t most_bytes() const = 0;
  /// Returns the end of the text, which is empty for a null.
  virtual char* print(std::size_t row, char* out) = 0;
};

/// `cells` must outlive the printer.
std::unique_ptr<CellPrinter> make_printer(const arrow::Field& field, const arrow::ArrayData& cells,
                                          const Style& style);

/// One text as a cell, or as the value of an XML attribute. Characters that XML forbids are an
/// Error.
std::string escaped(std::string_view text, const Style& style);

/// Whether a spreadsheet would run the text as a formula: it starts with '=', or with '+', '-' or
/// '@' and goes on to call or refer to something. In CSV such a text gets an apostrophe before it.
/// Apostrophes that it has already are looked past, so that reading can undo the change.
bool looks_like_formula(std::string_view text);

/// ECSV lets only the last dimension vary. Other arrays are printed flat.
inline bool has_ecsv_form(const Shape& shape) {
  const auto varying = std::ranges::find(shape, any_length);
  return varying == shape.end() || varying + 1 == shape.end();
}

enum class Alphabet { printable_ascii, xml, utf8 };

bool is_within(std::string_view text, Alphabet alphabet);

/// A RowError, with the text and `complaint`, for the first text that is not within the alphabet.
void check_characters(const arrow::Field& field, const arrow::ArrayData& cells, Alphabet alphabet,
                      std::string_view complaint);

}  // namespace skytune::text
