#include "core/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <new>
#include <span>
#include <vector>

#include "core/memory_cap.h"

namespace skytune {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;
/// Pages move in stretches of this size from a block's start, so that none spans two mappings.
constexpr std::size_t stretch = 4 * huge_page;

/// Rounding up lets the tail be a huge page too.
std::size_t in_huge_pages(std::size_t bytes) {
  return (bytes + huge_page - 1) / huge_page * huge_page;
}

/// What a block counts for under a MemoryCap. Small ones are not worth the shared counter.
std::size_t counted_bytes(std::size_t bytes) {
  if (bytes >= huge_page / 2) return in_huge_pages(bytes);
  return bytes >= 16384 ? bytes : 0;
}

bool is_mapped_directly(std::size_t bytes) {
  // The heap profiler sees only malloc.
  static const bool is_profiled = std::getenv("HEAPPROFILE") != nullptr;
  return bytes >= stretch && !is_profiled;
}

char* map_aligned(std::size_t bytes) {
  void* const mapped =
      mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(mapped) % huge_page;
  char* const start = static_cast<char*>(mapped) + skipped;
  if (skipped > 0) munmap(mapped, skipped);
  munmap(start + bytes, huge_page - skipped);
  madvise(start, bytes, MADV_HUGEPAGE);
  return start;
}

bool is_resident(char* page) {
  unsigned char state = 0;
  return mincore(page, 1, &state) == 0 && (state & 1) != 0;
}

/// Released stretches that still have their pages.
struct Spares {
  std::mutex mutex;
  std::vector<char*> stretches;
  int scopes = 0;

  void move_into(std::span<char> block) {
    const std::scoped_lock lock(mutex);
    for (; block.size() >= stretch && !stretches.empty(); block = block.subspan(stretch)) {
      if (mremap(stretches.back(), stretch, stretch, MREMAP_MAYMOVE | MREMAP_FIXED, block.data()) ==
          MAP_FAILED)
        throw std::bad_alloc();
      stretches.pop_back();
    }
  }

  void keep_at_most(std::size_t bytes) {
    const std::scoped_lock lock(mutex);
    for (; stretches.size() * stretch > bytes; stretches.pop_back())
      munmap(stretches.back(), stretch);
  }

  /// Returns what it has not taken.
  std::span<char> take_from(std::span<char> block) {
    // Each stretch that is moved may become a mapping, and Linux allows a process 65,530.
    constexpr std::size_t longest_block = 2048 * stretch;
    const std::scoped_lock lock(mutex);
    if (scopes == 0 || block.size() > longest_block) return block;
    // The end of a block may never have been touched.
    std::size_t count = block.size() / stretch;
    while (count > 0 && !is_resident(&block[count * stretch - huge_page])) --count;
    for (std::size_t i = count; i-- > 0;) stretches.push_back(&block[i * stretch]);
    return block.subspan(count * stretch);
  }
};

constinit Spares spares;

void* allocate(std::size_t bytes) {
  if (is_mapped_directly(bytes)) {
    const std::span block(map_aligned(in_huge_pages(bytes)), in_huge_pages(bytes));
    spares.move_into(block);
    return block.data();
  }
  const bool huge = bytes >= huge_page / 2;
  if (huge) bytes = in_huge_pages(bytes);
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? huge_page : 64, std::max<std::size_t>(bytes, 1)) != 0) {
    throw std::bad_alloc();
  }
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

}  // namespace

void* allocate_untouched(std::size_t bytes) {
  const std::size_t counted = counted_bytes(bytes);
  if (counted == 0) return allocate(bytes);
  const std::size_t room = charge_memory(counted);
  try {
    void* const memory = allocate(bytes);
    spares.keep_at_most(room);
    return memory;
  } catch (const std::bad_alloc&) {
    refund_memory(counted);
    throw;
  }
}

void release_memory(void* memory, std::size_t bytes) {
  if (const std::size_t counted = counted_bytes(bytes)) refund_memory(counted);
  if (!is_mapped_directly(bytes)) {
    std::free(memory);
    return;
  }
  const std::span rest = spares.take_from({static_cast<char*>(memory), in_huge_pages(bytes)});
  if (!rest.empty()) munmap(rest.data(), rest.size());
}

PageReuse::PageReuse() {
  const std::scoped_lock lock(spares.mutex);
  ++spares.scopes;
}

PageReuse::~PageReuse() {
  const std::scoped_lock lock(spares.mutex);
  if (--spares.scopes > 0) return;
  // Each call interrupts every thread, so neighbours go together.
  std::vector<char*>& starts = spares.stretches;
  std::ranges::sort(starts);
  for (std::size_t begin = 0, end = 1; begin < starts.size(); begin = end++) {
    while (end < starts.size() && starts[end] == starts[end - 1] + stretch) ++end;
    munmap(starts[begin], (end - begin) * stretch);
  }
  spares.stretches.clear();
}

}  // namespace skytune
