#include <gtest/gtest.h>

#include "harness/profile/profile_files.h"

namespace skytune {
namespace {

TEST(Stacks, GiveSelfAndTotalCostsAndDifferences) {
  const Stacks before{{{"main", "f", "f"}, 3}, {{"main", "f", "g"}, 2}, {{"main"}, 1}};
  const std::vector<FunctionCost> costs = hottest(before, 2);
  ASSERT_EQ(costs.size(), 2);
  EXPECT_EQ(std::tuple(costs[0].name, costs[0].self, costs[0].total), std::tuple("f", 3, 5));
  EXPECT_EQ(largest_changes(before, {{{"main", "f"}, 3}, {{"main", "h"}, 9}}, 1)[0].name, "h");
  EXPECT_EQ(folded(before, 10), "main 10\nmain;f;f 30\nmain;f;g 20\n");
}

TEST(Stacks, InlinedCostsBelongToTheFunctionThatHoldsThem) {
  const FunctionCost cost =
      hottest({{{"f", "g (inlined)", "h (inlined)"}, 2}, {{"f", "g (inlined)"}, 2}, {{"f"}, 1}}, 9)
          .at(0);
  EXPECT_EQ(std::tuple(cost.name, cost.mostly_in, cost.self), std::tuple("f", "g", 5));
}

TEST(Stacks, NamesAreShortened) {
  EXPECT_EQ(
      short_function_name(
          "void a::(anonymous namespace)::f<std::pair<int, int> >(int, char const*) [clone .cold]"),
      "a::f");
  EXPECT_EQ(
      short_function_name("a::f(int)::{lambda(a::B const&)#1}::operator()(a::B const&) const"),
      "a::f::{lambda#1}");
  EXPECT_EQ(short_function_name("bool a::operator< <int>(int, int)"), "a::operator<");
  EXPECT_EQ(
      short_function_name("std::_Function_handler<void (a::B const&), a::f(int)::{lambda(a::B "
                          "const&)#2}>::_M_invoke(std::_Any_data const&)"),
      "a::f::{lambda#2}");
  EXPECT_EQ(short_function_name("operator new(unsigned long)"), "operator new");
}

TEST(Amdahl, RecoversTheSerialFraction) {
  const Amdahl law = Amdahl::fitted_to({{1, 10}, {2, 6}, {4, 4}});
  EXPECT_NEAR(law.serial_fraction, 0.2, 1e-12);
  EXPECT_NEAR(law.speedup(16), 4, 1e-12);
  EXPECT_EQ(Amdahl::fitted_to({{1, 1}, {2, 3}}).serial_fraction, 1);
}

TEST(StageShares, SplitThreadTimeIntoWorkingBlockedAndIdle) {
  const StageShares shares({.wall_s = 10, .cpu_s = 8, .busy_s = 12}, 2);
  EXPECT_EQ(std::tuple(shares.working_s, shares.blocked_s, shares.idle_s), std::tuple(8, 4, 8));
}

}  // namespace
}  // namespace skytune
