#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/text.h"
#include "harness/gate/paired_test.h"
#include "harness/measure/bench.h"
#include "harness/profile/stacks.h"

namespace skytune {

/// One thing to be run in two builds.
struct GateCase {
  std::string name;
  /// Has one problem. It is set up once, and both builds run on the same files.
  Config config;
  /// Only those that the case sets, so that each build uses its own defaults for the rest.
  KnobValues knobs;
  Build base;
  Build candidate;
  /// Its name in a Google Benchmark program, if the builds are such programs.
  std::string benchmark;
  std::optional<double> threshold;

  enum class Presence { both, added, removed };
  /// An added case is tried on the base too, but is not held to it if it fails there.
  Presence presence = Presence::both;
};

enum class Metric { time, instructions };
inline const Choices<Metric> metric_names{{"time", Metric::time},
                                          {"instructions", Metric::instructions}};

enum class Finding {
  regression,
  changed_answer,
  failed,
  disappeared,
  /// The base fails, or its answer varies, so there is nothing to compare with.
  no_baseline,
  inconclusive,
  improvement,
  no_regression,
  added,
};
inline const Choices<Finding> finding_names{
    {"regression", Finding::regression},   {"changed answer", Finding::changed_answer},
    {"failed", Finding::failed},           {"disappeared", Finding::disappeared},
    {"no baseline", Finding::no_baseline}, {"inconclusive", Finding::inconclusive},
    {"improvement", Finding::improvement}, {"no regression", Finding::no_regression},
    {"new case", Finding::added}};

/// One run. `cost` is seconds or instructions.
struct Reading {
  double cost = 0;
  double peak_bytes = 0;
};

struct ReadingPair {
  /// Seconds since the case began.
  double at_s = 0;
  bool base_first = false;
  Reading base;
  Reading candidate;
};

/// New over base, in cost or in peak memory.
struct Measured {
  double threshold = 0;
  double base_median = NAN;
  double candidate_median = NAN;
  Ratio ratio{.value = NAN, .low = 0, .high = HUGE_VAL};
  Change change = Change::unknown;
};

struct CaseResult {
  std::string name;
  Finding finding = Finding::inconclusive;
  /// Why, in a sentence.
  std::string message;
  /// Named by --accept, and of a kind that can be intended.
  bool accepted = false;
  std::vector<ReadingPair> pairs;
  Measured cost;
  /// Absent where it was not gated.
  std::optional<Measured> memory;
  double spent_s = 0;
  /// For an inconclusive case: a budget that would probably do.
  double needed_s = NAN;
  /// CPU seconds per run. Empty unless the case regressed and was profiled.
  Stacks base_profile;
  Stacks candidate_profile;

  ExitStatus status() const;
};

}  // namespace skytune
