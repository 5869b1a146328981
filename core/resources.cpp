#include "core/resources.h"

#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "core/text.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

/// The folders whose limits bind this process: its own cgroups and their ancestors, v1 and v2.
std::vector<fs::path> cgroup_folders() {
  std::vector<fs::path> folders;
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const std::vector<std::string> fields = split(line, ':');  // id:controllers:path
    if (fields.size() < 3) continue;
    fs::path folder = fs::path("/sys/fs/cgroup") / fields[1];
    folders.push_back(folder);
    for (const fs::path& part : fs::path(fields[2]).relative_path()) {
      folders.push_back(folder /= part);
    }
  }
  return folders;
}

/// The file's number at `position`, or 0 where it is absent or reads "max".
double number_in(const fs::path& file, int position = 0) {
  std::ifstream stream(file);
  double value = 0;
  for (int i = 0; i <= position; ++i) stream >> value;
  return stream ? value : 0;
}

std::size_t count_cores() {
  // OpenMP remembers the affinity from before OMP_PROC_BIND pinned the main thread.
  double cores = omp_get_num_procs();
  for (const fs::path& folder : cgroup_folders()) {
    const double quota = number_in(folder / "cpu.max") + number_in(folder / "cpu.cfs_quota_us");
    const double period =
        number_in(folder / "cpu.max", 1) + number_in(folder / "cpu.cfs_period_us");
    if (quota > 0 && period > 0) cores = std::min(cores, std::ceil(quota / period));
  }
  return static_cast<std::size_t>(cores);
}

std::uint64_t count_memory() {
  auto bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const fs::path& folder : cgroup_folders()) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      if (const double limit = number_in(folder / file); limit > 0) bytes = std::min(bytes, limit);
    }
  }
  return static_cast<std::uint64_t>(bytes);
}

}  // namespace

std::size_t available_cores() {
  static const std::size_t cores = count_cores();
  return cores;
}

std::vector<std::size_t> doubling_thread_counts() {
  std::vector<std::size_t> counts;
  for (std::size_t count = 1; count < available_cores(); count *= 2) counts.push_back(count);
  counts.push_back(available_cores());
  return counts;
}

std::uint64_t available_memory() {
  static const std::uint64_t bytes = count_memory();
  return bytes;
}

}  // namespace skytune
