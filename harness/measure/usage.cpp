#include "harness/measure/usage.h"

#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cmath>
#include <cstdint>
#include <cstdio>

namespace skytune {
namespace {

constexpr std::size_t first_event = 3;

int open_event(std::uint32_t type, std::uint64_t which, bool start_at_exec) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = type;
  event.config = which;
  event.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  event.inherit = 1;
  // User space alone is what an ordinary user may count.
  event.exclude_kernel = 1;
  event.exclude_hv = 1;
  event.disabled = event.enable_on_exec = start_at_exec ? 1 : 0;
  return static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
}

double read_event(int descriptor) {
  struct {
    std::uint64_t count, enabled, running;
  } reading{};
  if (descriptor < 0 || read(descriptor, &reading, sizeof reading) != sizeof reading) return NAN;
  if (reading.running == 0) return reading.enabled == 0 ? 0 : NAN;
  // With more events than counters, the kernel takes turns.
  return static_cast<double>(reading.count) * static_cast<double>(reading.enabled) /
         static_cast<double>(reading.running);
}

}  // namespace

Usage Usage::since(const Usage& earlier) const {
  Usage used = *this;
  used.cpu_s -= earlier.cpu_s;
  for (std::size_t i = 0; i < counters.size(); ++i) used.counters[i] -= earlier.counters[i];
  return used;
}

double cpu_seconds(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

UsageMeter::UsageMeter(Of whom) : whom_(whom) {
  const bool at_exec = whom == Of::finished_children;
  events_ = {open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, at_exec),
             open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, at_exec),
             open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, at_exec),
             open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, at_exec),
             open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, at_exec)};
}

UsageMeter::~UsageMeter() {
  for (const int event : events_) {
    if (event >= 0) close(event);
  }
}

Usage UsageMeter::read() const {
  const int who = whom_ == Of::this_process ? RUSAGE_SELF : RUSAGE_CHILDREN;
  rusage resources{};
  getrusage(who, &resources);
  Usage usage{.cpu_s = cpu_seconds(who),
              .peak_bytes = 1024 * static_cast<double>(resources.ru_maxrss)};
  usage.counters.fill(NAN);
  // A process's totals include those of the children that it has waited for.
  if (std::FILE* io = std::fopen("/proc/self/io", "re")) {
    [[maybe_unused]] const int fields =
        // NOLINTNEXTLINE(*-unchecked-string-to-number-conversion): what is not read stays NaN.
        std::fscanf(io, "rchar: %lf wchar: %lf syscr: %*f syscw: %*f read_bytes: %lf",
                    usage.counters.data(), &usage.counters[1], &usage.counters[2]);
    std::fclose(io);
  }
  for (std::size_t i = 0; i < events_.size(); ++i)
    usage.counters[first_event + i] = read_event(events_[i]);
  return usage;
}

}  // namespace skytune
