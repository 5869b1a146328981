#pragma once

#include <string>
#include <vector>

#include "harness/history/history.h"

namespace skytune {

struct Step {
  enum class Evidence {
    levels,   ///< The series moves to a new level.
    paired,   ///< The gate measured the two commits side by side.
    machine,  ///< The series moves, but side by side the two commits are alike.
  };
  /// The change came after commit `from`, and by commit `to`, which is at `place` in the series.
  std::string from;
  std::string to;
  std::size_t place = 0;
  double ratio = 1;
  Evidence evidence = Evidence::levels;
  bool accepted = false;

  /// "1a2b3c4d5e..6f7a8b9c0d", as git log takes it.
  std::string range() const;
  std::string evidence_in_words() const;
};

/// One metric of one case on one machine.
struct Series {
  std::string machine;
  std::string name;
  std::string metric;
  /// One for each commit, oldest first: its last point, with the median of all its values.
  std::vector<HistoryPoint> points;
  std::vector<Step> steps;
};

/// Steps are sought in the last 20,000 commits of each.
std::vector<Series> series_of(const std::vector<HistoryPoint>& points);

std::string history_json(const std::string& file, const std::vector<Series>& all);

}  // namespace skytune
