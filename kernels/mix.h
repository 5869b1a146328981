#pragma once

#include <cstdint>

namespace skytune {

/// SplitMix64's last step: one to one, and each bit of the result depends on every bit given.
inline std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace skytune
