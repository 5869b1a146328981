#include "jobs/positions/sexagesimal.h"

#include <gtest/gtest.h>

#include <cmath>

namespace skytune {
namespace {

double value_of(std::string_view text) {
  return parse_written_angle(text).value_or(WrittenAngle{.value = NAN}).value;
}

TEST(WrittenAngle, TakesTheUsualSpellings) {
  for (const char* text : {"12:30:36", " +12 30 36.0 ", "12h30m36s", "12d 30' 36\"", "12°30′36″",
                           "12:30.6", "12.51"}) {
    EXPECT_DOUBLE_EQ(value_of(text), 12.51) << text;
  }
  EXPECT_EQ(parse_written_angle("1h2m")->degrees_per_unit, 15);
  EXPECT_FALSE(parse_written_angle("12.5")->is_sexagesimal);
}

TEST(WrittenAngle, KeepsTheSignOfAZeroFirstField) {
  EXPECT_EQ(value_of("-00:30:00"), -0.5);
  EXPECT_EQ(value_of("\u221200 30"), -0.5);
}

TEST(WrittenAngle, RefusesAnythingElse) {
  for (const char* text :
       {"", "M31", "12:61:00", "12:-3:00", "--5", "1:2:3:4", "12.5:30", "12,5"}) {
    EXPECT_FALSE(parse_written_angle(text)) << text;
  }
}

}  // namespace
}  // namespace skytune
