#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/gate/case.h"
#include "harness/store/results.h"

namespace skytune {

/// The chance that identical code is flagged anywhere in a suite.
inline constexpr double suite_error_rate = 0.01;
inline constexpr double usual_case_budget_s = 60;

/// For each test, since every case has two: cost and memory.
inline double error_rate_among(std::size_t cases) {
  return suite_error_rate / static_cast<double>(2 * cases);
}

struct GateOptions {
  Metric metric = Metric::time;
  /// The smallest growth that must be caught, for cases that have no threshold of their own.
  double threshold = 0.05;
  /// Nothing leaves memory ungated.
  std::optional<double> memory_threshold = 0.10;
  /// For each case. If not given, the usual one, stretched for a case that is slow.
  std::optional<double> budget_s;
  std::vector<std::string> accept;
  /// Profile any case that regresses, and not only built-in workloads.
  bool profile = false;
};

/// A build as users know it: a command, a program or a git ref, with its commit if that is known.
struct Revision {
  std::string label;
  std::string commit;
};

struct GateResults {
  Revision base;
  Revision candidate;
  Metric metric = Metric::time;
  std::string command_line;
  std::string started;
  Facts machine;
  std::vector<CaseResult> cases;

  /// The gravest of the cases': a regression, then a missing baseline, then no decision.
  ExitStatus status() const;
  /// The answer in a sentence.
  std::string headline() const;
};

/// Runs the cases one after another. A name in `accept` that is no case's is an Error.
std::vector<CaseResult> run_gate(const Program& program, const std::vector<GateCase>& cases,
                                 const GateOptions& options, const std::filesystem::path& scratch);

}  // namespace skytune
