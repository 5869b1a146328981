#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <string>

namespace skytune {

/// Whether two numbers differ by at most `tolerance` times the larger. NaN agrees with NaN alone.
inline bool agree(double first, double second, double tolerance) {
  if (!std::isfinite(first) || !std::isfinite(second)) {
    return first == second || (std::isnan(first) && std::isnan(second));
  }
  return std::abs(first - second) <= tolerance * std::max(std::abs(first), std::abs(second));
}

/// Where two files first differ, if they do.
std::optional<std::string> byte_difference(const std::filesystem::path& expected,
                                           const std::filesystem::path& actual);

}  // namespace skytune
