#include "harness/gate/outputs.h"
#include "harness/gate/wording.h"
#include "harness/json.h"

namespace skytune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Revision, label, commit)

namespace {

/// JSON has no NaN or infinity, so what is unknown or unbounded is null.
Json measured_json(const Measured& measured) {
  return {{"verdict", name_of(measured.change, change_names)},
          {"ratio", measured.ratio.value},
          {"low", measured.ratio.low},
          {"high", measured.ratio.high},
          {"threshold", measured.threshold},
          {"base", measured.base_median},
          {"new", measured.candidate_median}};
}

Json profile_json(const CaseResult& result) {
  if (result.candidate_profile.empty()) return nullptr;
  return {{"difference",
           changes_json(largest_changes(result.base_profile, result.candidate_profile, 15))},
          {"base", folded(result.base_profile, 1e12)},
          {"new", folded(result.candidate_profile, 1e12)}};
}

Json case_json(const CaseResult& result, Metric metric) {
  Json row{{"name", result.name}};
  row.update(measured_json(result.cost));
  row.update({{"verdict", name_of(result.finding, finding_names)},
              {"passed", result.status() == ExitStatus::done},
              {"accepted", result.accepted},
              {"message", result.message},
              {"memory", result.memory ? measured_json(*result.memory) : Json()},
              {"pairs", result.pairs.size()},
              {"spent_s", result.spent_s},
              {"needed_s", result.needed_s},
              {"cells", table_row(result, metric)},
              {"profile", profile_json(result)},
              {"samples", Json::array()}});
  for (const ReadingPair& pair : result.pairs) {
    row["samples"].push_back({{"at_s", pair.at_s},
                              {"base_first", pair.base_first},
                              {"base", pair.base.cost},
                              {"new", pair.candidate.cost},
                              {"base_peak_bytes", pair.base.peak_bytes},
                              {"new_peak_bytes", pair.candidate.peak_bytes}});
  }
  return row;
}

}  // namespace

std::string check_json(const GateResults& results) {
  Json document{{"format", 1},
                {"kind", "check"},
                {"exit_status", static_cast<int>(results.status())},
                {"headline", results.headline()},
                {"base", results.base},
                {"new", results.candidate},
                {"metric", name_of(results.metric, metric_names)},
                {"suite_error_rate", suite_error_rate},
                {"command_line", results.command_line},
                {"started", results.started},
                {"machine", results.machine},
                {"headings", table_headings()},
                {"cases", Json::array()}};
  for (const CaseResult& result : results.cases)
    document["cases"].push_back(case_json(result, results.metric));
  return to_text(document) + "\n";
}

}  // namespace skytune
