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

inline int digit_count(std::uint64_t value) {
  static constexpr auto powers = [] {
    std::array<std::uint64_t, 20> table{1};
    for (std::size_t i = 1; i < table.size(); ++i) table[i] = 10 * table[i - 1];
    return table;
  }();
  // 1233 / 4096 is log10(2), closely enough for 64 bits.
  const auto guess = static_cast<std::size_t>(std::bit_width(value | 1)) * 1233 >> 12;
  return static_cast<int>(guess) + ((value | 1) >= powers[guess] ? 1 : 0);
}

/// The last `count` of the eight digits of a value below 10^8. All lanes are divided at once: by
/// 10,000, then by 100, then by 10.
inline char* put_eight(std::uint64_t value, int count, char* out) {
  const std::uint64_t fours = value / 10000 | (value % 10000) << 32;
  const std::uint64_t hundreds = (fours * 10486 >> 20) & 0x7f'0000'007f;
  const std::uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000f'000f'000f'000f;
  std::uint64_t digits =
      (tens | (twos - tens * 10) << 8 | 0x3030'3030'3030'3030) >> 8 * (8 - count);
  if constexpr (std::endian::native == std::endian::big) digits = __builtin_bswap64(digits);
  std::memcpy(out, &digits, sizeof digits);
  return out + count;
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
  if (before_point < 4) {
    // Without a loop, whose length the processor could not predict.
    std::array<char, 4> head{};
    std::array<char, 4> tail{};
    std::memcpy(head.data(), out + 1, 4);
    std::memcpy(tail.data(), out + 1 + before_point, 4);
    std::memcpy(out, head.data(), 4);
    std::memcpy(out + 1 + before_point, tail.data(), 4);
  } else {
    std::memmove(out, out + 1, static_cast<std::size_t>(before_point));
  }
  out[before_point] = '.';
  return end;
}

}  // namespace skytune::text
