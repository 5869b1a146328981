#pragma once

#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

#include "harness/gate/gate.h"

namespace skytune {

struct Commit {
  /// Git's full id, or any other name for a version, such as a release number.
  std::string id;
  /// Seconds since 1970, which order the history; `ancestors` orders commits of one second.
  double time = 0;
  std::size_t ancestors = 0;
  /// Whether tracked files differed from it. Such a point is kept, and left out of the series.
  bool dirty = false;

  /// `name` as the repository at `folder` knows it, or else as it stands, at `fallback_time`.
  /// With no `name`, the commit that is checked out there.
  static Commit find(const Program& program, const std::filesystem::path& folder,
                     const std::string& name, double fallback_time);
};

/// One case at one commit on one machine.
struct HistoryPoint {
  Commit commit;
  std::string machine;
  std::string name;
  /// "time", in seconds; "instructions"; or "peak memory", in bytes.
  std::string metric;
  double value = NAN;

  // From the gate. An imported point has none of these.
  std::string verdict;
  bool accepted = false;
  std::string base_commit;
  Ratio ratio{.value = NAN, .low = NAN, .high = NAN};
  Change change = Change::unknown;
};

std::vector<HistoryPoint> points_from(const GateResults& results, const Commit& commit);

// A history file is SQLite. A damaged or newer one is an Error, and is left as it is.

/// Makes the file if need be. Safe beside other processes: all the points go in, or none.
void append_to_history(const std::filesystem::path& file, const std::vector<HistoryPoint>& points);
/// Oldest commit first.
std::vector<HistoryPoint> read_history(const std::filesystem::path& file);

}  // namespace skytune
