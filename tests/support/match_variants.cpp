#include "tests/support/match_variants.h"

#include <set>

namespace skytune::test {

const std::vector<KnobValues>& variants() {
  static const std::vector<KnobValues> distinct = [] {
    std::vector<KnobValues> all{{}};
    for (const Knob& knob : match_knobs().all()) {
      if (knob.choices.empty() || knob.name == "runtime") continue;
      std::vector<KnobValues> longer;
      for (const KnobValues& start : all) {
        for (const std::string& choice : knob.choices)
          longer.emplace_back(start)[knob.name] = choice;
      }
      all = longer;
    }
    std::set<KnobValues> active;
    for (const KnobValues& knobs : all) active.insert(match_knobs().active(knobs));
    return std::vector(active.begin(), active.end());
  }();
  return distinct;
}

KnobValues with_random_execution(KnobValues knobs, Random& random) {
  const std::vector<std::string>& runtimes = match_knobs().find("runtime").choices;
  knobs["runtime"] = runtimes[random() % runtimes.size()];
  knobs["threads"] = random() % 50 == 0 ? "5" : "2";
  knobs["block_rows"] = std::array{"7", "64", "1000", "16384"}[random() % 4];
  return knobs;
}

testing::AssertionResult same_pairs(const Matches& found,
                                    const std::vector<ExpectedPair>& expected) {
  if (found.size() != expected.size())
    return testing::AssertionFailure() << found.size() << " pairs, expected " << expected.size();
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const auto arcseconds = static_cast<double>(expected[i].degrees * 3600);
    // The constant is the rounding of a negative RA as it wraps.
    const double allowed = arcseconds == 0 ? 0 : separation_tolerance * arcseconds + 2e-10;
    if (found.rows1[i] == expected[i].row1 && found.rows2[i] == expected[i].row2 &&
        std::abs(found.separations[i] - arcseconds) <= allowed)
      continue;
    return testing::AssertionFailure() << fmt::format(
               "pair {} is ({}, {}, {}), expected ({}, {}, {})", i, found.rows1[i], found.rows2[i],
               found.separations[i], expected[i].row1, expected[i].row2, arcseconds);
  }
  return testing::AssertionSuccess();
}

}  // namespace skytune::test
