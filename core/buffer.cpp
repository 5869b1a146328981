#include "core/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace skytune {

void* allocate_untouched(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool huge = bytes >= huge_page / 2;
  // Rounding up lets the tail be a huge page too.
  if (huge) bytes = (bytes + huge_page - 1) / huge_page * huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? huge_page : 64, std::max<std::size_t>(bytes, 1)) != 0) {
    throw std::bad_alloc();
  }
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

}  // namespace skytune
