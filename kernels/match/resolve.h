#pragma once

#include <cstdint>
#include <span>

#include "core/buffer.h"
#include "kernels/match/crossmatch.h"
#include "kernels/match/pair_collector.h"

namespace skytune {

/// Applies a `find` mode to pairs that are ordered by row1 and then row2.
/// Returns a byte for each pair: 1 to keep it, 0 to drop it.
Buffer<std::uint8_t> resolve(std::span<const Pair> pairs, Find find, const Side& table1,
                             const Side& table2, const MatchTuning& tuning);

}  // namespace skytune
