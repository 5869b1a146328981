#pragma once

#include "core/output_file.h"
#include "core/parallel.h"
#include "io/table_view.h"

namespace skytune {

/// Writes an empty primary HDU and one binary table. The bytes depend on the table alone.
/// An integer column with nulls gets a TNULL that none of its values equals.
void write_fits(const TableView& table, OutputFile& file, const Execution& execution);

}  // namespace skytune
