#include "jobs/positions/catalogue.h"

#include "core/text.h"
#include "io/formats.h"
#include "kernels/sky/rotation.h"

namespace skytune {

Catalogue::Catalogue(CatalogueRequest request, const Execution& execution)
    : request_(std::move(request)), table_(read_table(request_.input, execution)) {
  at_place(name(), [&] {
    const std::shared_ptr<arrow::Schema> schema = table_->schema();
    const std::string& suffix = request_.option_suffix;
    const auto ra = find_coordinate(*schema, Axis::longitude, request_.ra, "--ra" + suffix);
    const auto dec = find_coordinate(*schema, Axis::latitude, request_.dec, "--dec" + suffix);
    columns_label_ = fmt::format("{} and {}", ra.label, dec.label);

    const Frame ra_frame = Frame::declared(*schema, *schema->field(ra.indices.back()));
    const Frame dec_frame = Frame::declared(*schema, *schema->field(dec.indices.back()));
    if (!request_.frame && ra_frame != dec_frame) {
      throw Error(
          "{0} is in {1} but {2} is in {3}; choose with --ra{4} and --dec{4}, or give --frame{4}",
          ra.label, ra_frame.label(), dec.label, dec_frame.label(), suffix);
    }
    frame_ = request_.frame.value_or(ra_frame);
    ra_ = read_degrees(*table_, ra, frame_.is_equatorial(), execution);
    dec_ = read_degrees(*table_, dec, false, execution);

    // A join drops the table's own keywords, so the frame moves onto the columns.
    if (frame_ == Frame{} && ra_frame == Frame{}) return;
    arrow::FieldVector fields = schema->fields();
    for (const auto& [index, axis] :
         {std::pair(ra.indices.back(), Axis::longitude), {dec.indices.back(), Axis::latitude}}) {
      Field& field = fields[static_cast<std::size_t>(index)];
      field = frame_.declare_on(*field, axis);
    }
    table_ = unwrap(table_->ReplaceSchema(arrow::schema(fields)));
  });
}

std::string Catalogue::summary() const {
  return fmt::format("{}: {}, positions from {} ({})", name(), counted(rows(), "row"),
                     columns_label_, frame_.label());
}

void Catalogue::convert_to_icrs(const Execution& execution) {
  if (frame_ == Frame{}) return;
  const bool is_galactic = frame_ == Frame::named("galactic");
  if (!is_galactic && frame_ != Frame::named("fk5")) {
    throw Error(
        "{}: {} are in {}, and only galactic and fk5 (equinox 2000) can be converted to icrs; "
        "if that frame is wrong, give --frame{}",
        name(), columns_label_, frame_.label(), request_.option_suffix);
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
