#include "harness/gate/neighbour.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/resources.h"
#include "core/stages.h"

namespace skytune {
namespace {

void come_and_go(const std::stop_token& stop) {
  std::mt19937_64 random(std::random_device{}());
  std::uniform_real_distribution<double> share;
  std::vector<char> memory(std::size_t{16} << 20);
  while (!stop.stop_requested()) {
    const double spell_s = 0.01 * std::pow(200, share(random));
    const bool is_busy = share(random) < 1.0 / 3;
    for (const Stopwatch watch; watch.seconds() < spell_s && !stop.stop_requested();) {
      if (is_busy) {
        std::ranges::rotate(memory, memory.begin() + 1);
      } else {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
    }
  }
}

}  // namespace

NoisyNeighbour::NoisyNeighbour() {
  for (std::size_t core = 0; core < available_cores(); ++core) threads_.emplace_back(come_and_go);
}

}  // namespace skytune
