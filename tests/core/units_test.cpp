#include "core/units.h"

#include "core/text.h"
#include "tests/support/checks.h"

namespace skytune::test {
namespace {

TEST(Units, AreParsed) {
  EXPECT_EQ(parse_angle("3600"), 1);
  EXPECT_EQ(parse_angle("0.5deg"), 0.5);
  EXPECT_EQ(parse_angle(" 60 ArcMin "), 1);
  EXPECT_EQ(parse_angle("1000mas"), parse_angle("1arcsec"));
  EXPECT_EQ(parse_duration("5m"), 300);
  EXPECT_EQ(parse_duration("40ms"), 0.04);
  EXPECT_EQ(parse_size("512M"), 512U << 20);
  EXPECT_EQ(parse_count("1.1M"), 1'100'000);
  EXPECT_EQ(parse_count("1e6"), 1'000'000);
  EXPECT_EQ(parse_fraction("5%"), 0.05);
}

TEST(Units, MistakesAreNamed) {
  EXPECT_TRUE(fails_with("is negative", [] { parse_angle("-1arcsec"); }));
  EXPECT_TRUE(fails_with("did you mean 'arcsec'", [] { parse_angle("1arcsek"); }));
  EXPECT_TRUE(fails_with("comma", [] { parse_angle("1,5"); }));
  EXPECT_TRUE(fails_with("not a number", [] { parse_angle("nan"); }));
  EXPECT_TRUE(fails_with("not a number", [] { parse_angle(""); }));
  EXPECT_TRUE(fails_with("whole", [] { parse_count("1.5"); }));
  EXPECT_TRUE(fails_with("too large", [] { parse_count("1e30"); }));
}

TEST(Units, AreFormattedToThreeFigures) {
  EXPECT_EQ(format_duration(0.04123), "41.2 ms");
  EXPECT_EQ(format_duration(0.9999), "1.00 s");
  EXPECT_EQ(format_bytes(98e6), "98.0 MB");
  EXPECT_EQ(counted(1234567, "row"), "1,234,567 rows");
}

}  // namespace
}  // namespace skytune::test
