#include "harness/profile/profiler.h"

#include <algorithm>

#include "core/progress.h"
#include "core/resources.h"
#include "harness/search/search.h"
#include "harness/store/folder.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t timed_rounds = 5;

/// In the order given.
std::vector<Standing> time_side_by_side(Bench& bench, const Space& space,
                                        const std::vector<KnobValues>& configs) {
  Ledger ledger;
  ledger.defaults = space.defaults();
  const auto measure = [&](const KnobValues& knobs, double /*limit_s*/) {
    return bench.measure_or_throw(knobs, {.verify = false});
  };
  Rounds rounds(ledger, measure, [](const Sample&) {}, no_limit, 1);
  const std::set distinct(configs.begin(), configs.end());
  compare(rounds, {distinct.begin(), distinct.end()}, timed_rounds);
  const Verdict verdict = judge(ledger, false);
  std::vector<Standing> standings;
  standings.reserve(configs.size());
  for (const KnobValues& knobs : configs)
    standings.push_back(*std::ranges::find(verdict.standings, knobs, &Standing::knobs));
  return standings;
}

/// Unwinding a stack in a signal handler can deadlock, so each profiled run has a limit.
bool run_profiled(Bench& bench, RunOptions options, double expected_s, const char* kind,
                  Profile& profile) {
  options.verify = false;
  // The default follows frame pointers, which optimised code does not keep.
  options.environment["TCMALLOC_STACKTRACE_METHOD"] = "libgcc";
  options.limit_s = 30 + 20 * expected_s;
  const Sample sample = bench.measure(profile.timing.knobs, options);
  if (sample.outcome != Outcome::ok)
    profile.notes.push_back(fmt::format("No {} profile: {}", kind, sample.message));
  return sample.outcome == Outcome::ok;
}

void profile_heap(Bench& bench, Profile& profile) {
  const ScratchFolder files(bench.scratch() / "heap");
  RunOptions options{.repetition = Repetition::once(),
                     .environment = bench.program().heap_profile_environment};
  // A dump for each 5% of growth, so that the largest is within that of the peak.
  options.environment.insert({{"LD_PRELOAD", SKYTUNE_HEAP_PROFILER},
                              {"HEAPPROFILE", fs::absolute(files.path() / "dump")},
                              {"HEAP_PROFILE_ALLOCATION_INTERVAL", "0"},
                              {"HEAP_PROFILE_INUSE_INTERVAL",
                               fmt::format("{:.0f}", profile.timing.usage.peak_bytes / 20)}});
  if (!run_profiled(bench, options, 5 * profile.timing.usage.wall_s, "heap", profile)) return;

  const std::set<fs::path> dumps(fs::directory_iterator(files.path()), {});
  if (dumps.empty()) {
    profile.notes.emplace_back("No heap profile: the program wrote none");
    return;
  }
  // Dumps are named PROCESS.NUMBER.heap. Keep to the process with the largest.
  const fs::path peak = std::ranges::max(dumps, {}, heap_bytes_in_use);
  fs::path last;
  for (const fs::path& dump : dumps) {
    if (dump.stem().stem() == peak.stem().stem()) last = dump;
  }
  profile.heap = {.in_use = read_heap_profile(peak).in_use,
                  .allocated = read_heap_profile(last).allocated};
}

std::size_t threads_of(const Config& config, const KnobValues& knobs) {
  KnobValues values = config.space.complete(knobs);
  if (config.workload != nullptr) values = config.workload->knobs().active(values);
  const auto threads = values.find("threads");
  return threads == values.end()
             ? 0
             : static_cast<std::size_t>(std::max(to_number(threads->second).value_or(0), 0.0));
}

}  // namespace

void profile_cpu(Bench& bench, RunOptions options, double seconds, Profile& profile) {
  const ScratchFolder files(bench.scratch() / "cpu");
  options.repetition = {.warm_up_below_s = seconds, .repeat_for_s = seconds};
  options.environment.insert(
      {{"LD_PRELOAD",
        fmt::format("{}:{}", bench.program().installed("libexec/libskytune-exec-guard.so").string(),
                    SKYTUNE_CPU_PROFILER)},
       {"CPUPROFILE_FREQUENCY", "1000"}});
  const Stopwatch watch;
  // A workload repeats inside its child. A command, or a cold run, has to be started many times.
  for (int run = 0; run == 0 || (run < 100 && watch.seconds() < seconds); ++run) {
    options.environment["CPUPROFILE"] = fs::absolute(files.path() / std::to_string(run));
    if (!run_profiled(bench, options, seconds + profile.timing.usage.wall_s, "CPU", profile))
      return;
  }
  for (const fs::directory_entry& file : fs::directory_iterator(files.path()))
    add_cpu_profile(file, profile.cpu);
  const double samples = total_of(profile.cpu);
  profile.cpu_samples = static_cast<std::size_t>(samples);
  for (auto& stack : profile.cpu) stack.second *= profile.timing.usage.cpu_s / samples;
  if (samples == 0)
    profile.notes.emplace_back(
        "No CPU profile: the program is too brief, is statically linked, or does not end by "
        "returning or calling exit");
}

ProfileSet profile_problem(const Config& config, Bench& bench,
                           const std::vector<KnobValues>& configs, double seconds) {
  ProgressBar::show("timing", 0);
  std::vector<KnobValues> timed = configs;
  std::vector<std::size_t> thread_counts;
  if (threads_of(config, configs.front()) != 0 && available_cores() > 1)
    thread_counts = doubling_thread_counts();
  for (const std::size_t threads : thread_counts)
    timed.emplace_back(configs.front())["threads"] = std::to_string(threads);
  const std::vector<Standing> timings = time_side_by_side(bench, config.space, timed);

  ProfileSet set{.problem = bench.problem().name};
  for (std::size_t i = 0; i < thread_counts.size(); ++i) {
    // Ratios within rounds, which the machine's drift does not touch.
    const Standing& one = timings[configs.size()];
    const double ratio = timings[configs.size() + i].ratio.value().value / one.ratio.value().value;
    set.scaling.push_back({.threads = thread_counts[i], .seconds = ratio * one.usage.wall_s});
  }
  for (std::size_t i = 0; i < configs.size(); ++i) {
    ProgressBar::show("profiling",
                      static_cast<double>(i + 1) / static_cast<double>(configs.size() + 1));
    Profile& profile = set.profiles.emplace_back(
        timings[i], std::max<std::size_t>(threads_of(config, configs[i]), 1));
    profile_cpu(bench, {}, seconds, profile);
    profile_heap(bench, profile);
  }
  return set;
}

}  // namespace skytune
