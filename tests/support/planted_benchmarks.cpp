// A Google Benchmark program whose times and faults come from its first argument, so that two runs
// of it stand for two builds. Times are reported, not measured, so they carry no noise.

#include <benchmark/benchmark.h>

#include <cmath>
#include <cstdlib>
#include <string>

namespace {

benchmark::Benchmark* reporting(const std::string& name, double seconds) {
  const auto run = [seconds](benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) state.SetIterationTime(seconds);
    state.counters["odd"] = NAN;
  };
  return benchmark::RegisterBenchmark(name, run)->UseManualTime();
}

}  // namespace

int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  const bool is_new = count > 1 && std::string(arguments[1]) == "new";
  reporting("same<a*b>(c[0])+$", 1e-3)
      ->Unit(is_new ? benchmark::kMicrosecond : benchmark::kMillisecond);
  reporting("slower", is_new ? 2e-3 : 1e-3)->Repetitions(2);
  reporting("faster", is_new ? 1e-3 : 2e-3)->Repetitions(2)->ReportAggregatesOnly();
  reporting(is_new ? "added" : "removed", 1e-3);
  benchmark::RegisterBenchmark("errs", [is_new](benchmark::State& state) {
    if (is_new) state.SkipWithError("planted");
    for ([[maybe_unused]] const auto iteration : state) state.SetIterationTime(1e-3);
  })->UseManualTime();
  benchmark::RegisterBenchmark("loop", [steps = is_new ? 11000 : 10000](benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) {
      for (int step = 0; step < steps; ++step) benchmark::DoNotOptimize(step);
    }
  });
  benchmark::RunSpecifiedBenchmarks();
}
