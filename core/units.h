#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace skytune {

// Each parser refuses a negative or non-finite quantity, and takes units in any letter case.

/// Degrees in one of `unit`: "deg", "rad", "arcsec", "mas", "hourangle" and their other spellings.
double degrees_per(std::string_view unit);
/// Degrees, from "1arcsec", "0.5deg" or "200mas". A bare number is arcseconds.
double parse_angle(std::string_view text);
/// Seconds, from "90s", "5m", "2h" or "40ms". A bare number is seconds.
double parse_duration(std::string_view text);
/// Bytes, from "512M" or "2GiB", in powers of 1024.
std::uint64_t parse_size(std::string_view text);
/// A whole number, from "1500", "1e6" or "10M", in powers of 1000.
std::uint64_t parse_count(std::string_view text);
/// From "5%" or "0.05".
double parse_fraction(std::string_view text);

/// Three significant figures: "41.2 ms", "3.10 s", "12.5 min".
std::string format_duration(double seconds);
/// "98.0 MB", in powers of 1000.
std::string format_bytes(double bytes);

}  // namespace skytune
