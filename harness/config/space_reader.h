#pragma once

// Private to the harness: it is not installed.

#include "harness/config/config.h"
#include "harness/config/toml_entry.h"

namespace skytune {

/// From a config's [knobs], [active] and `constraints`. `workload` is null for a command.
Space read_space(const TomlEntry& root, const Workload* workload, const ConfigOverrides& overrides);

/// From a config's [[step]] tables, whose configurations it puts in `ladder`.
Space read_ladder(const TomlEntry& root, const Workload* workload, Ladder& ladder);

}  // namespace skytune
