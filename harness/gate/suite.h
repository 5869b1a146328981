#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/gate/gate.h"
#include "harness/gate/git.h"

namespace skytune {

/// A suite file, to be run in this checkout and at an older commit.
class Suite {
 public:
  /// Checks the file and the ref, and builds nothing yet. An Error names the file, line and key.
  Suite(const Program& program, const std::string& file, const std::string& base_ref);

  /// Builds both sides, and returns the cases. They can be run for as long as this lives.
  std::vector<GateCase> build();

  const Revision& base() const { return base_; }
  const Revision& candidate() const { return candidate_; }
  const std::filesystem::path& root() const { return root_; }

  struct Entry {
    std::string name;
    Config config;
    /// The executable that runs a built-in workload, and that {self} stands for.
    std::string program;
    bool is_google_benchmark = false;
    std::optional<double> threshold;
  };
  struct Contents {
    Steps build;
    std::vector<Entry> entries;
  };

 private:
  Build build_in(const std::filesystem::path& root, const Entry& entry) const;
  void run_build(const std::filesystem::path& root, const std::string& whose) const;

  const Program& program_;
  std::filesystem::path file_;
  Contents contents_;
  std::filesystem::path root_;
  /// The suite's folder, from the root.
  std::filesystem::path within_;
  Revision base_;
  Revision candidate_;
  std::unique_ptr<CachedCheckout> checkout_;
};

}  // namespace skytune
