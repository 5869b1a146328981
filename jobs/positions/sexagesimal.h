#pragma once

#include <optional>
#include <string_view>

namespace skytune {

struct WrittenAngle {
  /// In the unit of the first field.
  double value;
  /// 15 if the text says hours, 1 if it says degrees, and 0 if it says neither.
  double degrees_per_unit;
  bool is_sexagesimal;
};

/// Reads "12:34:56.7", "-00 30 00", "12h34m56.7s", "+5d30m" or "187.25". Nothing, if the text is
/// none of these.
std::optional<WrittenAngle> parse_written_angle(std::string_view text);

}  // namespace skytune
