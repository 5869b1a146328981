#include <algorithm>
#include <set>

#include "cli/present.h"
#include "cli/text_table.h"
#include "core/output_file.h"
#include "core/progress.h"
#include "core/units.h"
#include "harness/store/report.h"
#include "harness/store/summary.h"

namespace skytune {
namespace {

constexpr std::size_t most_rows = 20;

std::string remark_on(const Standing& standing, bool is_winner) {
  std::vector<std::string> remarks;
  if (is_winner) remarks.emplace_back("winner");
  if (standing.tied) remarks.emplace_back("tied");
  if (standing.status != Status::ok) remarks.push_back(name_of(standing.status, status_names));
  if (standing.is_default) remarks.emplace_back("default");
  return join(remarks, ", ");
}

void print_times(const Verdict& verdict) {
  std::vector<const Standing*> timed;
  std::set<std::string> knobs;
  for (const Standing& standing : verdict.standings) {
    if (standing.ratio) timed.push_back(&standing);
    for (const auto& knob : standing.knobs) knobs.insert(knob.first);
  }
  if (timed.empty()) return;
  std::vector<std::string> headings(knobs.begin(), knobs.end());
  headings.insert(headings.end(), {">median", ">ratio", "95% interval", ">runs", ">memory", ""});
  TextTable table(headings);
  std::size_t shown = 0;
  for (const Standing* standing : timed) {
    // Past the leaders, only the default and the slowest.
    if (shown >= most_rows && !standing->is_default && standing != timed.back()) continue;
    ++shown;
    std::vector<std::string> cells;
    cells.reserve(headings.size());
    for (const std::string& knob : knobs)
      cells.push_back(standing->knobs.contains(knob) ? standing->knobs.at(knob) : "-");
    const Ratio ratio = standing->ratio.value_or(Ratio{});
    const bool is_winner = standing == timed.front();
    cells.insert(cells.end(),
                 {format_duration(standing->usage.wall_s), fmt::format("{:.2f}", ratio.value),
                  is_winner ? "" : fmt::format("{:.2f} to {:.2f}", ratio.low, ratio.high),
                  std::to_string(standing->runs), format_bytes(standing->usage.peak_bytes),
                  remark_on(*standing, is_winner)});
    table.add(cells);
  }
  table.print();
  if (shown < timed.size()) fmt::print("({} more in the report)\n", timed.size() - shown);
}

void print_rungs(const std::vector<Rung>& rungs) {
  if (rungs.empty()) return;
  TextTable table({"step", ">time", ">gain", "95% interval", ">in all"});
  for (const Rung& rung : rungs) {
    table.add({rung.name, format_duration(rung.seconds), fmt::format("{:.2f}", rung.gain.value),
               &rung == &rungs.front()
                   ? ""
                   : fmt::format("{:.2f} to {:.2f}", rung.gain.low, rung.gain.high),
               fmt::format("{:.2f}", rungs.front().seconds / rung.seconds)});
  }
  table.print();
}

void print_faults(const Verdict& verdict) {
  std::map<Status, std::size_t> counts;
  for (const Standing& standing : verdict.standings) {
    if (standing.message.empty() ||
        ++counts[standing.status] > (standing.status == Status::timeout ? 3 : most_rows))
      continue;
    fmt::print("{}: {}\n", upper_case(name_of(standing.status, status_names)),
               printable(label_of(standing.knobs) + ": " + standing.message));
  }
}

void print_tally(const Verdict& verdict, const ProblemResults& problem, bool verified) {
  std::map<Status, std::size_t> counts;
  for (const Standing& standing : verdict.standings)
    ++counts[standing.status == Status::dropped ? Status::ok : standing.status];
  const std::string good = counted(counts[Status::ok], "configuration");
  std::string line = verified
                         ? fmt::format("{} gave the reference answer ({})", good, problem.answer)
                         : good + " ran, with verification off";
  for (const auto& [status, count] : counts) {
    if (status != Status::ok)
      line += fmt::format("; {} {}", with_commas(count), name_of(status, status_names));
  }
  fmt::print("\n{}.\n", line);
}

}  // namespace

ExitStatus present_sweep(const Results& results, const std::filesystem::path& folder) {
  const std::vector<Verdict> verdicts = results.verdicts();
  replace_file(folder / "summary.json", summary_json(results, verdicts, folder));
  bool any_wrong = false;
  bool all_won = true;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const ProblemResults& problem = results.problems[i];
    if (!problem.name.empty())
      fmt::print("{}== {} ==\n", i == 0 ? "" : "\n", printable(problem.name));
    if (results.ladder.empty()) print_times(verdicts[i]);
    print_rungs(rungs_of(results.ladder, problem.ledger));
    print_faults(verdicts[i]);
    print_tally(verdicts[i], problem, results.verified);
    fmt::print("{}\n", printable(headline(verdicts[i])));
    for (const WayToApply& way : ways_to_apply(results, verdicts[i], folder))
      fmt::print("{}: {}\n", way.how, printable(way.line));
    any_wrong = any_wrong ||
                std::ranges::count(verdicts[i].standings, Status::wrong, &Standing::status) > 0;
    all_won = all_won && verdicts[i].winner() != nullptr;
  }
  if (const auto best = best_on_all(verdicts); best && verdicts.size() > 1) {
    fmt::print("\nBest on all problems together: {}\n", printable(label_of(*best)));
  }
  std::fflush(stdout);
  if (results.too_busy()) {
    notice(fmt::format(
        "The machine was too busy to trust these times: other programs took {:.0f}% of its cores.",
        100 * results.foreign_load()));
  }
  if (any_wrong) return ExitStatus::wrong_or_slower;
  return all_won ? ExitStatus::done : ExitStatus::bad_input;
}

void present_report(const Program& program, const std::filesystem::path& folder) {
  std::fflush(stdout);
  try {
    build_report(program, {folder}, folder / "report.html", true);
    fmt::print("Report: {}\n", (folder / "report.html").string());
  } catch (const Error& error) {
    std::filesystem::remove(folder / "report.html");  // It would show older results.
    notice(fmt::format("{}. The results are saved, and '{} report' can build it later.",
                       error.what(), program.name));
  }
}

}  // namespace skytune
