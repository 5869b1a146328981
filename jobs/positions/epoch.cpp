#include "jobs/positions/epoch.h"

#include <arrow/array/array_binary.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>

#include "core/text.h"
#include "core/units.h"
#include "io/source.h"
#include "jobs/positions/degrees.h"
#include "kernels/select.h"

namespace skytune {
namespace {

/// For a value that is there but is no epoch. Null is NaN.
constexpr double unreadable = HUGE_VAL;

using Scale = double (*)(double);

double from_year(double year) { return year; }
double from_mjd(double mjd) { return 2000 + (mjd - 51544.5) / 365.25; }
double from_jd(double jd) { return from_mjd(jd - 2400000.5); }
/// As ERFA's epb2jd.
double from_besselian(double year) { return from_mjd(15019.81352 + (year - 1900) * 365.242198781); }

double from_size(double number) {
  if (std::isnan(number) || (number >= 1000 && number <= 3000)) return number;
  if (number >= 15'000 && number <= 100'000) return from_mjd(number);
  return number >= 2.3e6 && number <= 2.6e6 ? from_jd(number) : unreadable;
}

/// YYYY-MM-DD, then perhaps hours, minutes and seconds. Any time zone is ignored.
std::optional<double> from_date(std::string_view text) {
  std::array<double, 6> fields{};
  std::size_t count = 0;
  for (const std::string_view marks : {"-/", "-/", "Tt ", ":", ":", ""}) {
    const auto [stop, failure] =
        std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), fields[count],
                        std::chars_format::fixed);
    const bool is_in_range = fields[count] >= 0 && fields[count] < (count == 0 ? 3000 : 62);
    if (failure != std::errc{} || !is_in_range) return std::nullopt;
    ++count;
    text = {stop, std::to_address(text.end())};
    if (text.empty() || marks.find(text.front()) == std::string_view::npos) break;
    text.remove_prefix(1);
  }
  const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(fields[0])),
                                         std::chrono::month(static_cast<unsigned>(fields[1])),
                                         std::chrono::day(static_cast<unsigned>(fields[2])));
  if (count < 3 || fields[0] < 1000 || !date.ok() || (count == 3 && !text.empty()))
    return std::nullopt;
  constexpr double mjd_of_1970 = 40587;
  return from_mjd(mjd_of_1970 +
                  static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) +
                  (fields[3] + (fields[4] + fields[5] / 60) / 60) / 24);
}

}  // namespace

std::optional<double> to_epoch(std::string_view text) {
  text = trim(text);
  if (const std::optional<double> date = from_date(text)) return date;
  static const Choices<Scale> prefixes{
      {"mjd", from_mjd}, {"jd", from_jd}, {"j", from_size}, {"b", from_besselian}, {"", from_size}};
  for (const auto& [prefix, scale] : prefixes) {
    if (lower_case(text.substr(0, prefix.size())) != prefix) continue;
    const double epoch = scale(to_number(trim(text.substr(prefix.size()))).value_or(NAN));
    if (std::isfinite(epoch)) return epoch;
  }
  return std::nullopt;
}

double parse_epoch(const std::string& text) {
  if (const std::optional<double> epoch = to_epoch(text)) return *epoch;
  throw Error("'{}' is not a year, a date, a JD or an MJD", text);
}

Buffer<double> read_epochs(const Column& column, const std::string& unit,
                           const Execution& execution) {
  Buffer<double> epochs;
  if (is_number(*column->type)) {
    const std::map<std::string, Scale> scales{{"yr", from_year},
                                              {"a", from_year},
                                              {"year", from_year},
                                              {"jd", from_jd},
                                              {"mjd", from_mjd}};
    const Scale scale = scales.contains(lower_case(unit)) ? scales.at(lower_case(unit)) : from_size;
    const Buffer<double> numbers = read_numbers(column, 1, execution);
    epochs = tabulate(execution, numbers.size(), [&](std::size_t row) {
      // A unit of years is also put on times since some other epoch.
      const double epoch = scale(numbers[row]);
      return epoch < 1000 || epoch > 3000 ? unreadable : epoch;
    });
  } else {
    const arrow::LargeStringArray texts(cast(column, arrow::large_utf8()));
    epochs = tabulate(execution, rows_of(*column), [&](std::size_t row) -> double {
      const auto place = static_cast<std::int64_t>(row);
      return texts.IsNull(place) || trim(texts.GetView(place)).empty()
                 ? NAN
                 : to_epoch(texts.GetView(place)).value_or(unreadable);
    });
  }
  if (const double* const bad = std::ranges::find(epochs, unreadable); bad != epochs.end()) {
    const arrow::LargeStringArray cell(
        cast(column->Slice(bad - epochs.begin(), 1), arrow::large_utf8()));
    throw RowError(static_cast<std::size_t>(bad - epochs.begin()), "",
                   "holds {:?}, which is not a year, an ISO date, a JD or an MJD", cell.GetView(0));
  }
  return epochs;
}

double degrees_a_year_per(const std::string& unit) {
  const std::size_t end = std::min(unit.find_first_of("/. "), unit.size());
  std::string time = lower_case(unit.substr(end));
  std::erase_if(time, [](char letter) {
    return std::string_view(". *^()").find(letter) != std::string_view::npos;
  });
  for (const std::string year : {"yr", "a", "year", "y"}) {
    if (time == "/" + year || time == year + "-1") return degrees_per(unit.substr(0, end));
  }
  throw Error("'{}' is not an angle a year, such as mas/yr", unit);
}

}  // namespace skytune
