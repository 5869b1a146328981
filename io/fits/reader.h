#pragma once

#include <string>

#include "core/input_file.h"
#include "core/parallel.h"
#include "io/table.h"

namespace skytune {

/// Reads a binary table. TNULL, NaN, a blank string and a zero logical byte become nulls; scaled
/// columns become float64. RADESYS and EQUINOX go to the schema's metadata.
Table read_fits(const InputFile& file, const std::string& part, const Execution& execution);

}  // namespace skytune
