// Google Benchmark cases for the leaf kernels: one for each value of the knob that selects them.

#include <benchmark/benchmark.h>

#include <functional>
#include <map>

#include "kernels/match/knobs.h"
#include "kernels/match/pairing.h"
#include "kernels/sky/synthetic.h"

namespace skytune {
namespace {

/// Rows of a uniform sky or of its partner.
class Points {
 public:
  Points(std::size_t rows, Source (SyntheticSky::*source_at)(std::uint64_t) const) {
    const SyntheticSky sky({.rows = rows});
    for (std::size_t row = 0; row < rows; ++row) {
      const Point point = (sky.*source_at)(row).position;
      ra.push_back(point.ra);
      dec.push_back(point.dec);
    }
  }
  Positions positions() const { return {.ra = ra, .dec = dec}; }

  std::vector<double> ra;
  std::vector<double> dec;
};

void measure(benchmark::State& state, std::size_t rows, const std::function<void()>& kernel) {
  for ([[maybe_unused]] const auto iteration : state) {
    kernel();
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(rows));
}

constexpr std::size_t rows_in_cache = 16384;
constexpr std::size_t rows_in_memory = 1'000'000;

void pixelize(benchmark::State& state, const MatchTuning& tuning) {
  const Points points(rows_in_cache, &SyntheticSky::source);
  std::vector<healpix::Cell> cells(rows_in_cache);
  measure(state, rows_in_cache, [&] { tuning.pixelizer(points.positions(), 12, cells.data()); });
}

void score(benchmark::State& state, const MatchTuning& tuning) {
  // An index offers pairs that are close already.
  const Points first(rows_in_cache, &SyntheticSky::source);
  Points second = first;
  for (double& ra : second.ra) ra = wrap_ra(ra + 1e-4);
  for (double& dec : second.dec) dec *= 1 - 1e-6;
  std::vector<double> scores(rows_in_cache);
  measure(state, rows_in_cache,
          [&] { tuning.distance->score(first.positions(), second.positions(), scores.data()); });
}

void cover(benchmark::State& state, const MatchTuning& tuning) {
  const Points first(rows_in_memory, &SyntheticSky::source);
  const Points second(rows_in_memory, &SyntheticSky::partner);
  measure(state, 2 * rows_in_memory, [&] {
    const CleanTable indexed(first.positions(), tuning);
    const CleanTable probing(second.positions(), tuning);
    tuning.coverage({.indexed = indexed.side(),
                     .probing = probing.side(),
                     .reach = 1.0 / 3600,
                     .pixelize = tuning.pixelizer,
                     .execution = tuning});
  });
}

void match_in_memory(benchmark::State& state, const MatchTuning& tuning) {
  const Points first(rows_in_memory, &SyntheticSky::source);
  const Points second(rows_in_memory, &SyntheticSky::partner);
  measure(state, 2 * rows_in_memory, [&] {
    crossmatch(first.positions(), second.positions(), {.radius = 1.0 / 3600}, tuning);
  });
}

void register_cases() {
  using Case = void (*)(benchmark::State&, const MatchTuning&);
  const std::map<std::string, Case> leaves{
      {"pixelizer", pixelize}, {"distance", score}, {"coverage", cover}};
  for (const Knob& knob : match_knobs().all()) {
    // A knob that selects no single kernel is measured on the whole match.
    const Case run = leaves.contains(knob.name) ? leaves.at(knob.name) : match_in_memory;
    for (const std::string& value : knob.worth_sweeping) {
      benchmark::RegisterBenchmark(fmt::format("match/{}={}", knob.name, value), run,
                                   match_knobs().tuning({{knob.name, value}}))
          ->UseRealTime()
          ->MeasureProcessCPUTime()
          ->Unit(benchmark::kMicrosecond);
    }
  }
}

}  // namespace
}  // namespace skytune

int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  if (benchmark::ReportUnrecognizedArguments(count, arguments)) return 2;
  skytune::register_cases();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
