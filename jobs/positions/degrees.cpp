#include "jobs/positions/degrees.h"

#include <arrow/array/array_binary.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/text.h"
#include "core/units.h"
#include "io/doubles.h"
#include "io/source.h"
#include "jobs/positions/sexagesimal.h"

namespace skytune {
namespace {

constexpr double null = std::numeric_limits<double>::quiet_NaN();

/// Degrees per unit, for a plain number and for the first field of a sexagesimal one.
struct Scales {
  double plain = 1;
  double sexagesimal = 1;
};

Scales scales_for(std::string unit, bool sexagesimal_in_hours) {
  // A stream asks for each batch, so the usual unit is not looked up.
  if (unit == "deg") return {};
  // VizieR writes "h:m:s", quotes included.
  if (unit.size() > 1)
    std::erase_if(unit, [](char letter) { return letter == ':' || letter == '"'; });
  if (unit.empty() || unit == "---") return {.sexagesimal = sexagesimal_in_hours ? 15.0 : 1.0};
  if (lower_case(unit) == "hms") unit = "h";
  if (lower_case(unit) == "dms") unit = "deg";
  return {.plain = degrees_per(unit), .sexagesimal = degrees_per(unit)};
}

Buffer<double> from_text(const Column& column, Scales scales, const Execution& execution) {
  const arrow::LargeStringArray texts(column);
  Buffer<double> degrees(static_cast<std::size_t>(texts.length()));
  // The first bad row of each block, so that the message is the same on any threads.
  std::vector<std::size_t> bad_rows(block_count(execution, degrees.size()), degrees.size());
  parallel_for(execution, degrees.size(), [&](const Block& block) {
    for (std::size_t row = block.begin; row < block.end; ++row) {
      const std::string_view text = trim(texts.GetView(static_cast<std::int64_t>(row)));
      degrees[row] = null;
      if (text.empty() || texts.IsNull(static_cast<std::int64_t>(row))) continue;
      const std::optional<WrittenAngle> angle = parse_written_angle(text);
      if (!angle) {
        bad_rows[block.index] = row;
        return;
      }
      const double implied = angle->is_sexagesimal ? scales.sexagesimal : scales.plain;
      degrees[row] =
          angle->value * (angle->degrees_per_unit != 0 ? angle->degrees_per_unit : implied);
    }
  });
  for (const std::size_t row : bad_rows) {
    if (row == degrees.size()) continue;
    throw RowError(row, "", "holds {:?}, which is not an angle",
                   texts.GetView(static_cast<std::int64_t>(row)));
  }
  return degrees;
}

Buffer<double> from_column(const Column& column, Scales scales, const Execution& execution) {
  if (column->type->id() == arrow::Type::LARGE_STRING) return from_text(column, scales, execution);
  return read_numbers(column, scales.plain, execution);
}

Buffer<double> from_parts(const arrow::RecordBatch& table, std::span<const int> indices, Axis axis,
                          double scale, const Execution& execution) {
  std::optional<arrow::LargeStringArray> signs;
  if (indices.size() == 4) {
    const Column column = table.column_data(indices.front());
    if (column->type->id() != arrow::Type::LARGE_STRING)
      throw Error("the sign must be a column of text");
    signs.emplace(column);
    indices = indices.subspan(1);
  }
  Buffer<double> whole = from_column(table.column_data(indices[0]), {}, execution);
  const Buffer<double> minutes = from_column(table.column_data(indices[1]), {}, execution);
  const Buffer<double> seconds = from_column(table.column_data(indices[2]), {}, execution);

  // Each row is judged alone, so that the verdict is the same however the table is cut up.
  const bool may_have_lost_signs =
      !signs && axis == Axis::latitude &&
      arrow::is_signed_integer(table.column_data(indices[0])->type->id());
  for (std::size_t row = 0; may_have_lost_signs && row < whole.size(); ++row) {
    if (whole[row] == 0 && minutes[row] >= 0 && seconds[row] >= 0 &&
        minutes[row] + seconds[row] > 0) {
      throw RowError(row, "",
                     "is 0 in a column of integers, which cannot tell -0 from +0; put a column of "
                     "signs first");
    }
  }
  parallel_for(execution, whole.size(), [&](const Block& block) {
    for (std::size_t row = block.begin; row < block.end; ++row) {
      const bool negative = std::signbit(whole[row]) || minutes[row] < 0 || seconds[row] < 0 ||
                            (signs && trim(signs->GetView(static_cast<std::int64_t>(row))) == "-");
      const double size =
          std::abs(whole[row]) + std::abs(minutes[row]) / 60 + std::abs(seconds[row]) / 3600;
      whole[row] = (negative ? -size : size) * scale;
    }
  });
  return whole;
}

}  // namespace

Buffer<double> read_numbers(const Column& column, double scale, const Execution& execution) {
  if (!is_number(*column->type) && !arrow::is_decimal(column->type->id()))
    throw Error("a column of type {} does not hold numbers", column->type->ToString());
  Buffer<double> numbers(rows_of(*column));
  parallel_for(execution, numbers.size(), [&](const Block& block) {
    double* const out = &numbers[block.begin];
    const double* const values = read_doubles(*column, block.begin, block.size(), out);
    std::transform(values, values + block.size(), out, [=](double value) { return value * scale; });
  });
  return numbers;
}

Degrees read_degrees(const arrow::RecordBatch& table, const CoordinateColumns& columns, Axis axis,
                     bool sexagesimal_in_hours, const Execution& execution) {
  try {
    const Scales scales = scales_for(columns.unit, sexagesimal_in_hours);
    const Column first = table.column_data(columns.indices.front());
    const bool single = columns.indices.size() == 1;
    if (single && first->type->id() == arrow::Type::DOUBLE && scales.plain == 1 &&
        first->GetNullCount() == 0) {
      return {.values = {first->GetValues<double>(1), static_cast<std::size_t>(first->length)}};
    }
    Degrees degrees{.converted = single ? from_column(first, scales, execution)
                                        : from_parts(table, columns.indices, axis,
                                                     scales.sexagesimal, execution)};
    degrees.values = degrees.converted;
    return degrees;
  } catch (RowError& error) {
    error.column = columns.label;
    throw;
  } catch (const Error& error) {
    throw Error("column {}: {}", columns.label, error.what());
  }
}

}  // namespace skytune
