#pragma once

#include <gtest/gtest.h>

#include "kernels/match/knobs.h"
#include "tests/support/skies.h"

namespace skytune::test {

inline constexpr std::array all_modes{Find::all, Find::best, Find::best1, Find::best2,
                                      Find::mutual};
inline constexpr double arcsec = 1.0 / 3600;

/// Every distinct combination of the knob table's choices, so a new variant is tested unasked.
const std::vector<KnobValues>& variants();
KnobValues with_random_execution(KnobValues knobs, Random& random);

testing::AssertionResult same_pairs(const Matches& found,
                                    const std::vector<ExpectedPair>& expected);

}  // namespace skytune::test
