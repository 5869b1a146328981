#pragma once

// Private to the harness: it is not installed.

#include "harness/config/config.h"
#include "harness/config/toml_entry.h"

namespace skytune {

/// A config that is one table of `file`, and may hold `other_keys` for the caller to read.
Config read_config_table(const Program& program, const std::filesystem::path& file,
                         const TomlEntry& root, const ConfigOverrides& overrides,
                         const std::vector<std::string>& other_keys);

/// One command or a list of them, whose only placeholder is {root}.
Steps read_steps(const std::optional<TomlEntry>& entry);

}  // namespace skytune
