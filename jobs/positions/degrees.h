#pragma once

#include <span>

#include "core/buffer.h"
#include "core/parallel.h"
#include "io/table.h"
#include "jobs/positions/columns.h"

namespace skytune {

/// One coordinate of every row, in degrees, with NaN for null.
struct Degrees {
  /// The table's own memory where that needs no change, and otherwise `converted`.
  std::span<const double> values;
  Buffer<double> converted;
};

/// A column of numbers times `scale`, with NaN for null.
Buffer<double> read_numbers(const Column& column, double scale, const Execution& execution);

/// Numbers with no unit are degrees. Sexagesimal with no unit is hours if `sexagesimal_in_hours`.
/// A bad cell is a RowError.
Degrees read_degrees(const arrow::RecordBatch& table, const CoordinateColumns& columns, Axis axis,
                     bool sexagesimal_in_hours, const Execution& execution);

}  // namespace skytune
