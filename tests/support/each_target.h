#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace skytune::test {

/// Calls `check` with the kernels held to each instruction set that this CPU has, in turn.
template <class Check>
void for_each_target(const Check& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace skytune::test
