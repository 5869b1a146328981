#include "harness/config/config.h"

#include <set>

#include "core/units.h"
#include "harness/config/placeholders.h"
#include "kernels/match/knobs.h"
#include "tests/support/checks.h"

namespace skytune::test {
namespace {

/// The knobs of the crossmatch, and one option.
class Match : public Workload {
 public:
  std::string name() const override { return "match"; }
  std::string summary() const override { return ""; }
  const KnobSpace& knobs() const override { return match_knobs(); }
  std::vector<Option> options() const override {
    return {{.name = "radius", .check = parse_angle}};
  }
  void check(const Arguments& arguments) const override {
    if (arguments.given("radius").empty()) throw Error("--radius is required");
  }
  void run(const Arguments& /*arguments*/, const KnobValues& /*knobs*/,
           const std::filesystem::path& /*answer*/) const override {}
};

const Match match;

using Texts = std::vector<std::string>;

class ConfigFile : public WithFolder {
 protected:
  Config read(const std::string& text, const ConfigOverrides& overrides = {}) const {
    Program program;
    program.workloads = {&match};
    return read_config(program, write("c.toml", text), overrides);
  }
  Texts values_of(const std::string& range) const {
    return read("command = ['x', '{a}']\n[knobs]\na = " + range).space.knobs()[0].values;
  }
  testing::AssertionResult refuses(const std::string& text, const std::string& message) const {
    return fails_with(message, [&] { read(text); });
  }
};

const std::string match_config =
    "workload = 'match'\n[problem]\ninputs = ['a', 'b']\nradius = 1\n[knobs]\n";

TEST_F(ConfigFile, TakesListsAndRanges) {
  EXPECT_EQ(values_of("['x', 2, 0.5, true, 2]"), (Texts{"x", "2", "0.5", "true"}));
  EXPECT_EQ(values_of("{from = 1, to = 8, step = 3}"), (Texts{"1", "4", "7"}));
  EXPECT_EQ(values_of("{from = 0.1, to = 0.3, step = 0.1}"), (Texts{"0.1", "0.2", "0.3"}));
  EXPECT_EQ(values_of("{from = '1k', to = '8k', times = 2}"),
            (Texts{"1000", "2000", "4000", "8000"}));
  EXPECT_EQ(values_of("{from = 1, to = 5, times = 1.5}"), (Texts{"1", "2", "3", "5"}));
}

TEST_F(ConfigFile, CollapsesInactiveKnobs) {
  const Config config = read(match_config + "index = ['hash', 'sorted']\npixelizer = '*'");
  EXPECT_EQ(config.space.listed(),
            (std::vector<KnobValues>{{{"index", "hash"}, {"pixelizer", "scalar"}},
                                     {{"index", "hash"}, {"pixelizer", "simd"}},
                                     {{"index", "sorted"}}}));
  EXPECT_EQ(config.space.baseline(), (KnobValues{{"index", "sorted"}}));
  EXPECT_EQ(read("command = ['x', '{a}', '{b}']\n[knobs]\na = [0, 1]\nb = [1, 2, 3]\n[active]\nb = "
                 "'a > 0'")
                .space.listed()
                .size(),
            4);
}

TEST_F(ConfigFile, AppliesConstraintsAndOverrides) {
  const std::string text = "constraints = [\"index != 'tree' or threads == 1\", 'threads < 4']\n" +
                           match_config + "index = '*'\nthreads = [1, 2, 4]";
  EXPECT_EQ(read(text).space.listed().size(), 5);
  EXPECT_EQ(read(text, {.sets = {"index=hash", "Distance=libm, chord"}}).space.listed().size(), 4);
  EXPECT_FALSE(read(text, {.sets = {"index=hash"}}).space.baseline());
}

TEST_F(ConfigFile, ShardsShareOnlyTheDefaultAndCoverEverything) {
  const Space whole = read(match_config + "index = '*'\ndistance = '*'").space;
  std::multiset<KnobValues> all;
  for (std::size_t index = 0; index < 4; ++index) {
    Space shard = whole;
    shard.keep_shard(index, 4);
    all.insert(shard.listed().begin(), shard.listed().end());
  }
  for (const KnobValues& config : whole.listed())
    EXPECT_EQ(all.count(config), config == whole.baseline() ? 4 : 1);
}

TEST_F(ConfigFile, ErrorsNameTheFileLineAndKey) {
  EXPECT_TRUE(refuses(match_config + "indx = ['tree']",
                      "c.toml:6: knobs.indx: unknown knob 'indx'; did you mean 'index'?"));
  EXPECT_TRUE(refuses(match_config + "threads = [0]",
                      "c.toml:6: knobs.threads: knob threads: 0 is outside"));
  EXPECT_TRUE(refuses(match_config + "threads = []", "c.toml:6: knobs.threads: has no values"));
  EXPECT_TRUE(refuses(match_config + "threads = {from = 1, to = 1e9}", "over 10,000 values"));
  EXPECT_TRUE(
      refuses(match_config + "threads = {from = 1, to = 2, step = 0}", "'step' must be above 0"));
  EXPECT_TRUE(refuses("workload = 'match'\n[problem]\nradios = 1",
                      "c.toml:3: problem.radios: unknown key 'radios'; did you mean 'radius'?"));
  EXPECT_TRUE(refuses("workload = 'match'\n[problem]\nradius = -1",
                      "c.toml:3: problem.radius: '-1' is negative"));
  EXPECT_TRUE(refuses("workload = 'match'\n[problem]\ninputs = ['a', 'b']",
                      "c.toml:2: problem: --radius is required"));
  EXPECT_TRUE(refuses("workload = 'mach'",
                      "c.toml:1: workload: unknown workload 'mach'; did you mean 'match'?"));
  EXPECT_TRUE(refuses("command = 'ls -l'", "c.toml:1: command: must be a list of arguments"));
  EXPECT_TRUE(refuses("command = ['x', '{thread}']\n[knobs]\nthreads = 1",
                      "unknown placeholder 'thread'; did you mean 'threads'?"));
  EXPECT_TRUE(
      refuses("command = ['x']\n[knobs]\nthreads = 1", "c.toml:3: knobs.threads: has no effect"));
  EXPECT_TRUE(
      refuses("command = ['x']\ntimeout = 'soon'", "c.toml:2: timeout: 'soon' is not a number"));
  EXPECT_TRUE(refuses("constraints = 'threads > 9'\n" + match_config + "threads = 1",
                      "c.toml:1: constraints: the constraints leave no"));
  EXPECT_TRUE(refuses("\ncommand = [", "c.toml:2: not valid TOML"));
  EXPECT_TRUE(refuses("", "give either"));
}

TEST(Conditions, FollowTheUsualPrecedence) {
  const KnobDomains domains{{"n", {"4"}}, {"mode", {"a", "b"}}, {"order", {"true"}}};
  const KnobValues knobs{{"n", "4"}, {"mode", "a"}, {"order", "true"}};
  for (const char* text : {"1 + 2 * n == 9", "(1 + 2) * n == 12", "n - 1 - 1 == 2",
                           "n % 3 == 1 && n / 8 >= 0.5", "n == 4.0", "n > -1", "order == true",
                           "mode == 'b' and n < 0 or n < 5", "not mode == \"b\"", "!(n != 4)"}) {
    EXPECT_TRUE(parse_condition(text, domains)(knobs)) << text;
    EXPECT_FALSE(parse_condition(fmt::format("not ({})", text), domains)(knobs)) << text;
  }
  const Choices<std::string> mistakes{{"n = 4", "write =="},
                                      {"n", "expected a comparison"},
                                      {"mode == b", "in quotes"},
                                      {"mode == 'c'", "unknown value 'c'"},
                                      {"mode < 3", "mode is not a number"},
                                      {"m0de == 'a'", "did you mean 'mode'"},
                                      {"(n < 1", "not closed"},
                                      {"n <", "ends too soon"},
                                      {"n < 1 2", "cannot understand '2'"},
                                      {std::string(2000, '('), "at most 1000"}};
  for (const auto& mistake : mistakes)
    EXPECT_TRUE(fails_with(mistake.second, [&] { parse_condition(mistake.first, domains); }))
        << mistake.first;
}

TEST(Placeholders, AreFilledOnceAndLeaveOtherBracesAlone) {
  EXPECT_EQ(fill("{a}-{{a}} {print $1} {} {\"k\": {b}}", {{"a", "{b}"}, {"b", "2"}}),
            "{b}-{a} {print $1} {} {\"k\": 2}");
}

}  // namespace
}  // namespace skytune::test
