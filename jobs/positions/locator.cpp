#include "jobs/positions/locator.h"

#include <cmath>

#include "core/text.h"
#include "kernels/healpix/lattice.h"

namespace skytune {

std::vector<Option> position_options() {
  return {{.name = "ra",
           .value_name = "COLUMN[:UNIT]",
           .help = "Right ascension; by default found by UCD or name"},
          {.name = "dec", .value_name = "COLUMN[:UNIT]", .help = "Declination"},
          {.name = "frame",
           .value_name = "FRAME",
           .help = "Overrides the declared frame: icrs, fk5, fk4, galactic, ecliptic",
           .check = Frame::named}};
}

PositionRequest position_request(const Arguments& arguments, const std::string& suffix) {
  PositionRequest request{.ra = arguments.options.at("ra" + suffix),
                          .dec = arguments.options.at("dec" + suffix),
                          .option_suffix = suffix};
  if (!arguments.options.at("frame" + suffix).empty())
    request.frame = arguments.parse("frame" + suffix, Frame::named);
  return request;
}

int parse_order(const std::string& text) {
  const double order = to_number(text).value_or(-1);
  if (order >= 0 && order <= healpix::deepest_order && order == std::floor(order))
    return static_cast<int>(order);
  throw Error("'{}' is not a whole number from 0 to {}; NSIDE is 2 to the power of the order", text,
              healpix::deepest_order);
}

Locator::Locator(const arrow::Schema& schema, const PositionRequest& request) {
  const std::string& suffix = request.option_suffix;
  ra = find_coordinate(schema, Axis::longitude, request.ra, "--ra" + suffix);
  dec = find_coordinate(schema, Axis::latitude, request.dec, "--dec" + suffix);
  const Frame ra_frame = Frame::declared(schema, *schema.field(ra.indices.back()));
  const Frame dec_frame = Frame::declared(schema, *schema.field(dec.indices.back()));
  if (!request.frame && ra_frame != dec_frame) {
    throw Error(
        "{0} is in {1} but {2} is in {3}; choose with --ra{4} and --dec{4}, or give --frame{4}",
        ra.label, ra_frame.label(), dec.label, dec_frame.label(), suffix);
  }
  frame = request.frame.value_or(ra_frame);
}

void Locator::add_columns(Columns& columns) const {
  for (const CoordinateColumns* axis : {&ra, &dec}) {
    for (const int index : axis->indices) add_column(columns, index);
  }
}

Degrees Locator::read(Axis axis, const arrow::RecordBatch& batch, const Columns& scanned,
                      const Execution& execution) const {
  CoordinateColumns columns = axis == Axis::longitude ? ra : dec;
  for (int& index : columns.indices) index = place_in(scanned, index);
  return read_degrees(batch, columns, axis, axis == Axis::longitude && frame.is_equatorial(),
                      execution);
}

std::string Locator::summary() const {
  return fmt::format("positions from {} and {} ({})", ra.label, dec.label, frame.label());
}

Error no_valid_position(const std::string& summary) {
  return Error(
      "{}, and none is valid: each is null or has a declination outside -90 to 90. "
      "Are the columns swapped, or in another unit?",
      summary);
}

}  // namespace skytune
