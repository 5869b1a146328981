#pragma once

#include <optional>
#include <string>

#include "core/workload.h"
#include "jobs/positions/catalogue.h"
#include "kernels/match/crossmatch.h"

namespace skytune {

/// The options that describe one table, each name followed by `suffix`: its position columns, its
/// error and its key, and with `moving` its frame, proper motion and epoch.
std::vector<Option> table_options(const std::string& suffix, bool moving);

/// --radius, --min-radius, and how errors add up.
std::vector<Option> radius_options();
MatchProblem parse_radius_options(const Arguments& arguments, bool has_errors);

/// When rows were seen, in Julian years.
struct Epochs {
  double fixed = NAN;
  /// In place of `fixed`, if not empty. NaN for a row that has none.
  Buffer<double> of_rows;

  double at(std::size_t row) const { return of_rows.size() == 0 ? fixed : of_rows[row]; }
};

/// A table for the kernel, and the memory that it uses beyond its MatchInput's.
struct PlacedTable {
  MatchTable table;
  Buffer<double> ra;
  Buffer<double> dec;
  Buffer<double> drifts;
};

/// A catalogue with all that a match takes from it.
class MatchInput : public Catalogue {
 public:
  /// Reads the header. Proper motions are looked for only if `moving`.
  MatchInput(const Arguments& arguments, const std::string& input, const std::string& suffix,
             bool moving);

  bool has_errors() const { return error_column_ || fixed_error_; }
  bool has_key() const { return key_column_.has_value(); }
  bool has_motion() const { return east_column_.has_value(); }
  bool has_epochs() const { return epoch_column_ || !std::isnan(epochs_.fixed); }

  /// Reads the rows, and all but the keys.
  void read(const Execution& execution);
  bool has_text_key() const;
  /// Keys are compared as numbers unless some table has text.
  void read_keys(bool as_text, const Execution& execution);
  const Epochs& epochs() const { return epochs_; }

  /// With each row that has a motion moved to `target`: a fixed epoch, or that of whichever row of
  /// the other table it is compared with. `target` may be null if it has no motion.
  PlacedTable placed_at(const Epochs* target, const Execution& execution) const;
  /// Notices for the rows that lack a motion, an epoch, an error or a key.
  void report_gaps() const;

 private:
  std::optional<CoordinateColumns> wanted(std::optional<CoordinateColumns> column);
  Buffer<double> numbers_in(const CoordinateColumns& column,
                            double (*degrees_per_unit)(const std::string&),
                            const Execution& execution) const;
  template <class IsMissing>
  std::size_t exclude(const Execution& execution, const IsMissing& is_missing);
  void move(std::span<const Row> rows, const double* to_epochs, double* ra, double* dec) const;

  std::optional<CoordinateColumns> error_column_;
  std::optional<CoordinateColumns> key_column_;
  std::optional<CoordinateColumns> east_column_;
  std::optional<CoordinateColumns> north_column_;
  std::optional<CoordinateColumns> epoch_column_;
  std::optional<double> fixed_error_;
  double error_scale_;

  /// Degrees, and degrees a year.
  Buffer<double> errors_;
  Buffer<double> east_;
  Buffer<double> north_;
  Buffer<std::uint64_t> keys_;
  Epochs epochs_;
  Buffer<std::uint8_t> excluded_;
  std::vector<std::pair<std::size_t, const char*>> gaps_;
};

}  // namespace skytune
