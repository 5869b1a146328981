#include "jobs/skymap/map_table.h"

#include <numeric>

#include "core/text.h"
#include "io/doubles.h"
#include "io/keywords.h"
#include "io/table_view.h"
#include "jobs/reduce/results.h"
#include "kernels/healpix/ring.h"

namespace skytune {
namespace {

using reduce::Groups;

/// As "FITS file format specifications for HEALPix products" has them.
Metadata healpix_keywords(const MapRequest& request, const Coordsys& coordsys, bool is_implicit) {
  Metadata metadata{{meta::name, "HEALPIX"}};
  const auto text = [&](const char* name, const std::string& value) {
    add_keyword(metadata, {.name = name, .value = value});
  };
  const auto number = [&](const char* name, std::uint64_t value) {
    add_keyword(metadata, {.name = name, .value = std::to_string(value), .is_text = false});
  };
  text("PIXTYPE", "HEALPIX");
  text("ORDERING", request.is_ring ? "RING" : "NESTED");
  text("COORDSYS", coordsys.letter());
  text("INDXSCHM", is_implicit ? "IMPLICIT" : "EXPLICIT");
  text("OBJECT", is_implicit ? "FULLSKY" : "PARTIAL");
  number("NSIDE", std::uint64_t{1} << request.order);
  if (is_implicit) {
    number("FIRSTPIX", 0);
    number("LASTPIX", healpix::cell_count(request.order) - 1);
  }
  if (coordsys.frame.is_equatorial()) {
    metadata[meta::frame] = upper_case(coordsys.frame.system);
    if (coordsys.frame.equinox != 0)
      metadata[meta::equinox] = year_of(fmt::to_string(coordsys.frame.equinox));
  }
  return metadata;
}

/// Gives the empty pixels of `range` their records too.
void fill_gaps(const reduce::Layout& layout, const Groups& sparse, reduce::KeyRange range,
               Groups& full) {
  full.reset(range.last - range.first + 1, layout.width());
  std::iota(full.keys(), full.keys() + full.size(), range.first);
  layout.clear(full.record(0), full.size());
  for (std::size_t i = 0; i < sparse.size(); ++i)
    reduce::copy_record(sparse.record(i), layout.width(),
                        full.record(sparse.keys()[i] - range.first));
}

/// From a function of a record, a function of a group's number.
template <class Read>
auto each(const Groups& groups, Read read_record) {
  return [=, first = groups.record(0), width = groups.width()](std::size_t group) {
    return read_record(first + group * width);
  };
}

template <class Value>
Column whole_numbers(const Type& type, std::size_t rows, const Value& value) {
  return type->id() == arrow::Type::INT32 ? column_of<std::int32_t>(rows, value)
                                          : column_of<std::int64_t>(rows, value);
}

}  // namespace

class MapTable::Stream : public TableSource {
 public:
  Stream(const MapTable& map, const ReducedGroups& reduction, std::size_t rows)
      : map_(map), reduction_(reduction), schema_(map.schema_for(rows)) {}

  std::string name(std::size_t /*file*/) const override { return ""; }
  std::string format() const override { return "HEALPix map"; }
  Schema schema() const override { return schema_; }
  std::optional<std::size_t> rows() const override {
    if (!map_.request_.is_full_sky) return std::nullopt;
    return healpix::cell_count(map_.request_.order);
  }

  Cursor start(const Columns& columns, const IoTuning& /*tuning*/) override {
    const auto decode = [this, columns, wanted = select_fields(schema_, columns)](
                            std::size_t begin, std::size_t end, Workspace&) {
      const Groups& groups = read(begin, end);
      std::vector<Column> cells;
      for (const int column : columns) cells.push_back(make(column, groups));
      return make_table(wanted, groups.size(), std::move(cells));
    };
    return rows() ? cursor_over_rows(*rows(), 4 * reduce::part_groups, decode)
                  : cursor_over_rows(reduction_.parts.size(), 1, decode);
  }

 private:
  /// Of pixels for the full sky, and otherwise of parts.
  const Groups& read(std::size_t begin, std::size_t end) const {
    thread_local Groups sparse;
    thread_local Groups full;
    const reduce::KeyRange pixels{.first = begin, .last = end - 1};
    reduction_.read(rows() ? pixels : reduction_.parts[begin], sparse);
    if (!rows()) return sparse;
    fill_gaps(reduction_.layout, sparse, pixels, full);
    return full;
  }

  Column make(int column, const Groups& groups) const {
    const Type& type = schema_->field(column)->type();
    const int count_column = map_.is_implicit_ ? 0 : 1;
    if (column < count_column)
      return whole_numbers(type, groups.size(),
                           [keys = groups.keys()](std::size_t i) { return keys[i]; });
    if (column == count_column)
      return whole_numbers(type, groups.size(), each(groups, [](const double* record) {
                             return reduce::Layout::rows(record);
                           }));
    return combine(map_.outputs_[static_cast<std::size_t>(column - count_column - 1)], type,
                   groups);
  }

