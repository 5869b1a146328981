#include <random>

#include "core/input_file.h"
#include "tests/io/exercise.h"
#include "tests/support/checks.h"

namespace skytune::test {
namespace {

const std::filesystem::path corpus = SKYTUNE_CORPUS;

class Damage : public WithFolder, public testing::WithParamInterface<const char*> {};

TEST_P(Damage, GivesAnErrorOrAValidTable) {
  TableOutput output({.path = path("whole"), .format = GetParam()});
  output.write(*open_tables({corpus / "seed.ecsv"}), {});
  output.commit();
  const std::string whole = InputFile(path("whole")).text();
  ASSERT_TRUE(exercise(whole));

  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 150; ++trial) {
    std::string damaged = whole;
    for (int change = 0; change < 3; ++change) {
      std::size_t at = random() % damaged.size();
      while (damaged[at] == ' ' || damaged[at] == '\0') at = random() % damaged.size();
      damaged[at] = "019-*AP<>\"',\n\xff"[random() % 14];
    }
    refused += exercise(damaged) ? 0 : 1;
  }
  EXPECT_GT(refused, 20);
}

INSTANTIATE_TEST_SUITE_P(Formats, Damage,
                         testing::Values("fits", "votable", "votable-binary", "votable-tabledata",
                                         "ecsv", "csv", "csv.gz"));

TEST(Fuzzing, EverySeedAndFindingPasses) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(corpus)) {
    EXPECT_NO_THROW(exercise(InputFile(entry.path()).text())) << entry.path();
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace skytune::test
