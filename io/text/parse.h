#pragma once

// Cells of text to typed columns, for CSV, ECSV, VOTable's TABLEDATA and FITS ASCII tables.

#include <span>
#include <string_view>

#include "io/source.h"

namespace skytune::text {

struct Rules {
  char decimal_mark = '.';
  /// The type was guessed, so a cell fits it only if kind_of() agrees: "007" is no integer.
  bool is_guessed = false;
  /// "1.5D3", and "1.5+3".
  bool fortran_exponents = false;
  /// Arrays are JSON, as in ECSV. Otherwise blanks part their elements, as in VOTable.
  bool json_arrays = false;
  /// Characters in each string of an array that is not JSON.
  std::size_t string_width = 1;
  /// A number that stands for null.
  std::string null_marker;
};

/// A whole number that its column's type cannot hold.
struct OutOfRange : RowError {
  using RowError::RowError;
};

/// Makes a column of the field's type. An empty cell is null, as are NaN
/// and a word such as "null" in place of a number. A cell that does not fit is a RowError.
Column parse_cells(const arrow::Field& field, std::span<const std::string_view> cells,
                   const Rules& rules);

/// What a cell could be, as one bit, so that a column's are a set. A null cell has none.
enum Kind : unsigned {
  boolean = 1,
  /// From 0 to 2^53, and from -2^53 to -1: whole numbers that a double holds exactly.
  natural = 2,
  negative = 4,
  /// Beyond those, but within int64.
  long_natural = 8,
  long_negative = 16,
  /// Only within uint64.
  huge = 32,
  real = 64,
  other = 128,
};

unsigned kind_of(std::string_view cell, char decimal_mark);
/// The type that holds cells of all these kinds without loss.
Type type_for_kinds(unsigned kinds);

inline bool is_blank(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

/// As trim(), for a loop over cells.
inline std::string_view stripped(std::string_view cell) {
  while (!cell.empty() && is_blank(cell.front())) cell.remove_prefix(1);
  while (!cell.empty() && is_blank(cell.back())) cell.remove_suffix(1);
  return cell;
}

}  // namespace skytune::text
