#include "core/memory_cap.h"

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <vector>

namespace skytune {
namespace {

constinit std::atomic<std::size_t> counted = 0;
constinit std::atomic<std::size_t> lowest_ceiling = SIZE_MAX;
constinit std::mutex ceilings_mutex;
constinit std::vector<std::size_t> ceilings;

}  // namespace

MemoryCap::MemoryCap(std::size_t bytes) : ceiling_(counted + bytes) {
  const std::scoped_lock lock(ceilings_mutex);
  ceilings.push_back(ceiling_);
  lowest_ceiling = std::ranges::min(ceilings);
}

MemoryCap::~MemoryCap() {
  const std::scoped_lock lock(ceilings_mutex);
  ceilings.erase(std::ranges::find(ceilings, ceiling_));
  lowest_ceiling = ceilings.empty() ? SIZE_MAX : std::ranges::min(ceilings);
}

std::size_t charge_memory(std::size_t bytes) {
  const std::size_t total = counted += bytes;
  const std::size_t ceiling = lowest_ceiling;
  if (total <= ceiling) return ceiling - total;
  counted -= bytes;
  throw MemoryOutgrown(Error("the job does not fit in memory; raise --memory-limit"), 0);
}

void refund_memory(std::size_t bytes) { counted -= bytes; }

}  // namespace skytune
