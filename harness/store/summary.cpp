#include "harness/store/summary.h"

#include <algorithm>

#include "core/units.h"
#include "harness/config/placeholders.h"
#include "harness/json.h"

namespace skytune {
namespace {

/// Null for what was not measured.
Json whole(double value) { return std::isnan(value) ? Json() : Json(std::llround(value)); }

Json ratio_json(const Ratio& ratio) {
  return {{"value", ratio.value}, {"low", ratio.low}, {"high", ratio.high}};
}

Json row_for(const Standing& standing, const std::string& problem) {
  Json row{{"knobs", typed_knobs(standing.knobs)},
           {"status", name_of(standing.status, status_names)},
           {"runs", standing.runs},
           {"median_s", nullptr},
           {"peak_bytes", nullptr},
           {"problem", problem},
           {"default", standing.is_default},
           {"tied", standing.tied}};
  if (!standing.message.empty()) row["message"] = standing.message;
  if (!standing.ratio) return row;
  row["median_s"] = standing.usage.wall_s;
  row["peak_bytes"] = whole(standing.usage.peak_bytes);
  row["cpu_s"] = standing.usage.cpu_s;
  row["ratio"] = ratio_json(*standing.ratio);
  for (std::size_t i = 0; i < counter_names.size(); ++i)
    row[counter_names[i]] = whole(standing.usage.counters[i]);
  row["stages"] = stages_json(standing.stages);
  return row;
}

/// The winner under each count of threads, if one thread and another count were run.
std::vector<ThreadTime> thread_times(const Verdict& verdict) {
  std::map<std::size_t, double> by_threads;
  for (const Standing& standing : verdict.standings) {
    if (!standing.ratio || !standing.knobs.contains("threads")) continue;
    const Standing& winner = *verdict.winner();
    KnobValues alike = winner.knobs;
    const double threads = to_number(alike["threads"] = standing.knobs.at("threads")).value_or(0);
    if (alike == standing.knobs && threads >= 1 && threads < 1e6)
      by_threads[static_cast<std::size_t>(threads)] = standing.ratio->value * winner.usage.wall_s;
  }
  std::vector<ThreadTime> times;
  times.reserve(by_threads.size());
  for (const auto& [threads, seconds] : by_threads) times.push_back({threads, seconds});
  return times.size() > 1 && times.front().threads == 1 ? times : std::vector<ThreadTime>();
}

std::string speedup_over(const Standing& other, std::string_view which) {
  const Ratio ratio = other.ratio.value_or(Ratio{});
  return fmt::format("{:.2f} times as fast as {} (95% interval {:.2f} to {:.2f})", ratio.value,
                     which, ratio.low, ratio.high);
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WayToApply, how, line)

std::vector<Rung> rungs_of(const Ladder& ladder, const Ledger& ledger) {
  std::vector<Rung> rungs;
  if (ladder.empty()) return rungs;
  const Fit fit(ledger, ledger.samples());
  std::optional<std::size_t> before;
  for (const auto& [name, knobs] : ladder) {
    const std::optional<std::size_t> config = ledger.find(knobs);
    if (!config || !fit.has(*config)) continue;
    rungs.push_back({name, knobs, std::exp(fit.log_time(*config)),
                     fit.ratio(before.value_or(*config), *config)});
    before = config;
  }
  return rungs;
}

std::vector<WayToApply> ways_to_apply(const Results& results, const Verdict& verdict,
                                      const std::filesystem::path& folder) {
  const Standing* const winner = verdict.winner();
  if (winner == nullptr || winner->knobs.empty() || winner->is_default) return {};
  std::vector<std::string> words;
  if (results.workload.empty()) {
    for (const auto& [name, value] : results.environment)
      words.push_back(name + "=" + shell_quoted(fill(value, winner->knobs)));
    for (const std::string& word : results.command)
      words.push_back(shell_quoted(fill(word, winner->knobs)));
    return {{"To use it", join(words, " ")}};
  }
  for (const auto& [name, value] : winner->knobs)
    words.push_back("--set " + shell_quoted(fmt::format("{}={}", name, value)));
  std::vector<WayToApply> ways{{"To use it once", join(words, " ")}};
  if (verdict.baseline() != nullptr && verdict.confirmed) {
    ways.push_back({"To make it this machine's default",
                    fmt::format("{} tune --from {}", split(results.program, ' ').front(),
                                shell_quoted(folder))});
  }
  return ways;
}

std::string headline(const Verdict& verdict) {
  const Standing* const winner = verdict.winner();
  if (winner == nullptr) return "No configuration gave a verified answer.";
  std::string text =
      fmt::format("{} wins, at {}", label_of(winner->knobs), format_duration(winner->usage.wall_s));
  const Standing* const baseline = verdict.baseline();
  if (baseline == winner) {
    text += ". It is the default";
    if (verdict.standings.size() > 1 && verdict.standings[1].ratio && !verdict.standings[1].tied)
      text += ", and " + speedup_over(verdict.standings[1], "the next");
  } else if (baseline != nullptr) {
    text += ": " + speedup_over(*baseline, "the default");
  }
  const auto ties =
      static_cast<std::size_t>(std::ranges::count_if(verdict.standings, &Standing::tied));
  if (ties > 0)
    text += fmt::format(". {} tied with it",
                        ties == 1 ? "1 other is" : fmt::format("{} others are", ties));
  return text +
         (verdict.confirmed
              ? "."
              : ". Not yet confirmed on fresh samples: run the sweep again with more budget.");
}

std::string summary_json(const Results& results, const std::vector<Verdict>& verdicts,
                         const std::filesystem::path& folder) {
  const std::optional<KnobValues> best = best_on_all(verdicts);
  Json summary{{"format", 1},
               {"kind", "sweep"},
               {"best", best ? typed_knobs(*best) : Json()},
               {"workload", results.workload},
               {"command", results.command},
               {"program", results.program},
               {"command_line", results.command_line},
               {"started", results.started},
               {"search", results.raced ? "race" : "grid"},
               {"cache", results.cold ? "cold" : "warm"},
               {"verified", results.verified},
               {"machine", results.machine},
               {"foreign_load", results.foreign_load()},
               {"too_busy", results.too_busy()},
               {"problems", Json::array()},
               {"configs", Json::array()}};
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const ProblemResults& problem = results.problems[i];
    const Verdict& verdict = verdicts[i];
    Json steps = Json::array();
    for (const Rung& rung : rungs_of(results.ladder, problem.ledger)) {
      steps.push_back({{"name", rung.name},
                       {"knobs", typed_knobs(rung.knobs)},
                       {"time_s", rung.seconds},
                       {"gain", ratio_json(rung.gain)}});
    }
    summary["problems"].push_back(
        {{"name", problem.name},
         {"best", verdict.winner() != nullptr ? typed_knobs(verdict.winner()->knobs) : Json()},
         {"confirmed", verdict.confirmed},
         {"headline", headline(verdict)},
         {"apply", ways_to_apply(results, verdict, folder)},
         {"scaling", scaling_json(thread_times(verdict))},
         {"steps", steps},
         {"reference", typed_knobs(problem.reference)},
         {"answer", problem.answer},
         {"noise", verdict.noise},
         {"samples", problem.ledger.samples().size()}});
    for (const Standing& standing : verdict.standings)
      summary["configs"].push_back(row_for(standing, problem.name));
  }
  return to_text(summary) + "\n";
}

}  // namespace skytune
