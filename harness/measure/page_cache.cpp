#include "harness/measure/page_cache.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <algorithm>

#include "core/error.h"
#include "core/input_file.h"

namespace skytune {
namespace {

bool is_mapped_page_cached(const InputFile& file, off_t offset) {
  void* const page = mmap(nullptr, 1, PROT_READ, MAP_SHARED, file.descriptor(), offset);
  if (page == MAP_FAILED) return true;
  unsigned char state = 1;
  mincore(page, 1, &state);
  munmap(page, 1);
  return (state & 1) != 0;
}

/// A miss starts a read of that page, so this is second best.
bool reads_without_waiting(const InputFile& file, off_t offset) {
  char byte = 0;
  const iovec place{.iov_base = &byte, .iov_len = 1};
  return preadv2(file.descriptor(), &place, 1, offset, RWF_NOWAIT) >= 0 || errno != EAGAIN;
}

double share_of(const InputFile& file) {
  const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t pages = (file.size() + page_bytes - 1) / page_bytes;
  // mincore calls every page cached unless we own the file or may write to it.
  struct stat status{};
  fstat(file.descriptor(), &status);
  const bool mincore_is_true = status.st_uid == geteuid() || access(file.path().c_str(), W_OK) == 0;
  posix_fadvise(file.descriptor(), 0, 0, POSIX_FADV_RANDOM);

  const std::size_t probes = std::min<std::size_t>(mincore_is_true ? pages : pages / 64 + 1, 32);
  const auto is_cached = mincore_is_true ? is_mapped_page_cached : reads_without_waiting;
  double cached = 0;
  for (std::size_t i = 0; i < probes; ++i) {
    const std::size_t page = (2 * i + 1) * pages / (2 * probes);
    cached += is_cached(file, static_cast<off_t>(page * page_bytes)) ? 1 : 0;
  }
  return pages == 0 ? 0 : cached / static_cast<double>(probes);
}

void ask_to_evict(const InputFile& file) {
  fdatasync(file.descriptor());
  posix_fadvise(file.descriptor(), 0, 0, POSIX_FADV_DONTNEED);
}

}  // namespace

double cached_share(const std::vector<std::filesystem::path>& files) {
  double cached = 0;
  double total = 0;
  for (const auto& path : files) {
    const InputFile file(path);
    cached += share_of(file) * static_cast<double>(file.size());
    total += static_cast<double>(file.size());
  }
  return total == 0 ? 1 : cached / total;
}

void evict_from_cache(const std::vector<std::filesystem::path>& files) {
  for (const auto& path : files) {
    const InputFile file(path);
    double share = 1;
    // Pages still being read or written survive one request, so ask a few times.
    for (int attempt = 0; attempt < 5 && share > 0.05; ++attempt) {
      if (attempt > 0) usleep(20000);
      ask_to_evict(file);
      share = share_of(file);
    }
    if (share > 0.05) {
      throw Error(
          "{}: cannot be made cold: {:.0f}% stays in the page cache. It is on a file system "
          "in memory, or another process has it mapped",
          path.string(), 100 * share);
    }
  }
}

void reload_into_cache(const std::vector<std::filesystem::path>& files) {
  std::vector<InputFile> opened;
  for (const auto& path : files) {
    if (access(path.c_str(), R_OK) == 0) ask_to_evict(opened.emplace_back(path));
  }
  std::vector<char> room(std::size_t{1} << 18);
  for (const InputFile& file : opened) {
    for (std::size_t at = 0; at < file.size(); at += room.size())
      file.read(at, std::span(room).first(std::min(room.size(), file.size() - at)));
  }
}

}  // namespace skytune
