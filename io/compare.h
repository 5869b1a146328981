#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/table.h"

namespace skytune {

/// Floats agree if they differ by at most `relative` times the larger. Everything else must be
/// equal.
struct TableTolerance {
  double relative = 0;
  /// If not empty, the only column that the tolerance applies to.
  std::string column;
};

/// The first difference in column names, types, units, row count, nulls or values, if there is one.
std::optional<std::string> table_difference(const arrow::RecordBatch& expected,
                                            const arrow::RecordBatch& actual,
                                            const TableTolerance& tolerance = {});

/// The same for the first table of each of two files.
std::optional<std::string> file_table_difference(const std::filesystem::path& expected,
                                                 const std::filesystem::path& actual,
                                                 const TableTolerance& tolerance);

}  // namespace skytune
