#include "jobs/positions/catalogue.h"

#include <algorithm>

#include "core/text.h"
#include "io/cache/stored_table.h"
#include "io/share.h"
#include "jobs/table_job.h"
#include "kernels/sky/positions.h"
#include "kernels/sky/rotation.h"

namespace skytune {
namespace {

Column as_column(Degrees degrees) {
  if (degrees.converted.size() == degrees.values.size())
    return to_column(std::move(degrees.converted));
  const std::int64_t rows = std::ssize(degrees.values);
  return arrow::ArrayData::Make(arrow::float64(), rows,
                                {nullptr, arrow::Buffer::Wrap(degrees.values.data(), rows)});
}

}  // namespace

Catalogue::Catalogue(const Arguments& arguments, std::string input,
                     const std::string& option_suffix)
    : input_(std::move(input)),
      option_suffix_(option_suffix),
      source_(open_tables({input_}, bad_files_in(arguments))),
      schema_(source_->schema()),
      locator_(at_place(
          name(), [&] { return Locator(*schema_, position_request(arguments, option_suffix)); })),
      frame_(locator_.frame) {
  locator_.add_columns(needed_);

  // A join drops the table's own keywords, so the frame moves onto the columns.
  const int ra = locator_.ra.indices.back();
  const int dec = locator_.dec.indices.back();
  if (frame_ == Frame{} && Frame::declared(*schema_, *schema_->field(ra)) == Frame{}) return;
  schema_ = unwrap(schema_->SetField(ra, frame_.declare_on(*schema_->field(ra), Axis::longitude)));
  schema_ = unwrap(schema_->SetField(dec, frame_.declare_on(*schema_->field(dec), Axis::latitude)));
}

void Catalogue::want(int column) {
  if (!std::ranges::binary_search(wanted_, column))
    wanted_.insert(std::ranges::lower_bound(wanted_, column), column);
}

Field Catalogue::field(int column) const {
  return schema_->field(column)->WithType(source_->schema()->field(column)->type());
}

void Catalogue::store(LongRun& run) {
  if (!shares_.empty()) return;
  source_ = own_share(std::move(source_));
  if (!source_->slice(0, 0)) {
    Columns others = wanted_;
    for (const int column : needed_) std::erase(others, column);
    ResumablePass* const pass = run.track(source_, "table" + option_suffix_);
    source_ = stored_copy(*source_, {needed_, others}, run.cache(), pass, {run.execution()});
  }
  shares_ = {0};
  for (const std::size_t rows : run.team().gathered(std::vector{*source_->rows()}))
    shares_.push_back(shares_.back() + rows);
}

Excerpt Catalogue::read_all(const Execution& execution) {
  Columns columns = wanted_;
  for (const int column : needed_) add_column(columns, column);
  std::ranges::sort(columns);
  return {.table = read_whole(*source_, columns, {execution}), .columns = columns};
}

Excerpt Catalogue::read(const Columns& columns, std::size_t begin, std::size_t end) const {
  const std::size_t first = begin == end ? begin : shares_[Team::current().member()];
  const std::unique_ptr<TableSource> rows = source_->slice(begin - first, end - first);
  return {.table = columns.empty() ? nullptr : read_whole(*rows, columns, {one_thread}),
          .columns = columns,
          .first_row = begin};
}

double Catalogue::row_bytes(const Columns& columns) const {
  constexpr std::size_t places = 8;
  const std::size_t first = shares_[Team::current().member()];
  const std::size_t rows = *source_->rows();
  std::size_t widest = 0;
  for (std::size_t place = 0; place < places; ++place) {
    const std::size_t begin = first + rows * place / places;
    const std::size_t end = std::min(begin + 64, first + rows);
    const Excerpt sample = read(columns, begin, end);
    std::size_t bytes = 0;
    for (const int column : columns) bytes += bytes_in(*sample.column(column));
    widest = std::max(widest, bytes / std::max<std::size_t>(end - begin, 1));
  }
  return static_cast<double>(Team::current().combined(Team::Combine::max, widest));
}

std::string Catalogue::summary(std::size_t rows) const {
  return fmt::format("{}: {}, {}", name(), counted(rows, "row"), locator_.summary());
}

Error Catalogue::error_in(const Excerpt& excerpt, const std::string& column,
                          const RowError& error) const {
  return Error("{}: column {}: row {} {}", name(), column, excerpt.first_row + error.row + 1,
               error.what());
}

Rotation Catalogue::rotation_to_icrs() const {
  const std::optional<Rotation> rotate = frame_.rotation_to_icrs();
  // Ecliptics differ by arcseconds, and tables seldom say which is theirs.
  if (!rotate || frame_.system == "ecliptic") {
    throw Error(
        "{}: {} and {} are in {}, and only galactic and fk5 (equinox 2000) can be converted to "
        "icrs; "
        "if that frame is wrong, give --frame{}",
        name(), locator_.ra.label, locator_.dec.label, frame_.label(), option_suffix_);
  }
  return *rotate;
}

std::pair<Column, Column> Catalogue::positions_in(const Excerpt& excerpt, bool in_icrs,
                                                  const Execution& execution) const {
  Degrees ra;
  Degrees dec;
  try {
    ra = locator_.read(Axis::longitude, *excerpt.table, excerpt.columns, execution);
    dec = locator_.read(Axis::latitude, *excerpt.table, excerpt.columns, execution);
  } catch (const RowError& error) {
    throw error_in(excerpt, error.column, error);
  } catch (const Error& error) {
    throw Error("{}: {}", name(), error.what());
  }
  if (!in_icrs || frame_ == Frame{}) return {as_column(std::move(ra)), as_column(std::move(dec))};

  const Rotation rotate = rotation_to_icrs();
  Buffer<double> new_ra(excerpt.rows());
  Buffer<double> new_dec(excerpt.rows());
  parallel_for(execution, excerpt.rows(), [&](const Block& block) {
    for (std::size_t row = block.begin; row < block.end; ++row) {
      Point point{.ra = ra.values[row], .dec = dec.values[row]};
      if (is_valid_position(point.ra, point.dec)) point = rotate(point);
      new_ra[row] = point.ra;
      new_dec[row] = point.dec;
    }
  });
  return {to_column(std::move(new_ra)), to_column(std::move(new_dec))};
}

}  // namespace skytune
