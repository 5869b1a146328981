#include "jobs/positions/catalogue.h"

#include <algorithm>

#include "core/progress.h"
#include "core/text.h"
#include "io/formats.h"
#include "kernels/sky/rotation.h"

namespace skytune {

Catalogue::Catalogue(CatalogueRequest request)
    : request_(std::move(request)),
      source_(open_tables({request_.input})),
      schema_(source_->schema()) {
  at_place(name(), [&] {
    const std::string& suffix = request_.option_suffix;
    ra_columns_ = find_coordinate(*schema_, Axis::longitude, request_.ra, "--ra" + suffix);
    dec_columns_ = find_coordinate(*schema_, Axis::latitude, request_.dec, "--dec" + suffix);
    const int ra = ra_columns_.indices.back();
    const int dec = dec_columns_.indices.back();
    const Frame ra_frame = Frame::declared(*schema_, *schema_->field(ra));
    const Frame dec_frame = Frame::declared(*schema_, *schema_->field(dec));
    if (!request_.frame && ra_frame != dec_frame) {
      throw Error(
          "{0} is in {1} but {2} is in {3}; choose with --ra{4} and --dec{4}, or give --frame{4}",
          ra_columns_.label, ra_frame.label(), dec_columns_.label, dec_frame.label(), suffix);
    }
    frame_ = request_.frame.value_or(ra_frame);

    // A join drops the table's own keywords, so the frame moves onto the columns.
    if (frame_ == Frame{} && ra_frame == Frame{}) return;
    schema_ =
        unwrap(schema_->SetField(ra, frame_.declare_on(*schema_->field(ra), Axis::longitude)));
    schema_ =
        unwrap(schema_->SetField(dec, frame_.declare_on(*schema_->field(dec), Axis::latitude)));
  });
  for (const CoordinateColumns* axis : {&ra_columns_, &dec_columns_}) {
    for (const int index : axis->indices) want(index);
  }
}

void Catalogue::want(int column) {
  if (!std::ranges::binary_search(wanted_, column))
    wanted_.insert(std::ranges::lower_bound(wanted_, column), column);
}

int Catalogue::place_of(int index) const {
  return static_cast<int>(std::ranges::lower_bound(wanted_, index) - wanted_.begin());
}

Degrees Catalogue::read_axis(CoordinateColumns columns, bool in_hours,
                             const Execution& execution) const {
  for (int& index : columns.indices) index = place_of(index);
  return at_place(name(), [&] { return read_degrees(*table_, columns, in_hours, execution); });
}

void Catalogue::load(const Execution& execution) {
  table_ = read_whole(*source_, wanted_, {execution});
  ra_ = read_axis(ra_columns_, frame_.is_equatorial(), execution);
  dec_ = read_axis(dec_columns_, false, execution);
  summary_ = fmt::format("{}: {}, positions from {} and {} ({})", name(), counted(rows(), "row"),
                         ra_columns_.label, dec_columns_.label, frame_.label());
}

TableView::Source Catalogue::column(int index) const {
  // The types of a text file are final only once it has been read.
  const Column values = table_->column_data(place_of(index));
  return {.field = schema_->field(index)->WithType(values->type), .values = values};
}

void Catalogue::report_invalid(std::size_t invalid_rows) const {
  if (invalid_rows == 0) return;
  if (invalid_rows == rows()) {
    throw Error(
        "{}, and none is valid: each is null or has a declination outside -90 to 90. "
        "Are the columns swapped, or in another unit?",
        summary_);
  }
  notice(fmt::format("{}: {} without a valid position, which cannot match", name(),
                     counted(invalid_rows, "row")));
}

void Catalogue::convert_to_icrs(const Execution& execution) {
  if (frame_ == Frame{}) return;
  const bool is_galactic = frame_ == Frame::named("galactic");
  if (!is_galactic && frame_ != Frame::named("fk5")) {
    throw Error(
        "{}: {} and {} are in {}, and only galactic and fk5 (equinox 2000) can be converted to "
        "icrs; "
        "if that frame is wrong, give --frame{}",
        name(), ra_columns_.label, dec_columns_.label, frame_.label(), request_.option_suffix);
  }
  const Rotation rotate = is_galactic ? Rotation::galactic_to_icrs() : Rotation::fk5_to_icrs();
  Buffer<double> ra(rows());
  Buffer<double> dec(rows());
  parallel_for(execution, rows(), [&](const Block& block) {
    for (std::size_t row = block.begin; row < block.end; ++row) {
      Point point{.ra = ra_.values[row], .dec = dec_.values[row]};
      if (is_valid_position(point.ra, point.dec)) point = rotate(point);
      ra[row] = point.ra;
      dec[row] = point.dec;
    }
  });
  ra_ = {.values = ra, .converted = std::move(ra)};
  dec_ = {.values = dec, .converted = std::move(dec)};
  frame_ = {};
}

}  // namespace skytune