  Column combine(const Output& output, const Type& type, const Groups& groups) const {
    const std::size_t size = groups.size();
    const auto reals = [&](auto read_record) {
      return column_of<double>(size, each(groups, read_record));
    };
    const double per_area =
        map_.request_.area_unit.square_degrees / healpix::cell_area(map_.request_.order);
    if (output.value.column.empty())
      return reals([=](const double* record) { return reduce::Layout::rows(record) * per_area; });

    const reduce::ColumnState& state = reduction_.layout.columns()[output.source];
    switch (output.value.combiner) {
      case Combiner::count:
        return whole_numbers(
            type, size, each(groups, [&](const double* record) { return state.count(record); }));
      case Combiner::sum:
        return reals([&](const double* record) { return state.sum(record); });
      case Combiner::mean:
        return reals([&](const double* record) { return state.sum(record) / state.count(record); });
      case Combiner::deviation:
        return reals([&](const double* record) { return state.moments(record).deviation(); });
      case Combiner::quantile:
        return reals([&](const double* record) { return state.quantile(record, output.quantile); });
      case Combiner::count_per_unit:
        return reals([&](const double* record) { return state.count(record) * per_area; });
      case Combiner::sum_per_unit:
        return reals([&](const double* record) { return state.sum(record) * per_area; });
      case Combiner::min:
      case Combiner::max:
        break;
    }
    const auto extreme = [&](const double* record) {
      return output.value.combiner == Combiner::min ? state.min(record) : state.max(record);
    };
    if (!state.is_wide) return reals([&](const double* record) { return extreme(record).high; });
    Column exact = column_of<std::uint64_t>(
        size, each(groups, [&](const double* record) { return integer_bits(extreme(record)); }));
    exact->type = type;
    mark_nulls(*exact, [&](std::size_t i) { return state.count(groups.record(i)) == 0; });
    return exact;
  }

  const MapTable& map_;
  const ReducedGroups& reduction_;
  Schema schema_;
};

MapTable::MapTable(const MapRequest& request, const StripSource& input, const Coordsys& coordsys,
                   bool is_implicit)
    : request_(request),
      is_implicit_(is_implicit),
      keywords_(healpix_keywords(request, coordsys, is_implicit)) {
  for (const MapValue& value : request.values) add(value, input);
}

void MapTable::add(const MapValue& value, const StripSource& input) {
  const auto is = [&](auto... combiners) { return ((value.combiner == combiners) || ...); };
  Output output{.value = value};
  std::string name = value.label;
  std::string unit;
  Type type = is(Combiner::count) ? arrow::int32() : arrow::float64();
  if (!value.column.empty()) {
    const int column = input.find_numbers(value.column);
    const Field field = input.field(column);
    name = field->name() + "_" + name;
    if (!is(Combiner::count, Combiner::count_per_unit)) unit = metadata_of(*field, meta::unit);
    output.source = static_cast<std::size_t>(
        std::ranges::find(sources_, column, &LaneSource::column) - sources_.begin());
    if (output.source == sources_.size()) {
      sources_.push_back({.column = column});
      needs_.emplace_back();
    }
    reduce::Needs& needs = needs_[output.source];
    needs.count |= is(Combiner::count, Combiner::count_per_unit, Combiner::mean);
    needs.sum |= is(Combiner::sum, Combiner::sum_per_unit, Combiner::mean);
    needs.min |= is(Combiner::min);
    needs.max |= is(Combiner::max);
    needs.moments |= is(Combiner::deviation);
    output.quantile = needs.quantiles.size();
    if (is(Combiner::quantile)) needs.quantiles.push_back(value.fraction);
    if (is_wide(*field->type()) && is(Combiner::min, Combiner::max, Combiner::deviation)) {
      needs.is_wide = sources_[output.source].is_wide = true;
      if (!is(Combiner::deviation)) type = field->type();
    }
  }
  if (is(Combiner::count_per_unit, Combiner::sum_per_unit))
    unit += (unit.empty() ? "" : ".") + request_.area_unit.name;
  for (const Output& earlier : outputs_) {
    if (earlier.field->name() == name) throw Error("value: {} is asked for twice", name);
  }
  output.field = make_field(name, type, {{meta::unit, unit}});
  outputs_.push_back(std::move(output));
}

Schema MapTable::schema_for(std::size_t rows) const {
  const auto type_for = [](std::size_t most) {
    return most > INT32_MAX ? arrow::int64() : arrow::int32();
  };
  arrow::FieldVector fields;
  if (!is_implicit_)
    fields.push_back(make_field("PIXEL", type_for(healpix::cell_count(request_.order))));
  fields.push_back(make_field("count", type_for(rows)));
  for (const Output& output : outputs_) {
    const bool is_count = output.value.combiner == Combiner::count;
    fields.push_back(is_count ? output.field->WithType(type_for(rows)) : output.field);
  }
  return make_schema(std::move(fields), keywords_);
}

std::size_t MapTable::row_bytes() const {
  std::size_t bytes = 0;
  const Schema schema = schema_for(0);
  for (const Field& field : schema->fields())
    bytes += static_cast<std::size_t>(field->type()->byte_width());
  return bytes;
}

std::unique_ptr<TableSource> MapTable::stream(const ReducedGroups& reduction,
                                              std::size_t rows) const {
  return std::make_unique<Stream>(*this, reduction, rows);
}

}  // namespace skytune
