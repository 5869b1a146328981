#include "harness/gate/runner.h"

#include <algorithm>

#include "harness/gate/instructions.h"
#include "harness/measure/page_cache.h"
#include "harness/profile/profiler.h"
#include "harness/store/folder.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

/// Seconds. Many short pairs beat a few long ones on a machine that drifts.
constexpr double benchmark_length_s = 0.02;

/// Bytes. Below this, a peak tells only of when the program happened to be looked at.
constexpr double least_memory = 1e6;

fs::path benchmark_file(const Bench& bench) { return bench.scratch() / "benchmark.json"; }

}  // namespace

CaseRunner::CaseRunner(const Program& program, const GateCase& gate_case, Metric metric,
                       const fs::path& scratch)
    : case_(gate_case),
      metric_(metric),
      bench_(program, gate_case.config, gate_case.config.problems.front(), scratch,
             &gate_case.candidate) {}

RunFault CaseRunner::fault_of(const Build& build, const std::string& message) const {
  if (&build == &case_.candidate) return {Finding::failed, "the new build failed: " + message};
  if (case_.presence == GateCase::Presence::added)
    return {Finding::added, "the base does not have this case"};
  return {Finding::no_baseline, "the base failed: " + message};
}

RunOptions CaseRunner::options_for(const std::string& benchmark_length) const {
  if (case_.benchmark.empty()) return {};
  fs::remove(benchmark_file(bench_));
  return {.suffix = benchmark_arguments(case_.benchmark, benchmark_length, benchmark_file(bench_))};
}

BenchmarkRun CaseRunner::read_benchmark(const Build& build) const {
  try {
    const std::vector<BenchmarkRun> runs = read_benchmark_file(benchmark_file(bench_)).runs;
    if (runs.empty()) throw Error("it reported no time");
    if (!runs.front().problem.empty()) throw Error("{}", runs.front().problem);
    return runs.front();
  } catch (const Error& error) {
    throw fault_of(build, error.what());
  }
}

Sample CaseRunner::run(const Build& build, RunOptions options) {
  const bool is_base = &build == &case_.base;
  options.build = &build;
  options.verify = is_base || !answer_changed_;
  // Valgrind is itself some tens of times slower.
  options.limit_s = 30 + process_s_ * (options.prefix.empty() ? 20 : 2000);
  Sample sample = bench_.measure(case_.knobs, options);
  if (sample.outcome == Outcome::ok) return sample;
  if (sample.outcome != Outcome::wrong) throw fault_of(build, sample.message);
  if (!is_base) throw RunFault{Finding::changed_answer, sample.message};
  throw RunFault{Finding::no_baseline, "the base disagrees with itself: " + sample.message +
                                           "; a tolerance or another comparison may help"};
}

std::optional<RunFault> CaseRunner::warm_up(bool tolerate_change) {
  const std::string length = fmt::to_string(benchmark_length_s);
  RunOptions options = options_for(length);
  options.build = &case_.base;
  options.limit_s = case_.config.timeout_s;
  const Finished finished = bench_.run_reference(case_.knobs, options);
  try {
    if (!finished.failure.empty()) throw fault_of(case_.base, finished.failure);
    if (!case_.benchmark.empty()) iteration_s_ = read_benchmark(case_.base).seconds;
  } catch (const RunFault&) {
    // The new build has to work even so.
    answer_changed_ = true;
    run(case_.candidate, options_for(length));
    if (!case_.benchmark.empty()) read_benchmark(case_.candidate);
    throw;
  }
  process_s_ = finished.report.usage.wall_s;
  try {
    run(case_.candidate, options_for(length));
    return std::nullopt;
  } catch (const RunFault& fault) {
    if (fault.finding != Finding::changed_answer) throw;
    // A base that varies by itself is another fault, and this throws it.
    run(case_.base, options_for(length));
    if (!tolerate_change) throw;
    answer_changed_ = true;
    return fault;
  }
}

void CaseRunner::reload_programs(bool base_first) const {
  const fs::path base = bench_.executable_of(case_.knobs, case_.base);
  const fs::path candidate = bench_.executable_of(case_.knobs, case_.candidate);
  std::error_code missing;
  if (fs::equivalent(base, candidate, missing)) return;
  reload_into_cache({base_first ? base : candidate, base_first ? candidate : base});
}

double CaseRunner::count_instructions(const Build& build, const RunOptions& options) {
  const ScratchFolder counts(bench_.scratch() / "counts");
  const OneCore one_core;
  run(build, under_valgrind(options, counts.path()));
  return instructions_counted_in(counts.path());
}

Reading CaseRunner::read(const Build& build, bool with_memory) {
  if (metric_ == Metric::time) {
    RunOptions options = options_for(fmt::to_string(benchmark_length_s));
    options.own_memory = with_memory;
    const Usage usage = run(build, options).usage;
    return {.cost = case_.benchmark.empty() ? usage.wall_s : read_benchmark(build).seconds,
            .peak_bytes = with_memory ? std::max(usage.peak_bytes, least_memory) : NAN};
  }
  if (case_.benchmark.empty()) return {.cost = count_instructions(build, {})};

  // The difference of two runs leaves out the program's start and the benchmark's own setup.
  const double extra = std::ceil(std::min(benchmark_length_s / iteration_s_, 1e7));
  const double few = count_instructions(build, options_for("1x"));
  const double few_iterations = read_benchmark(build).iterations;
  const double many = count_instructions(build, options_for(fmt::format("{:.0f}x", 1 + extra)));
  const double more = read_benchmark(build).iterations - few_iterations;
  // A benchmark that fixes its own iterations ignores ours.
  return {.cost = more > 0 ? (many - few) / more : many / few_iterations};
}

Stacks CaseRunner::profile(const Build& build) {
  RunOptions options = options_for(fmt::to_string(usual_profile_s / 2));
  Profile profile;
  profile.timing = {.knobs = case_.knobs, .usage = run(build, options).usage};
  // A benchmark runs for the same time however slow it is, so scale its stacks to one iteration.
  if (!case_.benchmark.empty()) profile.timing.usage.cpu_s = read_benchmark(build).seconds;
  options.build = &build;
  profile_cpu(bench_, options, usual_profile_s, profile);
  return profile.cpu;
}

}  // namespace skytune
