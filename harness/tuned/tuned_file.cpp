#include "harness/tuned/tuned_file.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/output_file.h"
#include "core/progress.h"
#include "core/text.h"
#include "harness/config/toml_entry.h"
#include "harness/machine.h"
#include "harness/measure/fingerprint.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

constexpr int format = 1;

double number_at(const TomlEntry& table, const char* key) {
  const TomlEntry entry = table.at(key);
  const std::optional<double> value = to_number(entry.text());
  if (!value) throw entry.error("must be a number");
  return *value;
}

void check_format(const TomlEntry& root) {
  if (number_at(root, "format") == format) return;
  throw root.at("format").error(
      fmt::format("this skytune reads format {}; upgrade skytune", format));
}

TunedKey read_key(const TomlEntry& entry) {
  return {.machine = entry.at("machine").text(),
          .workload = entry.at("workload").text(),
          .problem_class = entry.at("class").text(),
          .cold = entry.at("cache").parse_with([](const std::string& word) {
            return choose<bool>("cache", word, {{"warm", false}, {"cold", true}});
          })};
}

/// Of the evidence, reads only what loading needs.
TunedEntry read_entry(const TomlEntry& entry) {
  TunedEntry read;
  read.key = read_key(entry);
  read.signature = entry.at("signature").text();
  for (const TomlEntry& knob : entry.at("knobs").entries()) read.knobs[knob.name()] = knob.text();
  if (const std::optional<TomlEntry> evidence = entry.find("evidence")) {
    read.evidence = {.date = evidence->at("date").text(),
                     .peak_bytes = number_at(*evidence, "peak_bytes"),
                     .previous_peak_bytes = number_at(*evidence, "previous_peak_bytes"),
                     .input_bytes = number_at(*evidence, "input_bytes")};
  }
  return read;
}

toml::table to_table(const TunedEntry& entry) {
  toml::table knobs;
  for (const auto& [name, value] : entry.knobs) {
    const std::optional<double> number = to_number(value);
    if (number && std::to_string(std::llround(*number)) == value) {
      knobs.insert(name, std::llround(*number));
    } else {
      knobs.insert(name, value);
    }
  }
  const TunedEntry::Evidence& evidence = entry.evidence;
  // As text, since a TOML float is printed with 17 digits.
  const auto seconds = [](double value) { return fmt::format("{:.4g}s", value); };
  const toml::table evidence_table{
      {"date", evidence.date},
      {"host", evidence.host},
      {"finding", evidence.finding},
      {"configurations", static_cast<std::int64_t>(evidence.configurations)},
      {"runs", static_cast<std::int64_t>(evidence.runs)},
      {"speedup", fmt::format("{:.3f} (95% interval {:.3f} to {:.3f})", evidence.speedup.value,
                              evidence.speedup.low, evidence.speedup.high)},
      {"median", seconds(evidence.median_s)},
      {"previous_median", seconds(evidence.previous_median_s)},
      {"peak_bytes", std::llround(evidence.peak_bytes)},
      {"previous_peak_bytes", std::llround(evidence.previous_peak_bytes)},
      {"input_bytes", std::llround(evidence.input_bytes)}};
  return toml::table{
      {"machine", entry.key.machine},     {"workload", entry.key.workload},
      {"class", entry.key.problem_class}, {"cache", entry.key.cold ? "cold" : "warm"},
      {"signature", entry.signature},     {"knobs", knobs},
      {"evidence", evidence_table}};
}

std::vector<TomlEntry> entries_of(const TomlEntry& root) {
  const std::optional<TomlEntry> list = root.find("entry");
  return list ? list->items() : std::vector<TomlEntry>();
}

/// The file's entries, less those that `replacements` replace.
toml::array entries_to_keep(const fs::path& file, const std::vector<TunedEntry>& replacements) {
  toml::array kept;
  if (!fs::exists(file)) return kept;
  toml::table document;
  try {
    document = TomlEntry::parse(file);
    number_at(TomlEntry(document, file), "format");
  } catch (const Error& error) {
    const fs::path aside = fmt::format("{}.damaged-{}", file.string(), utc_now());
    fs::rename(file, aside);
    notice(fmt::format("{}; the file is kept as {}", error.what(), aside.string()));
    return kept;
  }
  const TomlEntry root(document, file);
  check_format(root);
  for (const TomlEntry& entry : entries_of(root)) {
    bool replaced = false;
    try {
      replaced =
          std::ranges::find(replacements, read_key(entry), &TunedEntry::key) != replacements.end();
    } catch (const Error& unreadable) {
      notice(fmt::format("{}; the entry is left as it is", unreadable.what()));
    }
    if (!replaced) kept.push_back(entry.node());
  }
  return kept;
}

}  // namespace

std::string knob_signature(const Program& program, const Workload& workload) {
  std::string knobs;
  for (const Knob& knob : workload.knobs().all())
    knobs += fmt::format("{}: {}\n", knob.name, knob.legal_values());
  return fmt::format("{} {}, knobs {:.8}", program.name, program.version, hash_of_text(knobs));
}

fs::path usual_tuned_file(const Program& program) {
  const fs::path folder = program.user_folder("XDG_CONFIG_HOME", ".config");
  return folder.empty() ? folder : folder / "tuned.toml";
}

TunedEntries read_tuned_file(const fs::path& file) {
  const toml::table document = TomlEntry::parse(file);
  const TomlEntry root(document, file);
  check_format(root);
  TunedEntries found;
  for (const TomlEntry& entry : entries_of(root)) {
    try {
      found.entries.push_back(read_entry(entry));
    } catch (const Error& error) {
      found.damaged.emplace_back(error.what());
    }
  }
  return found;
}

void store_tuned_entries(const fs::path& file, const std::vector<TunedEntry>& entries) {
  fs::create_directories(fs::absolute(file).parent_path());
  const fs::path lock_file = file.parent_path() / ("." + file.filename().string() + ".lock");
  const Descriptor lock(open(lock_file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock || flock(lock.get(), LOCK_EX) != 0) throw file_error(file, "lock");

  toml::array all = entries_to_keep(file, entries);
  for (const TunedEntry& entry : entries) all.push_back(to_table(entry));
  std::ostringstream text;
  text << "# Tuned defaults. Delete an entry, or the file, to go back to the built-in ones.\n"
       << toml::toml_formatter(toml::table{{"format", format}, {"entry", all}},
                               toml::format_flags::allow_unicode_strings)
       << '\n';
  replace_file(file, text.str());
}

}  // namespace skytune
