#pragma once

#include "core/output_file.h"
#include "core/parallel.h"
#include "io/table_view.h"

namespace skytune {

/// RFC 4180 with a header line. Text is quoted, nulls are empty, and floats have the fewest digits
/// that read back exactly.
void write_csv(const TableView& table, OutputFile& file, const Execution& execution);

}  // namespace skytune
