#include "core/knob_table.h"

#include "tests/support/checks.h"

namespace skytune::test {
namespace {

struct Tuning : Execution {
  int colour = 2;
};

const KnobTable<Tuning> table([](KnobTable<Tuning>& knobs) {
  knobs.choice("colour", &Tuning::colour, "", {{"red", 1}, {"green", 2}}).execution();
});

TEST(KnobTable, TakesDefaultsFromTheStructAndSetsItsMembers) {
  EXPECT_EQ(table.defaults().at("colour"), "green");
  EXPECT_EQ(table.plainest().at("colour"), "red");
  const Tuning tuning = table.tuning({{"Colour", "RED"}, {"block_rows", "2k"}, {"runtime", "tbb"}});
  EXPECT_EQ(tuning.colour, 1);
  EXPECT_EQ(tuning.block_rows, 2000);
  EXPECT_EQ(tuning.runtime, Runtime::tbb);
}

TEST(KnobTable, DropsInactiveKnobsAndRefusesBadOnes) {
  EXPECT_EQ(table.active({{"runtime", "serial"}, {"threads", "1"}}),
            table.active({{"runtime", "serial"}, {"threads", "9"}}));
  EXPECT_NE(table.active({{"threads", "1"}}), table.active({{"threads", "9"}}));
  EXPECT_TRUE(fails_with("did you mean 'colour'", [] { table.tuning({{"color", "red"}}); }));
  EXPECT_TRUE(fails_with("choose from red, green", [] { table.tuning({{"colour", "magenta"}}); }));
  EXPECT_TRUE(fails_with("outside 1 to 4096", [] { table.tuning({{"threads", "0"}}); }));
}

}  // namespace
}  // namespace skytune::test
