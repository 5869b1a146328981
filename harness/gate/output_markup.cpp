#include <algorithm>
#include <cctype>

#include "harness/gate/outputs.h"
#include "harness/gate/wording.h"
#include "harness/json.h"

namespace skytune {
namespace {

/// Valid UTF-8 on one line, without the characters that XML forbids.
std::string clean(const std::string& text) {
  std::string valid = printable(Json::parse(to_text(text)).get<std::string>());
  for (const std::string_view forbidden : {"\uFFFE", "\uFFFF"})
    valid = replaced(valid, forbidden, "\uFFFD");
  return valid;
}

std::string xml(const std::string& text) {
  std::string escaped;
  for (const char letter : clean(text)) {
    const bool is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return escaped;
}

/// A code span, the one place where GitHub leaves mentions, links and tags alone.
std::string code(const std::string& text) {
  const std::string inside = clean(text.substr(0, 600));
  std::string fence = "`";
  while (inside.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0} {1} {0}", fence, inside);
}

std::string markdown_row(const std::vector<std::string>& cells) {
  std::string line = "|";
  for (const std::string& cell : cells) line += " " + replaced(cell, "|", "\\|") + " |";
  return line + "\n";
}

}  // namespace

std::string junit_xml(const GateResults& results) {
  const std::map<ExitStatus, const char*> elements{{ExitStatus::wrong_or_slower, "failure"},
                                                   {ExitStatus::bad_input, "error"},
                                                   {ExitStatus::undecided, "skipped"}};
  std::map<ExitStatus, std::size_t> counts;
  double total_s = 0;
  std::string cases;
  for (const CaseResult& result : results.cases) {
    ++counts[result.status()];
    total_s += result.spent_s;
    const std::string message = xml(verdict_of(result) + ": " + result.message);
    cases += fmt::format("    <testcase classname=\"check\" name=\"{}\" time=\"{:.3f}\">\n",
                         xml(result.name), result.spent_s);
    if (result.status() != ExitStatus::done)
      cases += fmt::format("      <{} message=\"{}\"/>\n", elements.at(result.status()), message);
    cases += fmt::format("      <system-out>{}</system-out>\n    </testcase>\n", message);
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="check" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}" timestamp="{:.19}">
{}  </testsuite>
</testsuites>
)",
                     results.cases.size(), counts[ExitStatus::wrong_or_slower],
                     counts[ExitStatus::bad_input], counts[ExitStatus::undecided], total_s,
                     results.started, cases);
}

std::string markdown_summary(const GateResults& results) {
  std::vector<std::string> headings = table_headings();
  std::vector<std::string> rules;
  for (std::string& heading : headings) {
    rules.emplace_back(heading.starts_with('>') ? "--:" : "---");
    if (heading.starts_with('>')) heading.erase(0, 1);
  }
  std::vector<const CaseResult*> gravest_first;
  gravest_first.reserve(results.cases.size());
  for (const CaseResult& result : results.cases) gravest_first.push_back(&result);
  std::ranges::stable_sort(gravest_first, {}, &CaseResult::finding);

  std::string table = markdown_row(headings) + markdown_row(rules);
  std::string reasons;
  std::size_t shown = 0;
  for (; shown < gravest_first.size() && table.size() + reasons.size() < 50'000; ++shown) {
    const CaseResult& result = *gravest_first[shown];
    std::vector<std::string> cells = table_row(result, results.metric);
    cells[0] = code(cells[0]);
    if (result.status() != ExitStatus::done) cells[1] = "**" + cells[1] + "**";
    table += markdown_row(cells);
    if (result.finding != Finding::no_regression)
      reasons += fmt::format("- {}: {}\n", code(result.name), code(result.message));
  }
  if (shown < gravest_first.size())
    reasons += fmt::format("- {} more are in check.json.\n", gravest_first.size() - shown);
  return fmt::format("### {}\n\n{} against {}, by {}.\n\n{}\n{}", results.headline(),
                     code(results.candidate.label), code(results.base.label),
                     name_of(results.metric, metric_names), table, reasons);
}

}  // namespace skytune
