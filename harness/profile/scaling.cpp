#include "harness/profile/scaling.h"

#include <algorithm>

namespace skytune {

Amdahl Amdahl::fitted_to(const std::vector<ThreadTime>& times) {
  // time / one_thread - 1/n = serial * (1 - 1/n), a line through the origin.
  const double one_thread_s = times.front().seconds;
  double products = 0;
  double squares = 0;
  for (const ThreadTime& time : times) {
    const double ideal = 1 / static_cast<double>(time.threads);
    products += (1 - ideal) * (time.seconds / one_thread_s - ideal);
    squares += (1 - ideal) * (1 - ideal);
  }
  return {.one_thread_s = one_thread_s,
          .serial_fraction = std::clamp(products / squares, 0.0, 1.0)};
}

double Amdahl::speedup(std::size_t threads) const {
  return 1 / (serial_fraction + (1 - serial_fraction) / static_cast<double>(threads));
}

std::vector<std::size_t> projected_thread_counts(const std::vector<ThreadTime>& times) {
  const std::size_t most = times.back().threads;
  return {2 * most, 4 * most, 16 * most};
}

}  // namespace skytune
