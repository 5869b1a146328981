#include "jobs/skymap/request.h"

#include "core/text.h"
#include "core/units.h"
#include "jobs/positions/locator.h"

namespace skytune {
namespace {

AreaUnit parse_area_unit(const std::string& text) {
  const auto square = [](const char* unit) { return degrees_per(unit) * degrees_per(unit); };
  return choose<AreaUnit>("unit of area", text,
                          {{"deg2", AreaUnit{"deg-2", 1}},
                           {"arcmin2", AreaUnit{"arcmin-2", square("arcmin")}},
                           {"arcsec2", AreaUnit{"arcsec-2", square("arcsec")}},
                           {"sr", AreaUnit{"sr-1", square("rad")}}});
}

MapValue parse_value(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  const std::string word =
      replaced(lower_case(trim(text.substr(colon == std::string::npos ? 0 : colon + 1))), "_", "-");
  MapValue value{.column = colon == std::string::npos ? "" : text.substr(0, colon),
                 .combiner = Combiner::quantile,
                 .label = replaced(replaced(word, "-", "_"), ".", "_")};
  if (value.column.empty() && word != "count-per-unit")
    throw Error("'{}' is not COLUMN:COMBINER, such as mag:mean", text);
  if (const auto percent = word.starts_with('p') ? to_number(word.substr(1)) : std::nullopt) {
    value.fraction = *percent / 100;
    if (value.fraction >= 0 && value.fraction <= 1) return value;
    throw Error("the percentile '{}' is outside p0 to p100", word);
  }
  using Meaning = std::pair<Combiner, double>;
  std::tie(value.combiner, value.fraction) =
      choose<Meaning>("combiner", word,
                      {{"count", {Combiner::count, 0}},
                       {"sum", {Combiner::sum, 0}},
                       {"mean", {Combiner::mean, 0}},
                       {"min", {Combiner::min, 0}},
                       {"max", {Combiner::max, 0}},
                       {"std", {Combiner::deviation, 0}},
                       {"stdev", {Combiner::deviation, 0}},
                       {"median", {Combiner::quantile, 0.5}},
                       {"q1", {Combiner::quantile, 0.25}},
                       {"q3", {Combiner::quantile, 0.75}},
                       {"p90", {Combiner::quantile, 0.9}},
                       {"count-per-unit", {Combiner::count_per_unit, 0}},
                       {"sum-per-unit", {Combiner::sum_per_unit, 0}}});
  return value;
}

std::vector<MapValue> parse_values(const std::string& text) {
  std::vector<MapValue> values;
  for (const std::string& item : split_list(text)) values.push_back(parse_value(item));
  return values;
}

}  // namespace

std::vector<Option> MapRequest::options() {
  return {{.name = "order",
           .value_name = "K",
           .help = "The HEALPix order, 0 to 29; NSIDE is 2^K",
           .required = true,
           .check = parse_order},
          {.name = "ring", .help = "Number pixels in the RING scheme, not NESTED"},
          {.name = "full-sky", .help = "Write the empty pixels too"},
          {.name = "value",
           .value_name = "COLUMN:COMBINER",
           .help = "Adds a column: count, sum, mean, min, max, std, median, q1, q3, a percentile "
                   "such as p90, count-per-unit or sum-per-unit. count-per-unit alone is of rows",
           .repeats = true,
           .check = parse_values},
          {.name = "per-unit",
           .value_name = "AREA",
           .help = "deg2, arcmin2, arcsec2 or sr",
           .default_value = "deg2",
           .check = parse_area_unit}};
}

MapRequest::MapRequest(const Arguments& arguments)
    : order(arguments.parse("order", parse_order)),
      is_ring(arguments.is_set("ring")),
      is_full_sky(arguments.is_set("full-sky")),
      values(arguments.parse("value", parse_values)),
      area_unit(arguments.parse("per-unit", parse_area_unit)) {}

}  // namespace skytune
