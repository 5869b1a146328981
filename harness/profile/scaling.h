#pragma once

#include <cstddef>
#include <vector>

namespace skytune {

struct ThreadTime {
  std::size_t threads;
  double seconds;
};

/// Amdahl's law: on n threads, a job takes `one_thread_s` times (serial + (1 - serial) / n).
struct Amdahl {
  double one_thread_s = 0;
  /// From 0 to 1. It takes in all that does not scale, memory bandwidth included.
  double serial_fraction = 1;

  /// By least squares. `times` must start with one thread, and have another count too.
  static Amdahl fitted_to(const std::vector<ThreadTime>& times);
  double speedup(std::size_t threads) const;
};

/// Three counts past the last one measured.
std::vector<std::size_t> projected_thread_counts(const std::vector<ThreadTime>& times);

}  // namespace skytune
