#pragma once

#include <string>

#include "harness/gate/case.h"
#include "harness/gate/google_benchmark.h"

namespace skytune {

/// A run that gave no reading.
struct RunFault {
  Finding finding;
  std::string message;
};

/// Takes readings of one case from either build, and holds each answer to the base's first.
class CaseRunner {
 public:
  /// Runs the setup steps.
  CaseRunner(const Program& program, const GateCase& gate_case, Metric metric,
             const std::filesystem::path& scratch);

  /// Runs each build once, for the base's answer and to warm the caches. Throws a RunFault.
  /// With `tolerate_change`, a new answer is returned rather than thrown, and then goes unchecked.
  std::optional<RunFault> warm_up(bool tolerate_change);
  /// Two files of the same bytes run at different speeds, by where their pages happen to lie in
  /// memory. Drawing new pages between pairs turns that bias into noise, which the test allows for.
  void reload_programs(bool base_first) const;
  /// `build` is one of the case's two. Without `with_memory`, the peak is NaN. Throws a RunFault.
  Reading read(const Build& build, bool with_memory);
  /// CPU seconds per run, by stack.
  Stacks profile(const Build& build);

 private:
  Sample run(const Build& build, RunOptions options);
  double count_instructions(const Build& build, const RunOptions& options);
  RunOptions options_for(const std::string& benchmark_length) const;
  RunFault fault_of(const Build& build, const std::string& message) const;
  BenchmarkRun read_benchmark(const Build& build) const;

  const GateCase& case_;
  Metric metric_;
  Bench bench_;
  bool answer_changed_ = false;
  /// Of the base's first run: the whole process, and one iteration of a Google Benchmark case.
  double process_s_ = no_limit;
  double iteration_s_ = 0;
};

}  // namespace skytune
