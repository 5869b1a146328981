#include "core/units.h"

#include <charconv>
#include <cmath>
#include <numbers>

#include "core/error.h"
#include "core/text.h"

namespace skytune {
namespace {

/// A ratio, so that 3600 arcsec is exactly one degree.
struct Scale {
  double times = 1;
  double over = 1;
};

/// Each row gives the spellings of one unit, parted by spaces. The first is the one we suggest.
using Units = Choices<Scale>;

const Units& angle_units() {
  static const Units units{
      {"arcsec arcsecond arcseconds arcsecs asec arcs \"", {.over = 3600}},
      {"deg degree degrees degs d °", {}},
      {"arcmin arcminute arcminutes arcmins amin arcm '", {.over = 60}},
      {"mas milliarcsec milliarcsecond milliarcseconds", {.over = 3.6e6}},
      {"uas microarcsec", {.over = 3.6e9}},
      {"rad radian radians", {.times = 180, .over = std::numbers::pi}},
      {"hourangle h hr hour hours", {.times = 15}},
  };
  return units;
}

Scale find_unit(std::string_view unit, const Units& units) {
  std::vector<std::string> suggested;
  for (const auto& [spellings, scale] : units) {
    const std::vector<std::string> names = split(spellings, ' ');
    for (const std::string& name : names) {
      if (lower_case(name) == lower_case(trim(unit))) return scale;
    }
    suggested.push_back(names.front());
  }
  throw unknown_name("unit", unit, suggested);
}

double parse_quantity(std::string_view text, const Units& units, Scale bare = {}) {
  std::string_view digits = trim(text);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  double number = 0;
  const char* const end = std::to_address(digits.end());
  const auto [stop, failure] = std::from_chars(std::to_address(digits.begin()), end, number);
  if (failure != std::errc{} || !std::isfinite(number)) throw Error("'{}' is not a number", text);
  if (number < 0) throw Error("'{}' is negative", text);
  const std::string_view unit = trim({stop, end});
  if (unit.starts_with(','))
    throw Error("'{}' has a comma; write a decimal point or nothing", text);
  const Scale scale = unit.empty() ? bare : find_unit(unit, units);
  return number * scale.times / scale.over;
}

/// Doubles hold every whole number up to 2^53.
std::uint64_t to_integer(double value, std::string_view text) {
  if (value >= 0x1p53) throw Error("'{}' is too large", text);
  return static_cast<std::uint64_t>(std::round(value));
}

std::string three_figures(double value, std::string_view unit) {
  const int decimals = (value < 99.95 ? 1 : 0) + (value < 9.995 ? 1 : 0);
  return fmt::format("{:.{}f} {}", value, decimals, unit);
}

}  // namespace

double degrees_per(std::string_view unit) {
  const Scale scale = find_unit(unit, angle_units());
  return scale.times / scale.over;
}

double parse_angle(std::string_view text) {
  return parse_quantity(text, angle_units(), {.over = 3600});
}

double parse_duration(std::string_view text) {
  static const Units units{{"s sec secs second seconds", {}},
                           {"ms", {.over = 1000}},
                           {"m min mins minute minutes", {.times = 60}},
                           {"h hr hour hours", {.times = 3600}}};
  return parse_quantity(text, units);
}

std::uint64_t parse_size(std::string_view text) {
  static const Units units{{"B", {}},
                           {"K KB KiB", {.times = 0x1p10}},
                           {"M MB MiB", {.times = 0x1p20}},
                           {"G GB GiB", {.times = 0x1p30}},
                           {"T TB TiB", {.times = 0x1p40}}};
  return to_integer(parse_quantity(text, units), text);
}

std::uint64_t parse_count(std::string_view text) {
  static const Units units{{"k", {.times = 1e3}}, {"M", {.times = 1e6}}, {"G", {.times = 1e9}}};
  const double value = parse_quantity(text, units);
  if (std::abs(value - std::round(value)) > 1e-15 * value) {
    throw Error("'{}' is not a whole number", text);
  }
  return to_integer(value, text);
}

double parse_fraction(std::string_view text) {
  return parse_quantity(text, {{"%", {.over = 100}}});
}

std::string format_duration(double seconds) {
  if (seconds == 0) return "0";
  if (seconds < 0.9995e-6) return three_figures(seconds * 1e9, "ns");
  if (seconds < 0.9995e-3) return three_figures(seconds * 1e6, "us");
  if (seconds < 0.9995) return three_figures(seconds * 1e3, "ms");
  if (seconds < 120) return three_figures(seconds, "s");
  if (seconds < 7200) return three_figures(seconds / 60, "min");
  return three_figures(seconds / 3600, "h");
}

std::string format_bytes(double bytes) {
  if (bytes < 999.5e3) return three_figures(bytes / 1e3, "kB");
  if (bytes < 999.5e6) return three_figures(bytes / 1e6, "MB");
  return three_figures(bytes / 1e9, "GB");
}

}  // namespace skytune
