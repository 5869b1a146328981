#pragma once

#include <string>

#include "core/input_file.h"
#include "io/fits/layout.h"

namespace skytune::fits {

/// The binary table that `part` picks: an HDU's number, counting the primary as 0, or its EXTNAME.
/// With no `part`, the first table. The file is known to hold all of its rows.
TableLayout read_layout(const InputFile& file, const std::string& part);

/// An empty primary HDU and the table's header, padded to whole records.
std::string encode_headers(const TableLayout& layout);

}  // namespace skytune::fits
