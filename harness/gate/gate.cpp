#include "harness/gate/gate.h"

#include <algorithm>
#include <random>

#include "core/progress.h"
#include "core/units.h"
#include "harness/gate/instructions.h"
#include "harness/gate/runner.h"
#include "harness/gate/wording.h"
#include "harness/search/statistics.h"
#include "harness/store/folder.h"

namespace skytune {
namespace {

/// Past this a case is within its noise of a boundary, and the results only grow heavy.
constexpr std::size_t most_pairs = 20'000;
/// Peak memory moves by a few pages between identical runs, which is a large share of a tiny
/// program's. So growth under this many bytes is never a regression.
constexpr double least_memory_growth = 1e6;
/// Of a case's time, the most that may go to reloading its programs.
constexpr double reloading_share = 0.1;

class CaseGate {
 public:
  CaseGate(const GateCase& gate_case, const GateOptions& options, double error_rate,
           CaseResult& result)
      : case_(gate_case), options_(options), error_rate_(error_rate), result_(result) {
    result.cost.threshold = gate_case.threshold.value_or(options.threshold);
  }

  void run(CaseRunner& runner, const std::function<void(double)>& show_progress) {
    const std::optional<RunFault> new_answer = runner.warm_up(result_.accepted);
    if (options_.metric == Metric::time) {
      time(runner, show_progress);
    } else {
      count(runner);
    }
    result_.cost.base_median = median_of(&ReadingPair::base, &Reading::cost);
    result_.cost.candidate_median = median_of(&ReadingPair::candidate, &Reading::cost);
    conclude();
    if (new_answer) throw RunFault(*new_answer);
  }

 private:
  const ReadingPair& take_pair(CaseRunner& runner, bool with_memory = false) {
    ReadingPair pair{.at_s = watch_.seconds(), .base_first = random_() % 2 == 0};
    if (pair.base_first) pair.base = runner.read(case_.base, with_memory);
    pair.candidate = runner.read(case_.candidate, with_memory);
    if (!pair.base_first) pair.base = runner.read(case_.base, with_memory);
    return result_.pairs.emplace_back(pair);
  }

  void reload_if_affordable(const CaseRunner& runner) {
    if (reloading_s_ > reloading_share * watch_.seconds()) return;
    const Stopwatch watch;
    runner.reload_programs(random_() % 2 == 0);
    reloading_s_ += watch.seconds();
  }

  double median_of(Reading ReadingPair::* side, double Reading::* field) const {
    std::vector<double> values;
    values.reserve(result_.pairs.size());
    for (const ReadingPair& pair : result_.pairs) values.push_back(pair.*side.*field);
    return median(values);
  }

  void time(CaseRunner& runner, const std::function<void(double)>& show_progress) {
    PairedTest time(result_.cost.threshold, error_rate_);
    std::optional<PairedTest> memory;
    // The warm-up was as long as a pair.
    const auto pair_s = [&] {
      return watch_.seconds() / static_cast<double>(result_.pairs.size() + 1);
    };
    const auto budget_s = [&] {
      const double stretched_s = static_cast<double>(4 * time.least_pairs()) * pair_s();
      return options_.budget_s.value_or(std::max(usual_case_budget_s, stretched_s));
    };
    // Each test stops at its own verdict, so that more pairs for the other cannot undo it.
    bool time_is_open = true;
    bool memory_is_open = options_.memory_threshold.has_value();
    while ((time_is_open || memory_is_open) && result_.pairs.size() < most_pairs &&
           watch_.seconds() + pair_s() <= budget_s()) {
      show_progress(watch_.seconds() / budget_s());
      reload_if_affordable(runner);
      const ReadingPair& pair = take_pair(runner, memory_is_open);
      if (time_is_open) time.add(pair.base.cost, pair.candidate.cost);
      time_is_open = !time.is_settled();
      if (!memory_is_open) continue;
      if (!memory) {
        const double floor = 2 * least_memory_growth / pair.base.peak_bytes;
        result_.memory = {.threshold = std::max(*options_.memory_threshold, floor)};
        memory.emplace(result_.memory->threshold, error_rate_);
      }
      memory->add(pair.base.peak_bytes, pair.candidate.peak_bytes);
      memory_is_open = !memory->is_settled() && time.change() != Change::regression;
    }

    result_.cost.ratio = time.ratio();
    result_.cost.change = time.change();
    std::size_t needed = time.change() == Change::unknown ? time.pairs_needed() : 0;
    if (memory) {
      result_.memory->ratio = memory->ratio();
      result_.memory->change = memory->change();
      result_.memory->base_median = median_of(&ReadingPair::base, &Reading::peak_bytes);
      result_.memory->candidate_median = median_of(&ReadingPair::candidate, &Reading::peak_bytes);
      if (memory->change() == Change::unknown) needed = std::max(needed, memory->pairs_needed());
    }
    if (needed > 0) result_.needed_s = static_cast<double>(needed + 1) * pair_s();
  }

