#pragma once

#include <cstddef>

#include "io/tuning.h"

namespace skytune::binary {

/// Copies `count` big-endian numbers of `width` bytes (1, 2, 4 or 8), `stride` bytes apart, to an
/// array of native ones. `values` may be `cells` if the stride is the width. Returns whether any
/// would be NaN as a float or a double.
bool gather_swapped(ByteSwap method, const char* cells, std::size_t stride, std::size_t width,
                    std::size_t count, char* values);

}  // namespace skytune::binary
