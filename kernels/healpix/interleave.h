#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace skytune::healpix {

/// Entry k keeps alternate runs of 2^k bits.
inline constexpr std::array<std::uint64_t, 6> alternate_bits{
    0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
    0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff};

/// Moves bit i of a 32-bit number to bit 2i.
constexpr std::uint64_t spread_bits(std::uint64_t bits) {
  for (std::size_t k = 5; k-- > 0;) bits = (bits | (bits << (1U << k))) & alternate_bits[k];
  return bits;
}

/// Moves bit 2i to bit i, and drops the odd bits.
constexpr std::uint64_t gather_bits(std::uint64_t bits) {
  bits &= alternate_bits[0];
  for (std::size_t k = 0; k < 5; ++k) bits = (bits | (bits >> (1U << k))) & alternate_bits[k + 1];
  return bits;
}

}  // namespace skytune::healpix
