#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/text_table.h"
#include "harness/json.h"

namespace skytune {
namespace {

Json describe(const Knob& knob) {
  const auto typed = [](const std::vector<std::string>& values) {
    Json list = Json::array();
    std::ranges::transform(values, std::back_inserter(list), typed_value);
    return list;
  };
  Json entry{
      {"name", knob.name}, {"help", knob.help}, {"default", typed_value(knob.default_value)}};
  if (knob.choices.empty()) {
    entry["min"] = knob.lowest;
    entry["max"] = knob.highest;
  } else {
    entry["values"] = typed(knob.choices);
  }
  entry["sweep"] = typed(knob.worth_sweeping);
  entry["active_when"] = knob.active_when.empty() ? Json() : Json(knob.active_when);
  return entry;
}

void print_json(const std::vector<const Workload*>& workloads) {
  Json document{{"format", 1}, {"workloads", Json::array()}};
  for (const Workload* workload : workloads) {
    Json entry{
        {"name", workload->name()}, {"summary", workload->summary()}, {"knobs", Json::array()}};
    for (const Knob& knob : workload->knobs().all()) entry["knobs"].push_back(describe(knob));
    document["workloads"].push_back(entry);
  }
  fmt::print("{}\n", to_text(document));
}

void print_tables(const std::vector<const Workload*>& workloads) {
  for (const Workload* workload : workloads) {
    fmt::print("{}{}: {}\n", workload == workloads.front() ? "" : "\n", workload->name(),
               workload->summary());
    TextTable table({"knob", "default", "values", "meaning"});
    for (const Knob& knob : workload->knobs().all()) {
      table.add({knob.name, knob.default_value, knob.legal_values(), knob.help});
      if (!knob.active_when.empty()) table.add({"", "", "", "(when " + knob.active_when + ")"});
    }
    table.print();
  }
}

ExitStatus run(const Invocation& invocation) {
  std::vector<const Workload*> workloads = invocation.program.workloads;
  if (!invocation.arguments.inputs.empty())
    workloads = {&invocation.program.workload(only_input(invocation, "workload"))};
  (invocation.has("json") ? print_json : print_tables)(workloads);
  return ExitStatus::done;
}

}  // namespace

Command knobs_command(const Program& program) {
  return {.name = "knobs",
          .summary = "List the knobs of the built-in workloads",
          .example = program.name + " knobs --json",
          .inputs = {.value_name = "WORKLOAD", .help = "By default, all of them"},
          .options = {{.name = "json", .help = "Print JSON"}},
          .run = run};
}

}  // namespace skytune
