#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/workload.h"

namespace skytune {

/// How to compare two tables by content. The harness itself knows no table format.
struct TableComparison {
  std::function<bool(const std::filesystem::path&)> recognises;
  std::function<std::optional<std::string>(const std::filesystem::path& expected,
                                           const std::filesystem::path& actual, double tolerance)>
      difference;
};

/// What an executable hands to the harness. Samples of its workloads run in copies of itself.
struct Program {
  std::string name;
  std::string version;
  std::string summary;
  std::vector<const Workload*> workloads;
  TableComparison tables;
  /// Variables that make its libraries allocate with malloc, where a heap profile sees them.
  std::map<std::string, std::string> heap_profile_environment;
  /// Where skytune is installed. If empty, the folder above the executable's.
#ifdef SKYTUNE_PREFIX
  std::filesystem::path prefix = SKYTUNE_PREFIX;
#else
  std::filesystem::path prefix;
#endif

  /// Throws an Error that suggests the nearest name.
  const Workload& workload(const std::string& wanted) const;
  /// A file of skytune's installation, such as "share/skytune/configs".
  std::filesystem::path installed(const std::filesystem::path& relative) const;
  /// This program's folder under the one that an XDG `variable` names, or else under `in_home`.
  /// Empty if neither that nor HOME is set.
  std::filesystem::path user_folder(const char* variable, const char* in_home) const;
  static std::filesystem::path executable();
};

}  // namespace skytune
