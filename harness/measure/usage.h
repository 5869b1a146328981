#pragma once

// Shared with the launcher, which must stay tiny: nothing here may need more than libc.

#include <array>
#include <cstddef>

namespace skytune {

/// Counts that a run makes. The last four come from the CPU, where the kernel offers them.
inline constexpr std::array counter_names{"read_bytes",   "written_bytes", "disk_read_bytes",
                                          "page_faults",  "instructions",  "cycles",
                                          "cache_misses", "branch_misses"};

/// What one run of a job used, over all its threads and child processes.
struct Usage {
  double wall_s = 0;
  double cpu_s = 0;
  /// Resident memory of the largest process.
  double peak_bytes = 0;
  /// In the order of counter_names. NaN where a count is not to be had.
  std::array<double, counter_names.size()> counters{};

  /// The use between two readings. The peak is the later one's.
  Usage since(const Usage& earlier) const;
};

/// User and system time of RUSAGE_SELF or RUSAGE_CHILDREN.
double cpu_seconds(int who);

/// Reads running totals. Make it before starting the threads or children that it is to count.
class UsageMeter {
 public:
  enum class Of { this_process, finished_children };

  explicit UsageMeter(Of whom);
  UsageMeter(const UsageMeter&) = delete;
  UsageMeter& operator=(const UsageMeter&) = delete;
  ~UsageMeter();

  /// Leaves `wall_s` at 0: the caller times only what lies between two readings.
  Usage read() const;

 private:
  Of whom_;
  std::array<int, 5> events_{};
};

}  // namespace skytune
