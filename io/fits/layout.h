#pragma once

// What the reader and the writer share of the FITS Standard 4.0, section 7.3.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "io/table.h"

namespace skytune::fits {

/// Headers and data are padded to a multiple of this many bytes.
inline constexpr std::size_t record_bytes = 2880;

/// Where and how a column is stored in each row.
struct StoredColumn {
  Field field;
  /// The letter of TFORM: L, B, I, J, K, E, D or A.
  char letter = 0;
  /// Bytes.
  std::size_t offset = 0;
  std::size_t width = 0;
  /// TNULL: the stored integer, before any scaling, that stands for null.
  std::optional<std::int64_t> null_marker;
  /// TSCAL and TZERO, where they are more than the offset that changes an integer's sign.
  double scale = 1;
  double zero = 0;

  bool is_scaled() const { return scale != 1 || zero != 0; }
};

struct TableLayout {
  std::size_t rows = 0;
  std::size_t row_bytes = 0;
  /// Where the first row starts in the file.
  std::size_t data_offset = 0;
  /// RADESYS and EQUINOX, which hold for any column that has none of its own.
  std::string frame;
  std::string equinox;
  std::vector<StoredColumn> columns;
};

/// The keyword that holds each key of a field's metadata, to be followed by the column's number.
inline constexpr std::array<std::pair<const char*, const char*>, 7> metadata_keywords{{
    {meta::unit, "TUNIT"},
    {meta::ucd, "TUCD"},
    {meta::utype, "TUTYP"},
    {meta::description, "TCOMM"},
    {meta::display, "TDISP"},
    {meta::frame, "RADE"},
    {meta::equinox, "EQUI"},
}};

/// A TFORM letter for numbers, and the type that it holds as stored and with TZERO = `sign_offset`.
struct NumberForm {
  char letter;
  std::shared_ptr<arrow::DataType> type;
  double sign_offset = 0;
  std::shared_ptr<arrow::DataType> offset_type = type;
};

inline const std::array<NumberForm, 6>& number_forms() {
  static const std::array<NumberForm, 6> forms{{{'B', arrow::uint8(), -0x1p7, arrow::int8()},
                                                {'I', arrow::int16(), 0x1p15, arrow::uint16()},
                                                {'J', arrow::int32(), 0x1p31, arrow::uint32()},
                                                {'K', arrow::int64(), 0x1p63, arrow::uint64()},
                                                {'E', arrow::float32()},
                                                {'D', arrow::float64()}}};
  return forms;
}

inline const NumberForm& number_form(char letter) {
  return *std::ranges::find(number_forms(), letter, &NumberForm::letter);
}

/// FITS stores bytes unsigned and wider integers signed. The other signedness is the same bits
/// with the top one flipped, which TZERO declares.
template <class T>
inline constexpr bool is_offset_integer =
    std::is_integral_v<T> && std::is_signed_v<T> == (sizeof(T) == 1);

/// An unsigned integer as wide as T.
template <class T>
using BitsOf = std::conditional_t<
    sizeof(T) == 1, std::uint8_t,
    std::conditional_t<sizeof(T) == 2, std::uint16_t,
                       std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>>;

template <class T>
inline constexpr BitsOf<T> flipped_bit =
    is_offset_integer<T> ? BitsOf<T>{1} << (8 * sizeof(T) - 1) : 0;

template <class Bits>
Bits swap_if_little_endian(Bits bits) {
  if constexpr (std::endian::native == std::endian::big || sizeof(Bits) == 1) return bits;
  if constexpr (sizeof(Bits) == 2) return __builtin_bswap16(bits);
  if constexpr (sizeof(Bits) == 4) return __builtin_bswap32(bits);
  if constexpr (sizeof(Bits) == 8) return __builtin_bswap64(bits);
}

template <class T>
T load_cell(const char* cell) {
  BitsOf<T> bits = 0;
  std::memcpy(&bits, cell, sizeof bits);
  return std::bit_cast<T>(static_cast<BitsOf<T>>(swap_if_little_endian(bits) ^ flipped_bit<T>));
}

template <class T>
void store_cell(T value, char* cell) {
  const auto bits = swap_if_little_endian(
      static_cast<BitsOf<T>>(std::bit_cast<BitsOf<T>>(value) ^ flipped_bit<T>));
  std::memcpy(cell, &bits, sizeof bits);
}

/// The value that a TNULL stands for, if the stored type can hold that TNULL.
template <class T>
std::optional<T> value_of_marker(std::optional<std::int64_t> marker) {
  using Stored = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::make_signed_t<BitsOf<T>>>;
  if (!marker || !std::in_range<Stored>(*marker)) return std::nullopt;
  return std::bit_cast<T>(static_cast<BitsOf<T>>(static_cast<BitsOf<T>>(*marker) ^ flipped_bit<T>));
}

/// Rows to handle at a time, so that they stay in the second-level cache. A multiple of 64, so that
/// no two threads share a word of a bitmap.
inline std::size_t rows_in_cache(std::size_t row_bytes, std::size_t most_rows) {
  constexpr std::size_t budget = std::size_t{384} << 10;
  const std::size_t rows = std::min(budget / std::max<std::size_t>(row_bytes, 1), most_rows);
  return std::max<std::size_t>(rows / 64, 1) * 64;
}

}  // namespace skytune::fits
