#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/stages.h"
#include "core/text.h"
#include "harness/measure/usage.h"

namespace skytune {

enum class Outcome {
  ok,  ///< The answer was verified, and the time counts.
  wrong,
  failed,  ///< It crashed, gave a bad exit status or passed the memory limit.
  timeout,
  cut_off,  ///< Stopped for being far slower than the leader.
};

/// Why a sample was taken. The winner is judged on `confirm` samples alone.
enum class Phase { search, confirm, compare };

inline const Choices<Outcome> outcome_names{{"ok", Outcome::ok},
                                            {"wrong", Outcome::wrong},
                                            {"failed", Outcome::failed},
                                            {"timeout", Outcome::timeout},
                                            {"cut_off", Outcome::cut_off}};
inline const Choices<Phase> phase_names{
    {"search", Phase::search}, {"confirm", Phase::confirm}, {"compare", Phase::compare}};

/// One run of one configuration, in a process of its own.
struct Sample {
  /// Its place in the Ledger.
  std::size_t config = 0;
  /// Samples of one round ran back to back, in shuffled order.
  std::size_t round = 0;
  Phase phase = Phase::search;
  Outcome outcome = Outcome::ok;
  std::string message;
  Usage usage;
  std::vector<StageTime> stages;
  /// Seconds since 1970.
  double started = 0;
  /// The whole process, with its start-up and repeats.
  double process_s = 0;
  /// All the time that the sample took from the budget, verification included.
  double cost_s = 0;
  /// CPU time that went to other programs meanwhile.
  double foreign_cpu_s = 0;
};

}  // namespace skytune
