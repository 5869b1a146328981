#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/program.h"
#include "harness/search/fit.h"

namespace skytune {

/// What an entry is for.
struct TunedKey {
  std::string machine;
  std::string workload;
  std::string problem_class;
  bool cold = false;

  bool operator==(const TunedKey&) const = default;
};

/// The defaults for one key, and the measurements that chose them.
struct TunedEntry {
  TunedKey key;
  /// As knob_signature gave it then. An entry with another is stale.
  std::string signature;
  /// Only the knobs that differ from the built-in defaults.
  KnobValues knobs;

  struct Evidence {
    std::string date;
    std::string host;
    std::string finding;
    std::size_t configurations = 0;
    std::size_t runs = 0;
    /// The previous default's time over this one's.
    Ratio speedup;
    double median_s = 0;
    double previous_median_s = 0;
    double peak_bytes = 0;
    double previous_peak_bytes = 0;
    double input_bytes = 0;
  } evidence;
};

/// Changes with the program's version, and with the workload's knobs and their legal values.
std::string knob_signature(const Program& program, const Workload& workload);

/// $XDG_CONFIG_HOME/PROGRAM/tuned.toml, or the same under ~/.config. Empty if neither is set.
std::filesystem::path usual_tuned_file(const Program& program);

struct TunedEntries {
  std::vector<TunedEntry> entries;
  /// A message for each entry that could not be read.
  std::vector<std::string> damaged;
};

/// A file that is not TOML, or is of a newer format, is an Error.
TunedEntries read_tuned_file(const std::filesystem::path& file);

/// Adds the entries, replacing those with the same keys and keeping all others as they are.
/// Safe beside other writers. A file that is not TOML is moved aside; a newer format is an Error.
void store_tuned_entries(const std::filesystem::path& file, const std::vector<TunedEntry>& entries);

}  // namespace skytune
