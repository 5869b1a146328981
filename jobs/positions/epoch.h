#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/buffer.h"
#include "core/parallel.h"
#include "io/table.h"

namespace skytune {

// Epochs are Julian years. Time scales are not told apart: a minute moves no star by a
// microarcsecond.

/// From "2016", "J2016.0", "B1950", "2016-01-01T12:00:00", "JD2457389" or "MJD57388.5". A bare
/// number is a year from 1000 to 3000, an MJD from 15,000 to 100,000, and a JD from 2.3 to 2.6
/// million.
std::optional<double> to_epoch(std::string_view text);
/// The same, or an Error.
double parse_epoch(const std::string& text);

/// A column of any of those, or of timestamps, with NaN for null. `unit` may be "yr", "jd" or
/// "mjd".
Buffer<double> read_epochs(const Column& column, const std::string& unit,
                           const Execution& execution);

/// Degrees a year in one of `unit`, such as "mas/yr" or "mas.yr**-1".
double degrees_a_year_per(const std::string& unit);

}  // namespace skytune
