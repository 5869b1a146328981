#pragma once

#include <optional>
#include <string>

#include "core/workload.h"
#include "jobs/match/rows.h"
#include "jobs/positions/catalogue.h"

namespace skytune {

/// The options that describe one table, each name followed by `suffix`: its position columns, its
/// error and its key, and with `moving` its frame, proper motion and epoch.
std::vector<Option> table_options(const std::string& suffix, bool moving);

/// --radius, --min-radius, and how errors add up.
std::vector<Option> radius_options();
MatchProblem parse_radius_options(const Arguments& arguments, bool has_errors);

/// What the tables of a match must be brought to before they can be compared.
struct CommonGround {
  bool is_icrs = false;
  bool keys_are_text = false;
};

/// A catalogue, and where to find all that a match takes from it.
class MatchInput : public Catalogue {
 public:
  /// Reads the header. Proper motions are looked for only if `moving`.
  MatchInput(const Arguments& arguments, const std::string& input, const std::string& suffix,
             bool moving);

  bool has_errors() const { return error_column_ || fixed_error_; }
  bool has_key() const { return key_column_.has_value(); }
  bool has_motion() const { return east_column_.has_value(); }
  bool has_epochs() const { return epoch_column_ || !std::isnan(fixed_epoch_); }
  double fixed_epoch() const { return fixed_epoch_; }
  /// The type of a text file's key is final only once it has been read.
  bool has_text_key() const;

  MatchRows prepare(const Excerpt& excerpt, CommonGround ground, const Execution& execution) const;
  /// Notices for the rows that lack something, or an Error if none of the `rows` has a position.
  void report(const Gaps& gaps, std::size_t rows) const;

 private:
  std::optional<CoordinateColumns> also_needed(std::optional<CoordinateColumns> column);
  Buffer<double> numbers_in(const Excerpt& excerpt, const CoordinateColumns& column,
                            double (*degrees_per_unit)(const std::string&),
                            const Execution& execution) const;
  Buffer<std::uint64_t> keys_in(const Column& values, bool as_text,
                                const Execution& execution) const;

  std::optional<CoordinateColumns> error_column_;
  std::optional<CoordinateColumns> key_column_;
  std::optional<CoordinateColumns> east_column_;
  std::optional<CoordinateColumns> north_column_;
  std::optional<CoordinateColumns> epoch_column_;
  std::optional<double> fixed_error_;
  double fixed_epoch_ = NAN;
  double error_scale_;
};

/// For inputs that have been read.
template <class Inputs>
CommonGround common_ground(const Inputs& inputs) {
  // Proper motions are along RA and declination, whatever frame the positions are in.
  const auto needs_icrs = [&](const MatchInput& input) {
    return input.frame() != inputs.front().frame() ||
           (input.has_motion() && !input.frame().is_equatorial());
  };
  return {.is_icrs = std::ranges::any_of(inputs, needs_icrs),
          .keys_are_text = std::ranges::any_of(inputs, &MatchInput::has_text_key)};
}

}  // namespace skytune
