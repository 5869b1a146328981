#pragma once

#include "io/encoder.h"

namespace skytune {

/// An empty primary HDU and one binary table.
RowFormat fits_format();

}  // namespace skytune
