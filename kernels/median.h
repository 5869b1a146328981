#pragma once

#include <span>

#include "core/parallel.h"

namespace skytune {

/// Exact. No value may be NaN. The median of none is NaN.
double median_of(std::span<const double> values, const Execution& execution);

}  // namespace skytune
