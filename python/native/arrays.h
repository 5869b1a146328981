#pragma once

// The kernels, on positions in the caller's memory.

#include <cstdint>
#include <tuple>

#include "core/buffer.h"
#include "kernels/sky/positions.h"
#include "python/native/call.h"

namespace skytune::python {

using Integers = Buffer<std::int64_t>;

/// Rows of `first`, rows of `second`, and arcseconds. `radius` and `find` are as the options.
std::tuple<Integers, Integers, Buffer<double>> match(Call& call, Positions first, Positions second,
                                                     const std::string& radius,
                                                     const std::string& find);

/// Each row's group and its size. A lone row has 0 and 1.
std::tuple<Integers, Integers> group(Call& call, Positions positions, const std::string& radius);

/// -1 for an invalid position.
Integers healpix_index(Call& call, Positions positions, int order, bool is_ring);

}  // namespace skytune::python