  /// A second pair shows whether the counts repeat. The interval takes in all four.
  void count(CaseRunner& runner) {
    const ReadingPair first = take_pair(runner);
    const ReadingPair second = take_pair(runner);
    const auto [least_base, most_base] = std::minmax(first.base.cost, second.base.cost);
    const auto [least_new, most_new] = std::minmax(first.candidate.cost, second.candidate.cost);
    result_.cost.ratio = {.value = (least_new + most_new) / (least_base + most_base),
                          .low = least_new / most_base,
                          .high = most_new / least_base};
    result_.cost.change = change_shown_by(result_.cost.ratio, result_.cost.threshold);
  }

  void conclude() {
    const Change memory = result_.memory ? result_.memory->change : Change::none;
    const auto either = [&](Change change) {
      return result_.cost.change == change || memory == change;
    };
    result_.finding = Finding::no_regression;
    if (either(Change::improvement)) result_.finding = Finding::improvement;
    if (either(Change::unknown)) result_.finding = Finding::inconclusive;
    if (either(Change::regression)) result_.finding = Finding::regression;
    if (result_.finding != Finding::inconclusive) result_.needed_s = NAN;
    result_.message = explain_measurement(result_, options_.metric);
  }

  const GateCase& case_;
  const GateOptions& options_;
  double error_rate_;
  CaseResult& result_;
  Stopwatch watch_;
  double reloading_s_ = 0;
  std::mt19937_64 random_{std::random_device{}()};
};

void attach_profiles(CaseRunner& runner, const GateCase& gate_case, CaseResult& result) {
  result.base_profile = runner.profile(gate_case.base);
  result.candidate_profile = runner.profile(gate_case.candidate);
  if (result.candidate_profile.empty()) return;
  for (const FunctionChange& change :
       largest_changes(result.base_profile, result.candidate_profile, 10)) {
    if (change.after <= change.before) continue;
    result.message += fmt::format("; most of all in {} (+{} of CPU)",
                                  function_label(change.name, change.mostly_in),
                                  format_duration(change.after - change.before));
    return;
  }
}

}  // namespace

ExitStatus CaseResult::status() const {
  if (accepted || finding >= Finding::improvement) return ExitStatus::done;
  if (finding == Finding::inconclusive) return ExitStatus::undecided;
  return finding == Finding::no_baseline ? ExitStatus::bad_input : ExitStatus::wrong_or_slower;
}

ExitStatus GateResults::status() const {
  for (const ExitStatus grave :
       {ExitStatus::wrong_or_slower, ExitStatus::bad_input, ExitStatus::undecided}) {
    if (std::ranges::count(cases, grave, &CaseResult::status) > 0) return grave;
  }
  return ExitStatus::done;
}

std::vector<CaseResult> run_gate(const Program& program, const std::vector<GateCase>& cases,
                                 const GateOptions& options, const std::filesystem::path& scratch) {
  std::vector<std::string> names;
  std::ranges::transform(cases, std::back_inserter(names), &GateCase::name);
  for (const std::string& name : options.accept) {
    if (std::ranges::find(names, name) == names.end())
      throw Error("--accept: {}", unknown_name("case", name, names).what());
  }
  if (options.metric == Metric::instructions) require_valgrind();

  std::vector<CaseResult> results;
  for (const GateCase& gate_case : cases) {
    const auto show_progress = [&, done = static_cast<double>(results.size())](double share) {
      ProgressBar::show(gate_case.name, (done + share) / static_cast<double>(cases.size()));
    };
    show_progress(0);
    CaseResult& result = results.emplace_back(gate_case.name);
    result.accepted = std::ranges::count(options.accept, gate_case.name) > 0;
    const Stopwatch watch;
    try {
      if (gate_case.presence == GateCase::Presence::removed)
        throw RunFault{Finding::disappeared, "the base has this case, and the new build does not"};
      const ScratchFolder folder(scratch / "case");
      CaseRunner runner(program, gate_case, options.metric, folder.path());
      CaseGate(gate_case, options, error_rate_among(cases.size()), result)
          .run(runner, show_progress);
      if (result.cost.change == Change::regression &&
          (options.profile || gate_case.config.workload != nullptr))
        attach_profiles(runner, gate_case, result);
    } catch (const RunFault& fault) {
      result.finding = fault.finding;
      result.message = fault.message;
    }
    result.spent_s = watch.seconds();
    // No one intends a crash, and a pass needs no excuse.
    if (result.finding == Finding::failed || result.finding >= Finding::improvement)
      result.accepted = false;
  }
  return results;
}

}  // namespace skytune
