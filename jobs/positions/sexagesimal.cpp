#include "jobs/positions/sexagesimal.h"

#include <charconv>
#include <cmath>
#include <initializer_list>

#include "core/text.h"

namespace skytune {
namespace {

bool consume(std::string_view& text, std::initializer_list<std::string_view> marks) {
  for (const std::string_view mark : marks) {
    if (!text.starts_with(mark)) continue;
    text = trim(text.substr(mark.size()));
    return true;
  }
  return false;
}

}  // namespace

std::optional<WrittenAngle> parse_written_angle(std::string_view text) {
  text = trim(text);
  // The sign belongs to the whole angle, even when the first field is zero.
  const bool negative = consume(text, {"-", "\u2212"});
  if (!negative) consume(text, {"+"});

  WrittenAngle angle{.value = 0, .degrees_per_unit = 0, .is_sexagesimal = false};
  double per_unit = 1;
  for (int field = 0; field < 3; ++field, per_unit *= 60) {
    double number = 0;
    const char* const end = std::to_address(text.end());
    const auto [stop, failure] = std::from_chars(std::to_address(text.begin()), end, number);
    // Catalogues round 59.996 seconds to 60.00, so 60 itself is allowed.
    if (failure != std::errc{} || text.starts_with('-') || (field > 0 && !(number <= 60)))
      return std::nullopt;
    angle.value += number / per_unit;
    angle.is_sexagesimal = field > 0;
    text = trim({stop, end});

    if (field == 0 && consume(text, {"h", "H"})) {
      angle.degrees_per_unit = 15;
    } else if (field == 0 && consume(text, {"deg", "d", "D", "°"})) {
      angle.degrees_per_unit = 1;
    } else if (field == 2) {
      consume(text, {"s", "S", "\"", "''", "″"});
    } else if (!consume(text, {":"}) && field == 1) {
      consume(text, {"m", "M", "'", "′"});
    }
    if (text.empty()) {
      if (negative) angle.value = -angle.value;
      return angle;
    }
    if (number != std::floor(number)) return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace skytune
