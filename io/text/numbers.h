#pragma once

// Numbers to text. Each call may scribble on up to `number_room` bytes, and returns the text's end.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace skytune::text {

inline constexpr std::size_t number_room = 48;

inline constexpr auto powers_of_ten = [] {
  std::array<std::uint64_t, 20> table{1};
  for (std::size_t i = 1; i < table.size(); ++i) table[i] = 10 * table[i - 1];
  return table;
}();

inline int digit_count(std::uint64_t value) {
  // 1233 / 4096 is log10(2), closely enough for 64 bits.
  const auto guess = static_cast<std::size_t>(std::bit_width(value | 1)) * 1233 >> 12;
  return static_cast<int>(guess) + ((value | 1) >= powers_of_ten[guess] ? 1 : 0);
}

/// The eight digits of a value below 10^8, the first in the lowest byte. All lanes are divided at
/// once: by 10,000, then by 100, then by 10.
inline std::uint64_t eight_digits(std::uint64_t value) {
  const std::uint64_t fours = value / 10000 | (value % 10000) << 32;
  const std::uint64_t hundreds = (fours * 10486 >> 20) & 0x7f'0000'007f;
  const std::uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000f'000f'000f'000f;
  return tens | (twos - tens * 10) << 8 | 0x3030'3030'3030'3030;
}

inline void put_word(std::uint64_t letters, char* out) {
  if constexpr (std::endian::native == std::endian::big) letters = __builtin_bswap64(letters);
  std::memcpy(out, &letters, sizeof letters);
}

/// The last `count` of the eight digits.
inline char* put_eight(std::uint64_t value, int count, char* out) {
  put_word(eight_digits(value) >> 8 * (8 - count), out);
  return out + count;
}

/// For a number of `count` digits, of which 1 to 7 stand before the point. It is padded to 17
/// digits (9 for a float), so that no branch depends on a count that the processor could not
/// predict.
template <std::floating_point T>
char* put_with_point(std::uint64_t digits, int count, int before_point, char* out) {
  constexpr std::uint64_t eight = 100'000'000;
  constexpr int padded_count = sizeof(T) == 8 ? 17 : 9;
  digits *= powers_of_ten[static_cast<std::size_t>(padded_count - count)];
  if constexpr (padded_count == 17) {
    put_word(eight_digits(digits % eight), out + 10);
    digits /= eight;
  }
  const std::uint64_t middle = eight_digits(digits % eight);
  put_word(middle, out + 2);
  const std::uint64_t first_eight = ('0' + digits / eight) | middle << 8;
  const std::uint64_t whole_part = (std::uint64_t{1} << 8 * before_point) - 1;
  put_word((first_eight & whole_part) | std::uint64_t{'.'} << 8 * before_point |
               (first_eight & ~whole_part) << 8,
           out);
  return out + 1 + std::max(count, before_point + 1);
}

inline char* put_digits(std::uint64_t value, int count, char* out) {
  constexpr std::uint64_t eight = 100'000'000;
  if (count <= 8) return put_eight(value, count, out);
  if (count <= 16) return put_eight(value % eight, 8, put_eight(value / eight, count - 8, out));
  out = put_eight(value / eight / eight, count - 16, out);
  return put_eight(value % eight, 8, put_eight(value / eight % eight, 8, out));
}

template <std::integral T>
char* put_number(T value, char* out) {
  const bool is_negative = std::cmp_less(value, 0);
  const auto bits = static_cast<std::make_unsigned_t<T>>(value);
  const std::uint64_t size = is_negative ? static_cast<decltype(bits)>(0U - bits) : bits;
  *out = '-';
  return put_digits(size, digit_count(size), out + (is_negative ? 1 : 0));
}

/// The fewest digits that read back exactly, always with a point or an exponent. Must be finite.
template <std::floating_point T>
char* put_number(T value, char* out) {
  *out = '-';
  out += std::signbit(value) ? 1 : 0;
  // fmt's own formatting takes twice as long as finding the digits does.
  const auto [digits, exponent] = fmt::detail::dragonbox::to_decimal(value);
  const int count = digit_count(digits);
  const int before_point = count + exponent;
  if (before_point >= 1 && before_point <= 7)
    return put_with_point<T>(digits, count, before_point, out);
  if (before_point > 16 || before_point < -3) {
    char* end = put_digits(digits, count, out + 1);
    out[0] = out[1];
    out[1] = '.';
    end -= count == 1 ? 1 : 0;
    *end = 'e';
    return put_number(before_point - 1, end + 1);
  }
  if (exponent >= 0) {
    std::fill_n(put_digits(digits, count, out), 24, '0');
    out[before_point] = '.';
    return out + before_point + 2;
  }
  if (before_point <= 0) {
    std::fill_n(out, 8, '0');
    out[1] = '.';
    return put_digits(digits, count, out + 2 - before_point);
  }
  char* const end = put_digits(digits, count, out + 1);
  std::memmove(out, out + 1, static_cast<std::size_t>(before_point));
  out[before_point] = '.';
  return end;
}

}  // namespace skytune::text
