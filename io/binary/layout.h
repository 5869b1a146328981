#pragma once

// Rows of big-endian cells, as FITS binary tables (FITS Standard 4.0, section 7.3) store them.
// VOTable's binary streams are the same once their variable cells are moved to a heap.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <type_traits>

#include "io/table.h"

namespace skytune::binary {

enum class Element { number, logical, bit, text, utf16 };

/// Where and how a column is stored in each row.
struct StoredColumn {
  Field field;
  Element element = Element::number;
  /// Of numbers, before any scaling.
  Type number_type;
  /// Bytes into the row.
  std::size_t offset = 0;
  /// Elements in a cell of fixed size. For text they are characters.
  std::size_t repeat = 1;
  /// Not 0 for a cell of variable size: the bytes of its count and its offset in the heap.
  std::size_t descriptor_bytes = 0;
  /// The elements that each unit of that count stands for: 2 for complex numbers.
  std::size_t per_count = 1;
  /// Characters in each string of an array of strings.
  std::size_t text_width = 0;
  /// Whether integers are stored with their top bit flipped, as FITS does to change signedness.
  bool flips_sign = false;
  /// The bits of the `number_type` value that stands for null.
  std::optional<std::uint64_t> null_marker;
  double scale = 1;
  double zero = 0;

  bool is_scaled() const { return scale != 1 || zero != 0; }
  bool is_variable() const { return descriptor_bytes != 0; }

  std::size_t bytes_of(std::size_t elements) const {
    if (element == Element::bit) return (elements + 7) / 8;
    if (element == Element::utf16) return elements * 2;
    if (element != Element::number) return elements;
    return elements * static_cast<std::size_t>(number_type->byte_width());
  }
  /// Bytes in the row.
  std::size_t width() const { return is_variable() ? descriptor_bytes : bytes_of(repeat); }
};

/// An unsigned integer as wide as T.
template <class T>
using BitsOf = std::conditional_t<
    sizeof(T) == 1, std::uint8_t,
    std::conditional_t<sizeof(T) == 2, std::uint16_t,
                       std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>>;

template <class Bits>
inline constexpr Bits top_bit = Bits{1} << (8 * sizeof(Bits) - 1);

template <class Bits>
Bits swap_if_little_endian(Bits bits) {
  if constexpr (std::endian::native == std::endian::big || sizeof(Bits) == 1) return bits;
  if constexpr (sizeof(Bits) == 2) return __builtin_bswap16(bits);
  if constexpr (sizeof(Bits) == 4) return __builtin_bswap32(bits);
  if constexpr (sizeof(Bits) == 8) return __builtin_bswap64(bits);
}

template <class Bits>
Bits load(const char* cell) {
  Bits bits = 0;
  std::memcpy(&bits, cell, sizeof bits);
  return swap_if_little_endian(bits);
}

template <class Bits>
void store(Bits bits, char* cell) {
  bits = swap_if_little_endian(bits);
  std::memcpy(cell, &bits, sizeof bits);
}

struct ArrayDescriptor {
  std::size_t count;
  std::size_t offset;
};

inline ArrayDescriptor load_descriptor(const char* cell, std::size_t descriptor_bytes) {
  if (descriptor_bytes == 8) return {load<std::uint32_t>(cell), load<std::uint32_t>(cell + 4)};
  return {load<std::uint64_t>(cell), load<std::uint64_t>(cell + 8)};
}

inline void store_descriptor(ArrayDescriptor array, char* cell, std::size_t descriptor_bytes) {
  if (descriptor_bytes == 8) {
    store(static_cast<std::uint32_t>(array.count), cell);
    store(static_cast<std::uint32_t>(array.offset), cell + 4);
  } else {
    store<std::uint64_t>(array.count, cell);
    store<std::uint64_t>(array.offset, cell + 8);
  }
}

}  // namespace skytune::binary
