#pragma once

#include <memory>
#include <optional>
#include <string>

#include "jobs/long_run.h"
#include "jobs/positions/locator.h"

namespace skytune {

/// Consecutive rows of some of a catalogue's columns.
struct Excerpt {
  Table table;
  Columns columns;
  /// Its place in the catalogue.
  std::size_t first_row = 0;

  std::size_t rows() const { return rows_of(table); }
  Column column(int index) const { return table->column_data(place_in(columns, index)); }
};

/// A table with a position in each row. Columns are known by their places in schema().
class Catalogue {
 public:
  /// Reads the header, and finds the position columns.
  Catalogue(const Arguments& arguments, std::string input, const std::string& option_suffix);

  const std::string& name() const { return input_; }
  const arrow::Schema& schema() const { return *schema_; }
  /// With the type that reading has shown it to have.
  Field field(int column) const;
  const Frame& frame() const { return frame_; }

  /// Those that decide where a row is, and what it can match.
  const Columns& needed() const { return needed_; }
  /// Those for the output, in rising order.
  const Columns& wanted() const { return wanted_; }
  void want(int column);
  /// As TableSource::held_bytes(), for all of those.
  std::size_t held_bytes() const { return source_->held_bytes(needed_.size() + wanted_.size()); }

  /// Makes any stretch of this member's share readable, by a copy if the files do not allow it.
  /// The whole team must call it.
  void store(LongRun& run);
  /// All needed and wanted columns.
  Excerpt read_all(const Execution& execution);

  // These need store().
  /// Each member's first row, and then the count of rows.
  const std::vector<std::size_t>& shares() const { return shares_; }
  /// On this thread alone, which may be any.
  Excerpt read(const Columns& columns, std::size_t begin, std::size_t end) const;
  /// Roughly what a row of them takes in memory. The whole team must call it.
  double row_bytes(const Columns& columns) const;

  /// Degrees, with NaN for null. They may point into the excerpt. With `in_icrs`, a frame that we
  /// cannot convert is an Error.
  std::pair<Column, Column> positions_in(const Excerpt& excerpt, bool in_icrs,
                                         const Execution& execution) const;
  /// "gaia.fits: 4,876 rows, positions from ra and dec (icrs)"
  std::string summary(std::size_t rows) const;

 protected:
  void need(int column) { add_column(needed_, column); }
  Error error_in(const Excerpt& excerpt, const std::string& column, const RowError& error) const;

 private:
  Rotation rotation_to_icrs() const;

  std::string input_;
  std::string option_suffix_;
  std::unique_ptr<TableSource> source_;
  Schema schema_;
  Locator locator_;
  Frame frame_;
  Columns needed_;
  Columns wanted_;
  std::vector<std::size_t> shares_;
};

}  // namespace skytune
