#pragma once

#include <arrow/type_fwd.h>

#include <optional>
#include <string>
#include <vector>

namespace skytune {

enum class Axis { longitude, latitude };

/// The columns that hold one coordinate: one, or three of sexagesimal parts, or a sign and three.
struct CoordinateColumns {
  std::vector<int> indices;
  /// As the user gave it or else as the first column declares it; may be empty.
  std::string unit;
  /// For messages: "ra", or "RAh,RAm,RAs".
  std::string label;
};

/// `request` is "COLUMN", "COLUMN:UNIT" or "A,B,C". If it is empty, the columns are found by UCD
/// and then by name. `option` is how the user can give a request, such as "--ra1".
CoordinateColumns find_coordinate(const arrow::Schema& schema, Axis axis,
                                  const std::string& request, const std::string& option);

/// The one column that "COLUMN" or "COLUMN:UNIT" names.
CoordinateColumns find_column(const arrow::Schema& schema, const std::string& request);

/// The column of proper motion along an axis: as requested, or else by UCD or name if there is one.
std::optional<CoordinateColumns> find_motion(const arrow::Schema& schema, Axis axis,
                                             const std::string& request, const std::string& option);

/// What a column's name or UCD says of its frame: "galactic", "ecliptic", "fk4", "icrs" or nothing.
std::string frame_implied_by(const arrow::Field& field);

}  // namespace skytune
