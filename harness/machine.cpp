#include "harness/machine.h"

#include <fmt/chrono.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <fstream>
#include <sstream>

#include "core/resources.h"
#include "core/text.h"
#include "core/units.h"
#include "harness/measure/usage.h"

namespace skytune {
namespace {

std::string cpu_name() {
  std::map<std::string, std::string> facts;
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line) && !line.empty();) {
    const std::vector<std::string> parts = split(line, ':');
    facts[parts.front()] = parts.back();
  }
  // Virtual machines hide the model's name, but not its numbers.
  if (facts.contains("cpu family")) {
    return fmt::format("{} (family {}, model {})", facts["model name"], facts["cpu family"],
                       facts["model"]);
  }
  return fmt::format("CPU {} part {}", facts["CPU implementer"], facts["CPU part"]);
}

}  // namespace

std::string machine_key() {
  // Rounded to a power of two, since like nodes reserve different amounts for their kernels.
  const double gibibytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) / 0x1p30;
  return fmt::format("{}, {}, up to {} GiB", cpu_name(),
                     counted(static_cast<std::uint64_t>(sysconf(_SC_NPROCESSORS_ONLN)), "CPU"),
                     std::exp2(std::ceil(std::log2(gibibytes))));
}

std::map<std::string, std::string> describe_machine() {
  utsname system{};
  uname(&system);
  double load = 0;
  getloadavg(&load, 1);
  return {{"machine", machine_key()},
          {"host", system.nodename},
          {"kernel", fmt::format("{} {} {}", system.sysname, system.release, system.machine)},
          {"usable cores", std::to_string(available_cores())},
          {"usable memory", format_bytes(static_cast<double>(available_memory()))},
          {"load average at start", fmt::format("{:.2f}", load)},
          {"harness build", SKYTUNE_BUILD}};
}

double foreign_cpu_seconds() {
  cpu_set_t usable;
  sched_getaffinity(0, sizeof usable, &usable);
  double ticks = 0;
  std::ifstream stat("/proc/stat");
  std::string line;
  std::getline(stat, line);  // The sum over all CPUs.
  while (std::getline(stat, line) && line.starts_with("cpu")) {
    std::istringstream fields(line.substr(3));
    int cpu = 0;
    std::array<double, 8> times{};  // user nice system idle iowait irq softirq steal
    fields >> cpu;
    for (double& time : times) fields >> time;
    if (CPU_ISSET(cpu, &usable)) ticks += times[0] + times[1] + times[2] + times[7];
  }
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK)) - cpu_seconds(RUSAGE_SELF) -
         cpu_seconds(RUSAGE_CHILDREN);
}

std::string utc_now() {
  return fmt::format("{:%FT%TZ}",
                     std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
}

}  // namespace skytune
