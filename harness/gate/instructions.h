#pragma once

#include <sched.h>

#include <filesystem>

#include "harness/measure/bench.h"

namespace skytune {

/// An Error unless valgrind is on PATH.
void require_valgrind();

/// The same run, made once, under valgrind. Each of its processes leaves a count in `folder`.
RunOptions under_valgrind(RunOptions options, const std::filesystem::path& folder);

double instructions_counted_in(const std::filesystem::path& folder);

/// While it lives, new children see one CPU, and so size their thread pools at one. Counts are
/// repeatable only then.
class OneCore {
 public:
  OneCore();
  OneCore(const OneCore&) = delete;
  OneCore& operator=(const OneCore&) = delete;
  ~OneCore();

 private:
  cpu_set_t before_{};
};

}  // namespace skytune
