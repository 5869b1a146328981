#pragma once

// The process counts the bytes in its large Buffers, and those that are charged to it.

#include <atomic>
#include <cstddef>
#include <new>

#include "core/error.h"

namespace skytune {

/// Work has no room in memory, and may still fit if it is done a part at a time. It is no Error,
/// which would be taken for a fault of the input on its way up.
struct MemoryOutgrown : std::bad_alloc {
  MemoryOutgrown(Error why, double bytes) : error(std::move(why)), wanted_bytes(bytes) {}
  const char* what() const noexcept override { return error.what(); }

  Error error;
  /// What it would take, or less if that is not known.
  double wanted_bytes;
};

/// While it lives, a rise in the count of over `bytes` throws MemoryOutgrown, on any thread.
class MemoryCap {
 public:
  explicit MemoryCap(std::size_t bytes);
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap();

 private:
  std::size_t ceiling_;
};

/// Returns the room that is left under the lowest cap.
std::size_t charge_memory(std::size_t bytes);
void refund_memory(std::size_t bytes);

/// For memory that is not in Buffers. Any threads may add to it, and it is refunded at its end.
class MemoryCharge {
 public:
  explicit MemoryCharge(std::size_t bytes = 0) { add(bytes); }
  MemoryCharge(const MemoryCharge&) = delete;
  MemoryCharge& operator=(const MemoryCharge&) = delete;
  ~MemoryCharge() { refund_memory(bytes_); }

  void add(std::size_t bytes) {
    charge_memory(bytes);
    bytes_ += bytes;
  }

 private:
  std::atomic<std::size_t> bytes_ = 0;
};

}  // namespace skytune
