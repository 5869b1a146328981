#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/config/space.h"
#include "harness/search/ledger.h"
#include "harness/search/verdict.h"

namespace skytune {

using Facts = std::map<std::string, std::string>;

struct ProblemResults {
  std::string name;
  /// As Workload::problem_class gives it. Empty for a command.
  std::string problem_class;
  double input_bytes = 0;
  /// The configuration that all others were held to, and a few words on its answer.
  KnobValues reference;
  std::string answer;
  /// Hashes of all that the times depend on, under labels such as "the input gaia.fits".
  Facts fingerprints;
  Ledger ledger;
};

/// All that a sweep has stored.
struct Results {
  /// A workload's name, or else a command's arguments.
  std::string workload;
  std::vector<std::string> command;
  /// The config's `env`, with its placeholders.
  std::map<std::string, std::string> environment;
  Ladder ladder;
  /// The program that ran the sweep, with its version.
  std::string program;
  /// As knob_signature gives it, for a workload.
  std::string knob_signature;
  std::string command_line;
  std::string started;
  bool raced = false;
  bool cold = false;
  bool verified = true;
  Facts machine;
  std::vector<ProblemResults> problems;

  /// One for each problem.
  std::vector<Verdict> verdicts() const;
  /// The share of the usable cores that other programs took while samples ran.
  double foreign_load() const;
  /// Whether that was enough to change which configuration wins.
  bool too_busy() const;

  /// What keeps the samples of the two apart, such as "the config", if anything does.
  std::optional<std::string> mismatch(const Results& other) const;
  /// Adds the samples of a sweep that does not mismatch. All of them then count as search samples.
  void merge(const Results& other);
};

}  // namespace skytune
