// skytune-busy STEPS
//
// The case that calibration measures: two threads that each make STEPS scattered updates of a table
// larger than the second-level cache. Like real work, it feels both a busy core and a busy memory.

#include <cstdint>
#include <cstdlib>
#include <thread>
#include <vector>

namespace {

void work(std::uint64_t steps) {
  std::vector<std::uint64_t> table(std::size_t{1} << 19);
  std::uint64_t state = 1;
  for (std::uint64_t step = 0; step < steps; ++step) {
    state = state * 6364136223846793005 + 1442695040888963407;
    table[state >> 45] += state;
  }
  [[maybe_unused]] const volatile std::uint64_t kept = table[state >> 45];
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const std::uint64_t steps = std::strtoull(arguments[1], nullptr, 10);
  const std::jthread other(work, steps);
  work(steps);
}
