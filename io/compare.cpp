#include "io/compare.h"

#include <arrow/array/array_base.h>
#include <arrow/scalar.h>

#include <algorithm>
#include <cmath>

#include "core/difference.h"
#include "core/text.h"
#include "io/formats.h"

namespace skytune {
namespace {

std::string summary_of(const arrow::Field& field) {
  const std::string unit = metadata_of(field, meta::unit);
  return fmt::format("'{}' ({}{}{})", field.name(), field.type()->ToString(),
                     unit.empty() ? "" : ", ", unit);
}

std::optional<std::int64_t> first_different_row(const arrow::Array& expected,
                                                const arrow::Array& actual, double tolerance) {
  if (expected.Equals(actual)) return std::nullopt;
  if (!arrow::is_floating(expected.type_id())) {
    for (std::int64_t row = 0; row < expected.length(); ++row) {
      if (!expected.RangeEquals(row, row + 1, row, actual)) return row;
    }
    return std::nullopt;
  }
  return with_number_type(*expected.type(), [&]<class T>(T) -> std::optional<std::int64_t> {
    const T* const left = expected.data()->GetValues<T>(1);
    const T* const right = actual.data()->GetValues<T>(1);
    for (std::int64_t row = 0; row < expected.length(); ++row) {
      if (expected.IsNull(row) != actual.IsNull(row)) return row;
      if (!expected.IsNull(row) &&
          !agree(static_cast<double>(left[row]), static_cast<double>(right[row]), tolerance))
        return row;
    }
    return std::nullopt;
  });
}

}  // namespace

std::optional<std::string> table_difference(const arrow::RecordBatch& expected,
                                            const arrow::RecordBatch& actual,
                                            const TableTolerance& tolerance) {
  const auto count = [](std::int64_t number, std::string_view noun) {
    return counted(static_cast<std::uint64_t>(number), noun);
  };
  if (actual.num_columns() != expected.num_columns()) {
    return fmt::format("{}, expected {}", count(actual.num_columns(), "column"),
                       expected.num_columns());
  }
  if (actual.num_rows() != expected.num_rows()) {
    return fmt::format("{}, expected {}", count(actual.num_rows(), "row"),
                       count(expected.num_rows(), "row"));
  }
  for (int i = 0; i < expected.num_columns(); ++i) {
    const std::string wanted = summary_of(*expected.schema()->field(i));
    const std::string found = summary_of(*actual.schema()->field(i));
    if (found != wanted) return fmt::format("column {} is {}, expected {}", i + 1, found, wanted);

    const std::string& name = expected.column_name(i);
    const bool tolerated = tolerance.column.empty() || tolerance.column == name;
    const auto row = first_different_row(*expected.column(i), *actual.column(i),
                                         tolerated ? tolerance.relative : 0);
    if (!row) continue;
    return fmt::format("row {}, column '{}' is {}, expected {}", *row + 1, name,
                       unwrap(actual.column(i)->GetScalar(*row))->ToString(),
                       unwrap(expected.column(i)->GetScalar(*row))->ToString());
  }
  return std::nullopt;
}

std::optional<std::string> file_table_difference(const std::filesystem::path& expected,
                                                 const std::filesystem::path& actual,
                                                 const TableTolerance& tolerance) {
  // Idle threads would spin while the harness times its next sample.
  const Execution serial{.runtime = Runtime::serial};
  return table_difference(*read_table(expected, serial), *read_table(actual, serial), tolerance);
}

}  // namespace skytune
