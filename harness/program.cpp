#include "harness/program.h"

#include <cstdlib>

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

fs::path Program::user_folder(const char* variable, const char* in_home) const {
  // The XDG specification says to ignore a relative path.
  if (const char* folder = std::getenv(variable); folder != nullptr && *folder == '/')
    return fs::path(folder) / name;
  const char* const home = std::getenv("HOME");
  return home != nullptr && *home != '\0' ? fs::path(home) / in_home / name : fs::path();
}

fs::path Program::executable() {
  static const fs::path path = fs::read_symlink("/proc/self/exe");
  return path;
}

}  // namespace skytune
