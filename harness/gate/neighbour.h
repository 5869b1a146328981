#pragma once

#include <thread>
#include <vector>

namespace skytune {

/// While it lives, a thread for each core sweeps memory in bursts of 10 ms to 2 s, about a third of
/// the time, as another job on a shared CI machine would.
class NoisyNeighbour {
 public:
  NoisyNeighbour();

 private:
  std::vector<std::jthread> threads_;
};

}  // namespace skytune
