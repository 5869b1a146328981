#include "jobs/match/input.h"

#include <arrow/array/array_binary.h>

#include <algorithm>
#include <bit>
#include <cctype>

#include "core/progress.h"
#include "core/text.h"
#include "core/units.h"
#include "io/adapters.h"
#include "jobs/positions/epoch.h"
#include "kernels/select.h"

namespace skytune {
namespace {

/// A whole number has one key whatever its type.
template <class T>
std::uint64_t key_of(T number) {
  if constexpr (std::is_floating_point_v<T>) {
    const double value = number;
    return value == std::trunc(value) && std::abs(value) < 0x1p63
               ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
               : std::bit_cast<std::uint64_t>(value);
  } else {
    return static_cast<std::uint64_t>(number);
  }
}

template <class Holds>
std::size_t count_rows_where(const Execution& execution, std::size_t rows, const Holds& holds) {
  return mark_offsets(execution, tabulate(execution, rows,
                                          [&](std::size_t row) {
                                            return static_cast<std::uint8_t>(holds(row));
                                          }))
      .back();
}

/// Returns how many rows that is.
template <class IsMissing>
std::size_t exclude(MatchRows& rows, const Execution& execution, const IsMissing& is_missing) {
  const std::size_t count = count_rows_where(execution, rows.size(), is_missing);
  if (count == 0) return 0;
  rows.excluded = tabulate(execution, rows.size(), [&](std::size_t row) {
    return static_cast<std::uint8_t>(is_missing(row) ||
                                     (rows.excluded.size() != 0 && rows.excluded[row] != 0));
  });
  return count;
}

}  // namespace

MatchInput::MatchInput(const Arguments& arguments, const std::string& input,
                       const std::string& suffix, bool moving)
    : Catalogue(arguments, input, suffix),
      error_scale_(arguments.parse("error-scale", parse_fraction)) {
  const auto given = [&](const std::string& stem) { return arguments.given(stem + suffix); };
  at_place(name(), [&] {
    const auto is_column = [&](const std::string& text) {
      return column_named(schema(), text.substr(0, text.find(':'))).has_value();
    };
    if (const std::string error = given("error"); !error.empty()) {
      if (is_column(error) || std::isalpha(static_cast<unsigned char>(error.front())) != 0) {
        error_column_ = also_needed(find_column(schema(), error));
      } else {
        fixed_error_ = arguments.parse("error" + suffix, parse_angle);
      }
    }
    if (const std::string key = given("key").empty() ? arguments.given("key") : given("key");
        !key.empty())
      key_column_ = also_needed(find_column(schema(), key));
    if (!moving) return;

    if (const std::string epoch = given("epoch"); !is_column(epoch) && to_epoch(epoch)) {
      fixed_epoch_ = parse_epoch(epoch);
    } else if (!epoch.empty()) {
      epoch_column_ = also_needed(find_column(schema(), epoch));
    }
    east_column_ =
        also_needed(find_motion(schema(), Axis::longitude, given("pmra"), "--pmra" + suffix));
    north_column_ =
        also_needed(find_motion(schema(), Axis::latitude, given("pmdec"), "--pmdec" + suffix));
    if (east_column_.has_value() != north_column_.has_value())
      throw Error("has half a proper motion; give both --pmra{0} and --pmdec{0}", suffix);
    if (has_motion() && !has_epochs())
      throw Error("has proper motions in {} and {}; give the epoch of its positions with --epoch{}",
                  east_column_->label, north_column_->label, suffix);
  });
}

std::optional<CoordinateColumns> MatchInput::also_needed(std::optional<CoordinateColumns> column) {
  if (column) need(column->indices.front());
  return column;
}

bool MatchInput::has_text_key() const {
  return has_key() && !is_number(*field(key_column_->indices.front())->type());
}

Buffer<double> MatchInput::numbers_in(const Excerpt& excerpt, const CoordinateColumns& column,
                                      double (*degrees_per_unit)(const std::string&),
                                      const Execution& execution) const {
  return at_place(fmt::format("{}: column {}", name(), column.label), [&] {
    if (column.unit.empty() || column.unit == "---")
      throw Error("has no unit; give it as {}:UNIT", column.label);
    return read_numbers(excerpt.column(column.indices.front()), degrees_per_unit(column.unit),
                        execution);
  });
}

Buffer<std::uint64_t> MatchInput::keys_in(const Column& values, bool as_text,
                                          const Execution& execution) const {
  if (!as_text) {
    return with_number_type(*values->type, [&]<class T>(T) {
      return tabulate(
          execution, rows_of(*values),
          [numbers = values->GetValues<T>(1)](std::size_t row) { return key_of(numbers[row]); });
    });
  }
  const arrow::LargeStringArray texts(
      at_place(fmt::format("{}: column {}", name(), key_column_->label),
               [&] { return cast(values, arrow::large_utf8()); }));
  // Two texts share a hash with a chance of 1e-19.
  return tabulate(execution, rows_of(*values), [&](std::size_t row) -> std::uint64_t {
    return std::hash<std::string_view>{}(trim(texts.GetView(static_cast<std::int64_t>(row))));
  });
}

MatchRows MatchInput::prepare(const Excerpt& excerpt, CommonGround ground,
                              const Execution& execution) const {
  MatchRows rows{.fixed_epoch = fixed_epoch_, .table = excerpt.table};
  std::tie(rows.traits[MatchRows::ra], rows.traits[MatchRows::dec]) =
      positions_in(excerpt, ground.is_icrs, execution);
  if (has_errors()) {
    Buffer<double> errors;
    if (error_column_)
      errors = numbers_in(
          excerpt, *error_column_, [](const std::string& unit) { return degrees_per(unit); },
          execution);
    errors = tabulate(execution, rows.size(), [&](std::size_t row) {
      const double error = error_scale_ * (error_column_ ? errors[row] : fixed_error_.value_or(0));
      return error > 180 ? 180 : error;
    });
    rows.gaps.rows[Gaps::error] =
        exclude(rows, execution, [&](std::size_t row) { return !(errors[row] >= 0); });
    rows.traits[MatchRows::error] = to_column(std::move(errors));
  }
  if (epoch_column_) {
    Buffer<double> epochs;
    try {
      epochs = read_epochs(excerpt.column(epoch_column_->indices.front()), epoch_column_->unit,
                           execution);
    } catch (const RowError& error) {
      throw error_in(excerpt, epoch_column_->label, error);
    } catch (const Error& error) {
      throw Error("{}: column {}: {}", name(), epoch_column_->label, error.what());
    }
    rows.gaps.rows[Gaps::epoch] = count_rows_where(
        execution, rows.size(), [&](std::size_t row) { return std::isnan(epochs[row]); });
    rows.traits[MatchRows::epoch] = to_column(std::move(epochs));
  }
  if (has_motion()) {
    Buffer<double> east = numbers_in(excerpt, *east_column_, degrees_a_year_per, execution);
    Buffer<double> north = numbers_in(excerpt, *north_column_, degrees_a_year_per, execution);
    rows.gaps.rows[Gaps::motion] = count_rows_where(execution, rows.size(), [&](std::size_t row) {
      return !std::isfinite(east[row] + north[row]);
    });
    rows.traits[MatchRows::east] = to_column(std::move(east));
    rows.traits[MatchRows::north] = to_column(std::move(north));
  }
  if (has_key()) {
    const Column values = excerpt.column(key_column_->indices.front());
    rows.traits[MatchRows::key] = to_column(keys_in(values, ground.keys_are_text, execution));
    rows.gaps.rows[Gaps::key] = exclude(rows, execution, [&](std::size_t row) {
      return values->IsNull(static_cast<std::int64_t>(row));
    });
  }
  return rows;
}

void MatchInput::report(const Gaps& gaps, std::size_t rows) const {
  if (rows > 0 && gaps.rows[Gaps::position] == rows) throw no_valid_position(summary(rows));
  constexpr std::array<const char*, Gaps::kinds> meanings{
      "without a valid position, which cannot match",
      "with a null or negative error, which cannot match",
      "without an epoch, whose pairs are compared unmoved",
      "without a proper motion, which stay put", "without a key, which cannot match"};
  for (std::size_t kind = 0; kind < Gaps::kinds; ++kind) {
    if (gaps.rows[kind] > 0)
      notice(fmt::format("{}: {} {}", name(), counted(gaps.rows[kind], "row"), meanings[kind]));
  }
}

}  // namespace skytune
