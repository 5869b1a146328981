#pragma once

#include <filesystem>
#include <vector>

namespace skytune {

/// The share of the files' bytes that is in the page cache, from 0 to 1, judged from a sample.
double cached_share(const std::vector<std::filesystem::path>& files);

/// Drops the files from the page cache, which needs no privilege. An Error if they stay there.
/// Caches below the kernel, in a disk or a hypervisor, are out of its reach.
void evict_from_cache(const std::vector<std::filesystem::path>& files);

/// Drops the files from the page cache and reads them back in order, which gives them other
/// physical pages. It passes over pages that a process has mapped, and files that cannot be read.
void reload_into_cache(const std::vector<std::filesystem::path>& files);

}  // namespace skytune
