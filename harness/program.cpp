#include "harness/program.h"

#include "core/text.h"

namespace skytune {

namespace fs = std::filesystem;

const Workload& Program::workload(const std::string& wanted) const {
  Choices<const Workload*> known;
  for (const Workload* each : workloads) known.emplace_back(each->name(), each);
  return *choose("workload", wanted, known);
}

fs::path Program::installed(const fs::path& relative) const {
  return (prefix.empty() ? executable().parent_path().parent_path() : prefix) / relative;
}

fs::path Program::executable() {
  static const fs::path path = fs::read_symlink("/proc/self/exe");
  return path;
}

}  // namespace skytune
