#pragma once

#include <cstdint>

#include "core/buffer.h"
#include "kernels/match/crossmatch.h"

namespace skytune {

/// For each pair, the group of pairs that it is linked to through shared rows, directly or not.
/// Both are 0 for a pair that shares no row. Groups count from 1 in order of first appearance.
struct PairGroups {
  Buffer<std::int32_t> ids;
  Buffer<std::int64_t> sizes;
};

PairGroups group_pairs(const Matches& matches, std::size_t table2_rows, const Execution& execution);

}  // namespace skytune
