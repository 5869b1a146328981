#pragma once

#include <filesystem>

#include "harness/profile/stacks.h"

namespace skytune {

/// Adds the samples of a gperftools CPU profile, one unit each. An unfinished file adds nothing.
void add_cpu_profile(const std::filesystem::path& file, Stacks& stacks);

/// Bytes that were in use when a gperftools heap profile was written.
double heap_bytes_in_use(const std::filesystem::path& file);

struct HeapStacks {
  Stacks in_use;
  /// Since the start, whether freed or not.
  Stacks allocated;
};

HeapStacks read_heap_profile(const std::filesystem::path& file);

}  // namespace skytune
