#include "harness/tuned/defaults.h"

#include <algorithm>
#include <cstdlib>

#include "core/input_file.h"
#include "core/progress.h"
#include "core/resources.h"
#include "core/text.h"
#include "core/units.h"
#include "harness/machine.h"
#include "harness/measure/page_cache.h"
#include "harness/tuned/tuned_file.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

void check_usable(const TunedEntry& entry, const Program& program, const Workload& workload,
                  double input_bytes) {
  if (entry.signature != knob_signature(program, workload)) {
    throw Error("its entry is stale, from {}; run '{} tune' again", entry.signature, program.name);
  }
  workload.knobs().complete(entry.knobs);
  const TunedEntry::Evidence& evidence = entry.evidence;
  const double growth =
      evidence.input_bytes > 0 ? std::max(input_bytes / evidence.input_bytes, 1.0) : 1;
  const double needed = growth * evidence.peak_bytes;
  if (needed > static_cast<double>(available_memory()) &&
      evidence.peak_bytes > evidence.previous_peak_bytes) {
    throw Error("its entry would need about {} of memory, more than this process has",
                format_bytes(needed));
  }
}

/// Nothing where there is simply no entry for this problem. An Error where there should have been.
std::optional<TunedEntry> find_entry(const fs::path& file, const Program& program,
                                     const Workload& workload, const Arguments& arguments,
                                     TunedKey key, std::optional<bool> cold) {
  TunedEntries found = read_tuned_file(file);
  std::vector<TunedEntry>& entries = found.entries;
  std::erase_if(entries,
                [&](const TunedEntry& entry) { return entry.key.workload != key.workload; });
  const bool has_any = !entries.empty();
  std::erase_if(entries, [&](const TunedEntry& entry) { return entry.key.machine != key.machine; });
  if (has_any && entries.empty() && found.damaged.empty()) {
    throw Error("{}: was tuned on another kind of machine; run '{} tune' on this one",
                file.string(), program.name);
  }
  key.cold = cold ? *cold : cached_share(arguments.input_files()) < 0.5;
  const auto entry = std::ranges::find(entries, key, &TunedEntry::key);
  if (entry == entries.end()) {
    if (!found.damaged.empty()) throw Error("{}", found.damaged.front());
    return std::nullopt;
  }
  at_place(file.string(),
           [&] { check_usable(*entry, program, workload, arguments.input_bytes()); });
  return *entry;
}

void apply_tuned(ChosenKnobs& chosen, const Program& program, const Workload& workload,
                 const Arguments& arguments, KnobRequest request) {
  if (const char* named = std::getenv(tuned_variable); named != nullptr && request.tuned.empty())
    request.tuned = named;
  const fs::path file = request.tuned.empty() ? usual_tuned_file(program) : fs::path(request.tuned);
  std::error_code unreadable;
  if (request.tuned == "none" || (request.tuned.empty() && !fs::exists(file, unreadable))) return;
  if (!request.tuned.empty()) const InputFile must_exist(file);

  const TunedKey key{.machine = machine_key(),
                     .workload = workload.name(),
                     .problem_class = workload.problem_class(arguments)};
  std::optional<TunedEntry> entry;
  try {
    entry = find_entry(file, program, workload, arguments, key, request.cold);
  } catch (const Error& error) {
    notice(fmt::format("Using built-in defaults: {}", error.what()));
  }
  if (!entry) return;
  for (const auto& [written_name, value] : entry->knobs) {
    const Knob& knob = workload.knobs().find(written_name);
    chosen.values[knob.name] = knob.canonical(value);
    chosen.origins[knob.name] =
        fmt::format("tuned for {} {} inputs, in {}", entry->key.problem_class,
                    entry->key.cold ? "cold" : "warm", file.string());
    if (knob.name == "threads" &&
        to_number(chosen.values[knob.name]) > static_cast<double>(available_cores())) {
      chosen.values[knob.name] = std::to_string(available_cores());
      chosen.origins[knob.name] += fmt::format("; clamped from {} to the usable cores", value);
    }
  }
}

}  // namespace

ChosenKnobs choose_knobs(const Program& program, const Workload& workload,
                         const Arguments& arguments, const KnobRequest& request) {
  KnobValues set;
  for (const std::string& assignment : request.sets) {
    const auto [name, value] = parse_assignment(assignment);
    const Knob& knob = workload.knobs().find(name);
    set[knob.name] = knob.canonical(value);
  }
  ChosenKnobs chosen{.values = workload.knobs().defaults()};
  for (const auto& knob : chosen.values) chosen.origins[knob.first] = "built in";
  apply_tuned(chosen, program, workload, arguments, request);
  for (const auto& [name, value] : set) {
    chosen.values[name] = value;
    chosen.origins[name] = "--set";
  }
  return chosen;
}

std::string ChosenKnobs::explanation(const Workload& workload) const {
  const KnobValues active = workload.knobs().active(values);
  std::vector<std::string> lines;
  for (const Knob& knob : workload.knobs().all()) {
    lines.push_back(fmt::format("{:<24} {}{}", knob.name + " = " + values.at(knob.name),
                                origins.at(knob.name),
                                active.contains(knob.name) ? "" : " (no effect here)"));
  }
  return join(lines, "\n");
}

}  // namespace skytune
