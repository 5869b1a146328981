#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/descriptor.h"
#include "harness/program.h"

namespace skytune {

/// Runs git in one folder, whichever repository the environment names, as it does in a hook.
class Git {
 public:
  Git(const Program& program, std::filesystem::path folder);

  /// Its output, trimmed. A failure is an Error.
  std::string run(const std::vector<std::string>& arguments) const;
  std::optional<std::string> attempt(const std::vector<std::string>& arguments) const;
  /// The full id of the commit that `ref` names.
  std::optional<std::string> commit(const std::string& ref) const;

 private:
  const Program& program_;
  std::filesystem::path folder_;
};

/// A second working tree of a repository, kept in the user's cache folder so that it builds
/// incrementally. It has a copy of the history, and writes nothing in the repository itself.
/// Only one process has it at a time; another waits.
class CachedCheckout {
 public:
  CachedCheckout(const Program& program, const std::filesystem::path& repository,
                 const std::string& commit);

  std::filesystem::path root() const { return folder_ / "tree"; }
  /// Whether the last build there was by `recipe`, and finished.
  bool is_built(const std::string& recipe) const;
  void mark_built(const std::string& recipe) const;

 private:
  std::filesystem::path folder_;
  std::string commit_;
  Descriptor lock_;
};

}  // namespace skytune
