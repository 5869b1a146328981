#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace skytune {

/// Cores that this process may use: its CPU affinity, capped by any cgroup quota. At least 1.
std::size_t available_cores();

/// 1, 2, 4, ... and available_cores().
std::vector<std::size_t> doubling_thread_counts();

/// Bytes of memory that this process may use: the machine's, capped by any cgroup limit.
std::uint64_t available_memory();

}  // namespace skytune
