#pragma once

#include <map>
#include <string>

namespace skytune {

/// The kind of machine: its CPU, core count and memory, whatever share of them this process has.
/// Like nodes of a cluster have one key.
std::string machine_key();

/// The machine and this build, as labelled facts for a report.
std::map<std::string, std::string> describe_machine();

/// CPU seconds spent since boot on the cores that this process may use, by anything but this
/// process and its finished children. Includes time that a hypervisor took. Moves in 10 ms steps.
double foreign_cpu_seconds();

/// The present time in UTC, such as "2027-01-02T17:13:24Z".
std::string utc_now();

}  // namespace skytune
