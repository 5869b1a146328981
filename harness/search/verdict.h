#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/search/fit.h"

namespace skytune {

enum class Status { ok, dropped, wrong, failed, timeout, untried };

inline const Choices<Status> status_names{
    {"ok", Status::ok},         {"dropped", Status::dropped}, {"wrong", Status::wrong},
    {"failed", Status::failed}, {"timeout", Status::timeout}, {"untried", Status::untried}};

/// How one configuration fared.
struct Standing {
  KnobValues knobs;
  Status status = Status::untried;
  std::string message;
  /// Verified samples. A configuration with a fault has none that count.
  std::size_t runs = 0;
  /// Medians. A finalist's are over its fresh samples alone.
  Usage usage;
  std::vector<StageTime> stages;
  /// Its time over the winner's.
  std::optional<Ratio> ratio;
  bool tied = false;
  bool is_default = false;
};

/// What the samples of one problem show.
struct Verdict {
  /// The winner first, if there is one; then by speed; then the faulty and the untried.
  std::vector<Standing> standings;
  bool confirmed = false;
  /// The standard deviation of a sample's log time, drift aside.
  double noise = 0;

  const Standing* winner() const;
  const Standing* baseline() const;
};

/// In a race, a configuration that is not tied with the winner is `dropped`; in a grid it is `ok`.
Verdict judge(const Ledger& ledger, bool raced);

/// Of the configurations measured on every problem, the one whose worst ratio to a winner is least.
std::optional<KnobValues> best_on_all(const std::vector<Verdict>& verdicts);

}  // namespace skytune
