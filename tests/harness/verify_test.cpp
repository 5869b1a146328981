#include "harness/measure/verify.h"

#include "tests/support/checks.h"

namespace skytune::test {
namespace {

class Verify : public WithFolder {
 protected:
  std::string difference(const std::string& expected, const std::string& actual, Comparison how,
                         double tolerance = 0) const {
    return file_difference(write("expected", expected), write("actual", actual), how, tolerance, {})
        .value_or("same");
  }
};

TEST_F(Verify, Bytes) {
  EXPECT_EQ(difference("abc", "abc", Comparison::automatic), "same");
  EXPECT_EQ(difference("abc", "abd", Comparison::automatic), "byte 3 differs");
  EXPECT_EQ(difference("abc", "ab", Comparison::bytes), "2 bytes, expected 3");
  EXPECT_EQ(difference("abc", "x", Comparison::none), "same");
}

TEST_F(Verify, NumbersAllowRoundingInFloatsAlone) {
  EXPECT_EQ(difference("x=1.0, 2e3\n", "x=1,2000.0\r\n", Comparison::numbers), "same");
  EXPECT_EQ(difference("a\n1.000", "a\n1.001", Comparison::automatic, 0.01), "same");
  EXPECT_EQ(difference("a\n1.000", "a\n1.1", Comparison::numbers, 0.01),
            R"(line 2 has "1.1", expected "1.000")");
  EXPECT_NE(difference("9007199254740993", "9007199254740992", Comparison::numbers, 0.01), "same");
  EXPECT_NE(difference("1\n2\n", "1\n", Comparison::numbers), "same");
  EXPECT_NE(difference("1\n", "1\n2\n", Comparison::numbers), "same");
  EXPECT_NE(difference("1.0", "nan", Comparison::numbers, 1), "same");
}

TEST_F(Verify, LinesMayComeInAnyOrder) {
  EXPECT_EQ(difference("a\nb\n", "b\na\n", Comparison::lines), "same");
  EXPECT_EQ(difference("a\nb\n", "b\n", Comparison::lines), R"(the line "a" is missing)");
  EXPECT_EQ(difference("a\n", "a\na\n", Comparison::lines), R"(the line "a" is extra)");
}

}  // namespace
}  // namespace skytune::test
