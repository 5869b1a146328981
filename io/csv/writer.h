#pragma once

#include "io/encoder.h"

namespace skytune {

/// RFC 4180 with a line of names. Nulls are empty, arrays are JSON, and floats have the fewest
/// digits that read back exactly.
RowFormat csv_format(char delimiter);

/// The same under a YAML header that gives types, units and the rest.
RowFormat ecsv_format();

}  // namespace skytune
